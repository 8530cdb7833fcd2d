"""What shows where the batches of a continuous log lie."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batch, Batches, Roles
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.logs.condition import condition_text
from dlspp_cli.read.logs.cutter import FLICKER
from dlspp_cli.read.spelling.labels import number_label
from dlspp_cli.read.spelling.names import rank
from dlspp_cli.read.steps import MOST_STEPS, MOST_UNNAMED_STEPS, levels_in_turn

_IDLE = re.compile(r"(?i)idle|off|stand.?by|stop(ped)?|inactive|ready|leerlauf|aus|待机|空闲|停止")
#: A pause between batches is at least this many times the usual one between rows.
_LONG_PAUSE = 5


def cut_by_steps(roles: Roles, log: Batch, columns: Mapping[str, int], levels: Mapping[str, Sequence[str]]) -> Roles:
    """The roles with the conditions that cut `log`, if one of `columns` is a step that starts over."""

    def is_named(name: str) -> bool:
        return name == roles.step or rank(name, "step") == 0

    for name in sorted(columns, key=lambda name: (name != roles.step, not is_named(name), name not in levels)):
        turns = levels_in_turn(log.values[:, columns[name]]) if _is_steady(log.values[:, columns[name]]) else ()
        if not 1 < len(set(turns)) <= (MOST_STEPS if is_named(name) else MOST_UNNAMED_STEPS):
            continue
        texts = {level: levels[name][int(level)] if name in levels else number_label(level) for level in set(turns)}
        idle = _idle_level(turns, texts)
        steps = [level for level in turns if level != idle]
        # Words have no order but that of the log, which begins after an idle stretch if there is one.
        after_idle = turns[turns.index(idle) + 1 :] if idle is not None else ()
        first = min(steps) if name not in levels else (after_idle or steps)[0]
        if _starts_over(steps, first, is_named(name), name in levels):
            when = None if idle is None else condition_text(name, "!=", texts[idle])
            return replace(roles, batch_start=condition_text(name, "==", texts[first]), batch_when=when)
    return roles


def ways_to_cut(batches: Batches) -> str:
    """The remedy for data that is one batch, with the likely column or pause."""
    log = batches.load(0)
    likely = max(_switches(batches, log), default=(0, 0, "running > 0"))[-1]
    pauses = np.diff(log.time) if log.time is not None and len(log.time) > 2 else np.ones(1)
    pause, usual = "10min", float(np.median(pauses))
    if 0 < _LONG_PAUSE * usual < pauses.max():
        pause = f"{_LONG_PAUSE * usual:.3g}"
        pause = batches.roles.interval_text(_LONG_PAUSE * usual).replace(" ", "") if batches.roles.in_seconds else pause
    return (
        f"If it is a continuous log, cut it by a condition, as in --batch-when '{likely}', or at its pauses, as in "
        f"--batch-pause '{pause}'. Otherwise name the column that tells the batches apart with --batch, or the rows "
        "of each with --batch-length. `dlspp segment` cuts a single series."
    )


def _is_steady(values: Floats) -> bool:
    return bool(3 * np.count_nonzero(np.abs(np.diff(values)) > 0) <= len(values))


def _idle_level(turns: Sequence[float], texts: Mapping[float, str]) -> float | None:
    """Controllers rest in step 0, unless the log runs from it to the last step, as whole batches would."""
    zero = "0" in texts.values() and (texts[turns[0]] != "0" or turns[-1] != max(turns))
    return next((level for level, text in texts.items() if _IDLE.fullmatch(text) or (zero and text == "0")), None)


def _starts_over(steps: Sequence[float], first: float, named: bool, worded: bool) -> bool:
    """A column that is not named as the step must count through three levels or more, alike in most batches."""
    starts = [place for place in range(1, len(steps)) if steps[place] == first != steps[place - 1]]
    if named or len(starts) < 2:
        return named and bool(starts)
    cycles = Counter(tuple(steps[start:stop]) for start, stop in zip([0, *starts], [*starts, None], strict=True))
    recipe, count = cycles.most_common(1)[0]
    counts_up = worded or list(recipe) == sorted(recipe)
    return counts_up and len(recipe) == len(set(recipe)) > 2 and 2 * count > cycles.total()


def _switches(batches: Batches, log: Batch) -> Iterator[tuple[float, int, str]]:
    """For each variable that rests near its least value between long stretches: how clearly, and the condition."""
    for name, column in zip(batches.variables, log.values.T, strict=True):
        known = column[np.isfinite(column)]
        if len(known) and (low := known.min()) < (high := known.max()):
            bar = low if len(np.unique(known)) == 2 else float(f"{low + (high - low) / 4:.3g}")
            stretches = np.diff(np.flatnonzero(np.diff(known > bar, prepend=False, append=False)))[::2]
            if len(stretches) > 1 and np.median(stretches) > 2 * FLICKER:
                clear = float(np.mean((known == low) | (known > low + (high - low) / 2)))
                yield clear, int(stretches.sum()), condition_text(name, ">", number_label(bar))
