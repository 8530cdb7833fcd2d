"""Recorded batches in, the normal ones out on one time axis: the step before phases, curves and monitors."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.align.fit import align
from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.costs import COSTS
from dlspp_cli.data.batches import Batches
from dlspp_cli.data.cube import Cube
from dlspp_cli.maths.arrays import Floats
from dlspp_cli.prepare.scatter import require_scatter_memory
from dlspp_cli.prepare.standardize import measure_cells
from dlspp_cli.read.as_trained import read_as_trained
from dlspp_cli.read.load import as_batches
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.read.spelling.names import fold, require
from dlspp_cli.read.steps import without_step
from dlspp_cli.review.checks import NOT_FAR
from dlspp_cli.review.course import choose_examples, resolution_of
from dlspp_cli.review.settings import ScreenSettings
from dlspp_cli.review.verdicts import Finding, Verdicts, judge
from dlspp_cli.review.wild import WildRows, mended_cube, wild_rows, with_gaps_for
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted, listing
from dlspp_cli.search.settings import SearchSettings

#: Wild stretches in more than this share of the batches are usual, and a monitor's limits must allow for them.
_RARELY = 0.025
#: A length that is asked for may differ by this share from the one that uneven batches align to by themselves.
_STRETCH = 0.2
_FEW = 0.08
_NAMED = 12
_WORDS = {"spread": "unsteady", "mismatch": "out of line", "stuck": "stuck"}


class OnAxis(NamedTuple):
    """Batches as recorded and as aligned, with each aligned sample's fractional row."""

    batches: Batches
    cube: Cube
    positions: Cube


@dataclass(frozen=True)
class History:
    """`screened` has all the batches that could be aligned, and `verdicts` are about those, unless none were judged.

    `normal` is the alignment of those that were not set aside, and `wild` has the short wild stretches in them.
    """

    recorded: Batches = field(repr=False)
    screened: Aligned = field(repr=False)
    normal: Aligned = field(repr=False)
    settings: ScreenSettings
    verdicts: Verdicts | None = None
    set_aside: tuple[str, ...] = ()
    wild: WildRows = field(default_factory=dict, repr=False)

    @cached_property
    def aligned(self) -> Aligned:
        """What phases are found in."""
        return replace(self.normal, cube=mended_cube(self.normal, self.wild))

    @property
    def for_monitor(self) -> Batches:
        """What a monitor learns from."""
        batches = self.normal.batches
        return with_gaps_for(batches, self.wild) if self._rarely_wild else batches

    @property
    def resolution(self) -> Floats:
        """The step that each of the normal batches' variables is rounded to. The screening has usually found it."""
        batches, cube = self.normal.batches, self.normal.cube
        if (
            self.verdicts
            and self.verdicts.resolution is not None
            and batches.variables == self.screened.batches.variables
        ):
            return self.verdicts.resolution
        return resolution_of(batches, cube.load(choose_examples(cube, np.zeros(len(batches), np.intp))))

    @property
    def _rarely_wild(self) -> bool:
        return len(self.wild) <= ceil(_RARELY * len(self.normal.batches))

    @cached_property
    def doubtful(self) -> list[str]:
        """The batches that were set aside, but may be normal extremes. New ones like them will come."""
        places = self.verdicts.doubtful(self.screened.cube.samples) if self.verdicts and self.set_aside else []
        return [name for name in (self.screened.batches.names[place] for place in places) if name in self.set_aside]

    @property
    def by_chance(self) -> float:
        """The share of batches that a monitor does not see as they were, though they may be the far end of what is
        normal: those with a wild stretch, and those set aside not far past the limit in a history that has few.
        """
        names, certain = self.screened.batches.names, set(self.set_aside) - set(self.doubtful)
        hidden = len(self.wild) * self._rarely_wild
        if self.verdicts is not None and len(certain) <= _FEW * len(names):
            hidden += int(np.count_nonzero(np.isin(names, list(certain)) & (self.verdicts.scores < NOT_FAR)))
        return hidden / len(names)

    @cached_property
    def parts(self) -> list[OnAxis]:
        """The normal batches and, on their axis, any that were set aside. Those keep their gaps."""
        normal = self.normal
        parts = [OnAxis(normal.batches, normal.cube, normal.positions)]
        if self.set_aside:
            others, _ = read_as_trained(self.recorded[list(self.set_aside)], ReadSettings(), normal.expected)
            parts.append(OnAxis(others, *normal.alignment.apply(others)[:2]))
        return parts

    def aligned_values(self, name: str) -> Floats:
        """Of one batch, set aside or not, as variables × samples."""
        part = next(part for part in self.parts if name in part.batches.names)
        return part.cube.batch(part.batches.names.index(name))


