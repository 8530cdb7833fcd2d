"""Phases and boundaries in the plant's words and units."""

from collections.abc import Sequence
from math import floor, log10

import numpy as np

from dlspp_cli.explain.changes import Change
from dlspp_cli.explain.courses import Courses
from dlspp_cli.write.text import name_and_unit

_MOST_NAMED = 3
_LINKED = 0.3  # a correlation that is worth the word
#: What a course does at a boundary, by its direction before and after.
_TURNS = {
    (0, 1): "start{s} to rise",
    (0, -1): "start{s} to fall",
    (1, 0): "stop{s} rising",
    (-1, 0): "stop{s} falling",
    (1, -1): "turn{s} from rising to falling",
    (-1, 1): "turn{s} from falling to rising",
}


class Describer:
    """Names the few variables that say most."""

    def __init__(self, courses: Courses, variables: Sequence[str], units: Sequence[str]) -> None:
        self._courses = courses
        self._names, self._units = zip(*map(name_and_unit, variables, units), strict=True)
        if len(set(self._names)) < len(variables):  # only the units tell them apart
            self._names = tuple(variables)

    def phases(self) -> list[str]:
        """'feed rises from 0.2 to 2.6 L/h; temperature holds at 37 °C'."""
        return [self._phase(phase) for phase in range(len(self._courses.level))]

    def boundaries(self, changes: Sequence[Change]) -> list[str]:
        """A sentence for each."""
        return [self._boundary(phase, change) for phase, change in enumerate(changes)]

    def _phase(self, phase: int) -> str:
        courses = self._courses
        turns = [courses.turns(phase, variable) for variable in range(len(self._names))]
        moves = courses.sizes(np.array([np.ptp(values) for values in turns]))
        apart = courses.sizes(np.abs(courses.level - courses.level[phase]).mean(axis=0))
        order = np.lexsort((-apart, -moves.round(6))).tolist()
        # The widest moves, then the level that sets this phase most apart from the others.
        named = order[:_MOST_NAMED] + [variable for variable in order[_MOST_NAMED:] if not moves[variable]][:1]
        return "; ".join(f"{self._names[variable]} {self._course(variable, turns[variable])}" for variable in named)

    def _course(self, variable: int, turns: list[float]) -> str:
        texts = [self._number(variable, value) for value in turns]
        if len(turns) == 1:
            words = f"holds at {texts[0]}"
        elif len(turns) == 4:
            words = f"swings between {texts[1]} and {texts[2]}"
        else:
            there, back = ("rises", "falls") if turns[1] > turns[0] else ("falls", "rises")
            words = f"{there} from {texts[0]} to {texts[1]}" + f" and {back} to {texts[-1]}" * (len(turns) == 3)
        return f"{words} {self._units[variable]}".rstrip()

    def _boundary(self, phase: int, change: Change) -> str:
        events = {name: self._event(phase, variable) for variable, name in enumerate(self._names)}
        subjects: dict[str, list[str]] = {}
        for name in sorted(events, key=lambda name: -events[name][0])[:_MOST_NAMED]:
            subjects.setdefault(events[name][1], []).append(name)
        subjects.pop("", None)
        if subjects:
            clauses = (
                f"{in_a_row(who)} {does.replace('{s}', 's' * (len(who) == 1), 1)}" for does, who in subjects.items()
            )
            return f"{'; '.join(clauses)}."
        if change.correlations:
            first, second, before, after = change.correlations[0]
            how = "weakens" if abs(after) < abs(before) else "tightens"
            how = "reverses" if before * after < -(_LINKED**2) else how
            return f"The usual courses go on as before, but the link between {first} and {second} {how}."
        return (
            f"The course of {in_a_row(change.moving)} changes a little." if change.moving else "No variable stands out."
        )

    def _event(self, phase: int, variable: int) -> tuple[float, str]:
        """What one variable does where `phase` ends, and how notable that is; 0 if it goes on as before."""
        notable = self._courses.notable[variable]
        before, after = self._courses.turns(phase, variable), self._courses.turns(phase + 1, variable)
        arriving, leaving = before[-1] - before[-2:][0], after[:2][-1] - after[0]
        step = abs(after[0] - before[-1])
        if step > notable + (abs(arriving) + abs(leaving)) / 4:  # or it is only a steep course going on
            levels = f"{self._number(variable, before[-1])} to {self._number(variable, after[0])}"
            return 2 * step / notable, f"step{{s}} from {levels} {self._units[variable]}".rstrip()
        turn = _TURNS.get((int(np.sign(arriving)), int(np.sign(leaving))))
        if turn and 4 not in (len(before), len(after)):
            return abs(leaving - arriving) / notable, turn
        return 0.0, ""

    def _number(self, variable: int, value: float) -> str:
        return rounded(value, self._courses.notable[variable] / 3 if self._moves(variable) else abs(value) / 100)

    def _moves(self, variable: int) -> bool:
        return bool(self._courses.notable[variable] > 2e-9 * np.abs(self._courses.level[:, variable]).max())


def rounded(value: float, finest: float) -> str:
    """With the decimals that show a difference of `finest`, but none that are zero."""
    if not 1e-7 < finest < 1e12:
        return f"{value:z.3g}"
    text = f"{value:z,.{max(-floor(log10(finest)), 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def in_a_row(parts: Sequence[str]) -> str:
    """'a, b and c'."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
