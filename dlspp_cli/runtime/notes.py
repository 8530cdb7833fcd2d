"""What a stage assumed, changed or found wrong, for the user to read."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Note:
    """One finding. `kind` is a stable name for scripts, and `remedy` names the option that deals with it.

    An "assumed" note says how the input was understood, a "changed" one that data was altered or left out, and a
    "found" one describes a problem that was left as it is.
    """

    kind: str
    level: Literal["assumed", "changed", "found"]
    message: str
    remedy: str = ""


def listing(names: Iterable[object], most: int = 6) -> str:
    """Names for a sentence, cut short when there are many."""
    texts = [str(name) for name in names]
    rest = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def counted(count: int, noun: str) -> str:
    """'1 batch', '2 batches'."""
    ending = "" if count == 1 else "es" if noun.endswith(("ch", "s")) else "s"
    return f"{count:,} {noun}{ending}"


def sized(batches: int, variables: int, samples: int) -> str:
    """'40 batches × 8 variables × 160 samples'."""
    return f"{counted(batches, 'batch')} × {counted(variables, 'variable')} × {counted(samples, 'sample')}"