def load_history(
    source: Any,
    reading: ReadSettings,
    aligning: AlignSettings,
    screening: ScreenSettings,
    samples: int | None = None,
    search: SearchSettings | None = None,
) -> History:
    """Read the batches, unless they have been read, set the abnormal ones aside, and align the rest.

    `samples` is the length that they should align to, where they are uneven. If a `search` is to follow and is too
    large, it is refused at once, as screening so many variables takes long.
    """
    recorded = as_batches(source, reading)
    kept = [] if screening.skipped else [_batch_named(name, recorded) for name in screening.keep_batches]
    screened = align(recorded, aligning)
    recorded = _as_used(recorded, screened)
    if search and not screening.skipped:
        _require_searchable(screened.cube, search)
    verdicts = None if screening.skipped else judge(screened)
    abnormal = np.flatnonzero(verdicts.abnormal).tolist() if verdicts else []
    aside = {screened.batches.names[index]: index for index in abnormal if screened.batches.names[index] not in kept}
    rest = recorded[np.array([name not in aside for name in recorded.names])]
    normal = align(rest, aligning) if aside else screened
    uneven = len(set(screened.batches.lengths)) > 1 or screened.method != "none"
    if samples and uneven and 0 < abs(samples - normal.cube.samples) <= _STRETCH * samples:
        normal = align(rest, aligning, samples)
    recorded = _as_used(recorded, normal)
    if verdicts is None:
        return History(recorded, screened, normal, screening)
    wild = wild_rows(screened, verdicts.wild, {*kept, *aside})
    notes = (*_aside_note(screened, verdicts, aside), *_wild_note(wild), *_widening_note(verdicts))
    normal = replace(normal, notes=normal.notes + notes)
    return History(recorded, screened, normal, screening, verdicts, tuple(aside), wild)


def _require_searchable(cube: Cube, search: SearchSettings) -> None:
    lags = 0 if search.lags == "auto" else search.lags
    if COSTS[search.cost].built_on != "series" and lags < cube.samples:
        try:
            require_scatter_memory(cube.variables, cube.samples, lags)
        except DlsppError:  # only now is it worth a pass to learn which variables count
            require_scatter_memory(len(measure_cells(cube).varying), cube.samples, lags)


def _as_used(recorded: Batches, aligned: Aligned) -> Batches:
    """A column that was guessed to be the step is a variable if it did not help to align."""
    demoted = recorded.roles.step in aligned.batches.variables
    return without_step(recorded) if demoted else recorded


def _batch_named(wanted: str, batches: Batches) -> str:
    alike = [name for name in batches.names if fold(name) == fold(wanted)]
    if wanted in alike or len(alike) == 1:
        return wanted if wanted in alike else alike[0]
    return require(wanted, batches.names, "batch", "--keep-batches", exact=True)


def _aside_note(screened: Aligned, verdicts: Verdicts, aside: dict[str, int]) -> list[Note]:
    worst_first = sorted(aside.items(), key=lambda batch: -verdicts.scores[batch[1]])
    named = [f"{name} ({in_brief(verdicts.findings(index)[0], screened)})" for name, index in worst_first[:_NAMED]]
    more = f" and {len(aside) - len(named):,} more" * (len(aside) > len(named))
    message = f"Set aside {counted(len(aside), 'abnormal batch')}: {', '.join(named)}{more}."
    remedy = "dlspp review gives the reasons in full, and --keep-batches keeps a batch."
    return [Note("set-aside", "changed", message, remedy)] if aside else []


def in_brief(finding: Finding, screened: Aligned) -> str:
    if finding.variable is None:
        return "slow" if finding.size > 0 else "quick"
    word = _WORDS.get(finding.kind, "high" if finding.size > 0 else "low")
    return f"{screened.batches.variables[finding.variable]} {word}"


def _wild_note(wild: WildRows) -> list[Note]:
    places = listing((f"{name} ({listing(variables, 2)})" for name, variables in wild.items()), 3)
    message = f"Bridged short wild stretches in {counted(len(wild), 'batch')}: {places}."
    return (
        [Note("wild-stretches", "changed", message, "To keep a batch as it is, name it in --keep-batches.")]
        if wild
        else []
    )


def _widening_note(verdicts: Verdicts) -> list[Note]:
    message = "Over a quarter of the batches stand out, so what many of them share is taken to be normal."
    remedy = "If so many were really bad, name those that you know of in --exclude-batches."
    return [Note("widened", "changed", message, remedy)] if verdicts.widened else []
