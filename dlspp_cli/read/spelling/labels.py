"""Texts that recur, such as batch names, as small numbers."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dlspp_cli.maths.arrays import Ints
from dlspp_cli.read.spelling.names import fold, tidy
from dlspp_cli.read.spelling.numbers import means_no_value, parse_number


class Labels:
    """Texts with one `key` share a code, and keep the first spelling. An empty key stands for no label."""

    def __init__(self, key: Callable[[str], str] = tidy) -> None:
        self.texts: list[str] = []
        self._key = key
        self._codes: dict[str, int] = {}

    def code(self, text: str) -> float:
        key = self._key(text)
        if not key:
            return math.nan
        if key not in self._codes:
            self._codes[key] = len(self.texts)
            self.texts.append(tidy(text))
        return self._codes[key]


def label_key(text: str) -> str:
    """'Heat', 'HEAT' and 'heat.' are one label, and so are '2' and '2.0'."""
    number = parse_number(text)
    return fold(text).rstrip(".") if math.isnan(number) else number_label(number)


def step_key(text: str) -> str:
    return "" if means_no_value(text) else label_key(text)


def step_numbers(labels: Sequence[str], known: Sequence[str]) -> Ints:
    """Each label's place among the `known` steps, or -1."""
    places = {step_key(step): place for place, step in enumerate(known)}
    return np.array([places.get(step_key(label), -1) for label in labels], np.intp)


def number_label(number: float) -> str:
    return str(int(number)) if float(number).is_integer() and abs(number) < 2**63 else f"{number:.15g}"
