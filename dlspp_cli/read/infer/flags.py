"""Which columns hold quality codes, what they are about, and by which scheme."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.convert.cells import as_arrow, some_texts
from dlspp_cli.read.convert.quality import ALL, DA, LISTED, UA, code_of, needs_scheme, proven_scheme
from dlspp_cli.read.infer.sample import ROWS, Sample
from dlspp_cli.read.layout_file import Given
from dlspp_cli.read.spelling.names import fold, rank, words

_MOST_OWN_CODES = 8
#: OPC DA's reasons for a bad value. Alone in a column, one of them is no more likely to mean good than bad.
_DA_BAD = range(4, 33, 4)
_HDA_BITS = 2**16


def is_flag(sample: Sample, name: str) -> bool:
    """A pump's status is a measurement, but the status of another column is a flag, and so are OPC's codes."""
    if rank(name, "flag") is None:
        return False
    texts, status = sample.texts(name), bool(re.search(r"status|(?<= )q$", words(name)))
    about_a_column = _subject(name) in map(_without_value, sample.columns)
    if all(code_of(text) is not None for text in texts):
        few, opc = len(texts) <= _MOST_OWN_CODES, proven_scheme(texts) is not None
        # 'Quality #2' follows 'Quality', but 'Status 2' alone may be a switch.
        numbered = _kind(name) != words(name) and _kind(name) not in map(words, sample.columns)
        certain, status = about_a_column or not (_subject(name) or numbered), status or numbered
        return (few and (certain or opc or not status)) or (certain and opc)
    verdicts = [text for text in texts if not needs_scheme(name, text)]
    spoken = any(re.match("good|bad", fold(text)) for text in texts) or (about_a_column and bool(verdicts))
    return spoken or not (status or sample.kind(name) == "number")


def pair_flags(
    names: Sequence[str], numbers: Sequence[str], flags: Sequence[str], tall: bool
) -> Iterator[tuple[str, str]]:
    """A flag is about the column that it names. Flags that name none are about the columns that they follow, unless
    there is one for a whole row of values.
    """
    nameless = [flag for flag in flags if not _subject(flag)]
    for flag in flags:
        subjects = [name for name in numbers if tall or _subject(flag) in (words(name), _without_value(name))]
        if (
            not subjects
            and flag in nameless
            and (list(map(_kind, nameless)).count(_kind(flag)) > 1 or len(numbers) == 1)
        ):
            subjects = [name for name in names[: names.index(flag)] if name in numbers][-1:]
        yield from ((subject, flag) for subject in subjects)


def surest_flags(sample: Sample, pairs: Sequence[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    """Beside OPC's codes for a value, a historian may have its own, in which 0 means something else."""
    certain = {pair for pair in pairs if proven_scheme(sample.texts(pair[1]))}
    covered = {subject for subject, _ in certain}

    def speaks(flag: str) -> bool:
        return not any(needs_scheme(flag, text) for text in sample.texts(flag))

    return tuple(pair for pair in pairs if pair in certain or pair[0] not in covered or speaks(pair[1]))


def find_scheme(sample: Sample, roles: Roles, flags: Sequence[str], settings: Given, trained: Roles | None) -> Roles:
    """One scheme for the whole input, so that a file in which every code is bad is read like the others."""
    if settings.good:
        named = fold(settings.good[0]).replace("opc-hda", DA)
        if len(settings.good) == 1 and named in (DA, UA, ALL):
            return replace(roles, quality=named)
        return replace(roles, quality=LISTED, good=settings.good)
    if not flags or (trained and trained.quality in (LISTED, ALL)):
        return replace(roles, quality=trained.quality, good=trained.good) if trained else roles
    codes, rows = set[str](), 0
    for block in chain([sample.columns], sample.further()):
        for flag in flags:
            texts = some_texts(as_arrow(block[flag]).unique(), 1000)
            codes.update(text.strip() for text in texts if needs_scheme(flag, text))
        if (scheme := proven_scheme(codes)) or not codes or (rows := rows + len(block[flags[0]])) > 2 * ROWS:
            break
    if not scheme and trained and (trained.quality or trained.good):
        return replace(roles, quality=trained.quality, good=trained.good)
    if scheme or 0 in map(code_of, codes):
        return replace(roles, quality=scheme or UA)
    # A code that never changes marks no value as worse than another.
    code = code_of(min(codes, default="")) or 1
    only = len(codes) == 1 and code not in _DA_BAD and code < _HDA_BITS
    return replace(roles, good=tuple(codes) if only else ())


def _subject(flag: str) -> str:
    """'flow' for 'Flow quality code', and nothing for 'Quality #2'."""
    return re.sub(r"( |^)(data |is )?((quality|status|qc) (code|flag)|[^\W\d]+)( \d+)?$", "", words(flag))


def _kind(flag: str) -> str:
    return re.sub(r" \d+$", "", words(flag))


def _without_value(name: str) -> str:
    """'TI-101 Value' and 'TI-101.PV' go with 'TI-101 Quality'."""
    return re.sub(r" (value|val|pv)$", "", words(name))
