"""What is known of each batch as a whole: a lab's result, or a condition that it started from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

Value = float | str


@dataclass(frozen=True)
class Fact:
    """`values` are by the batch's name, and lack those without one. `unread` has what stood in place of a number.

    The batches `at_limit` have a result such as <0.5, and that limit as their value.
    """

    name: str
    unit: str = ""
    values: Mapping[str, Value] = field(default_factory=dict)
    numeric: bool = True
    unread: tuple[str, ...] = ()
    at_limit: tuple[str, ...] = ()
