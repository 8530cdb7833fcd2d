"""Missing values: the codes that stand for them, and the record of where they are."""

import math
from collections import Counter
from collections.abc import Mapping

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.numbers import parse_number
from dlspp_cli.runtime.notes import Note, counted, listing


def numeric_codes(settings: ReadSettings) -> list[float]:
    """The codes of --missing, also as single precision stores them. Words are missing values in any case."""
    codes = [code for code in map(parse_number, map(str, settings.missing)) if not math.isnan(code)]
    return codes + [float(np.float32(code)) for code in codes if abs(code) < 3.4028236e38]


def is_complete(values: Floats) -> bool:
    """Whether every value is finite, found without a mask of their size."""
    with np.errstate(all="ignore"):
        return bool(np.isfinite(values.sum()) or np.isfinite(values).all())


def blank_out(values: Floats, codes: list[float]) -> Floats:
    """NaN in place of infinities and codes. The values are copied only if there are any."""
    wrong = np.isinf(values) | np.isin(values, codes) if codes else np.isinf(values)
    return np.where(wrong, np.nan, values) if wrong.any() else values


def gap_notes(batches: Batches, tokens: Mapping[str, Counter[str]]) -> list[Note]:
    """A note for each variable with gaps, and one that sums up what was written in place of numbers."""
    if batches.complete:
        return []
    counts = sum((np.isnan(batch.values).sum(axis=0) for batch in batches), np.zeros(len(batches.variables), int))
    notes, written = [], {}
    for name, count in zip(batches.variables, counts.tolist(), strict=True):
        found = tokens.get(name) or Counter()
        texts = listing((f"'{text[:30]}' {times:,}" for text, times in found.most_common()), 4)
        if count:
            message = f"{name} lacks {counted(count, 'value')} ({count / sum(batches.lengths):.1%})"
            remedy = f"Gaps are filled; --ignore '{name}' leaves the variable out."
            notes.append(Note("gaps", "found", f"{message}: {texts}." if found else f"{message}.", remedy))
        if count and found:
            written[name] = found.total()
    if written:
        kinds = sum((tokens[name] for name in written), Counter[str]())
        texts = listing((f"'{text[:30]}'" for text, _ in kinds.most_common()), 3)
        columns = listing((f"{count:,} in {name}" for name, count in Counter(written).most_common()), 3)
        notes.append(Note("tokens", "assumed", f"Read {texts} as missing: {columns}."))
    return notes
