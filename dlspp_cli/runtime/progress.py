"""How long work reports on itself, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def advance(task: str, share: float) -> None:
    """Say that `share` (0 to 1) of the time that `task` needs has passed."""
    if listener := _listener.get():
        listener(task, share)


@contextmanager
def reporting_to(listener: Listener | None) -> Iterator[None]:
    """Send progress to `listener`; None silences the inner steps of a task that reports for itself."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
