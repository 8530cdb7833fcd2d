"""What is known of a batch before it starts, as numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dlspp_cli.data.facts import Fact, Value
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.spelling.labels import label_key, number_label
from dlspp_cli.read.spelling.names import is_identifier
from dlspp_cli.read.spelling.numbers import parse_number
from dlspp_cli.runtime.errors import DlsppError

_MOST_CATEGORIES = 30


@dataclass(frozen=True)
class Condition:
    """A number, or one of some `categories`, each of which is a feature of 0 or 1."""

    name: str
    unit: str = ""
    categories: tuple[str, ...] = ()

    @classmethod
    def learn(cls, fact: Fact) -> Self:
        """A category that only one batch has can teach nothing."""
        if fact.numeric and not is_identifier(fact.name):
            return cls(fact.name, fact.unit)
        texts = list(map(_text, fact.values.values()))
        spelled = {label_key(text): text for text in reversed(texts)}
        common = [key for key, count in Counter(map(label_key, texts)).most_common(_MOST_CATEGORIES) if count > 1]
        if not common:
            cause = f"The condition {fact.name} is no number, and no two batches share a value of it."
            raise DlsppError(cause, "Leave it out of --conditions.")
        return cls(fact.name, categories=tuple(spelled[key] for key in sorted(common)))

    def numbers(self, value: Value | None) -> list[float]:
        """NaN if it is not known."""
        if not self.categories:
            return [np.nan if value is None else parse_number(value) if isinstance(value, str) else value]
        found = [float(value is not None and label_key(_text(value)) == label_key(one)) for one in self.categories]
        return found if any(found) else [np.nan] * len(found)


def condition_numbers(conditions: Sequence[Condition], facts: Sequence[Fact], batch: str) -> Floats:
    """`facts` has one for each condition."""
    pairs = zip(conditions, facts, strict=True)
    return np.array([number for one, fact in pairs for number in one.numbers(fact.values.get(batch))], np.float64)


def _text(value: Value) -> str:
    return value if isinstance(value, str) else number_label(value)
