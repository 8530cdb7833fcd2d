"""A history in; each batch's verdict, with its reasons, out."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from dlspp_cli.data.phases import Ends, even_windows
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.moments import Moments
from dlspp_cli.pipeline.features import PhaseFeatures, phase_durations, phase_features, without_gaps
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.partition import phases_or_whole
from dlspp_cli.prepare.standardize import cell_moments
from dlspp_cli.review.course import choose_examples
from dlspp_cli.review.likeness import Likeness
from dlspp_cli.review.peaks import Peak
from dlspp_cli.review.reasons import Reason, duration_reason, peak_reason, variable_reason
from dlspp_cli.review.verdicts import FEWEST, Verdicts
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note, counted
from dlspp_cli.search.settings import SearchSettings

_MOST_REASONS = 3
#: With fewer batches than this, the limits are so wide that only gross faults pass them.
_FEW = 15


@dataclass(frozen=True)
class Reviewed:
    """One batch. `group` counts from 1, and is None where the batch could not be aligned."""

    batch: str
    score: float
    abnormal: bool
    group: int | None
    reasons: tuple[Reason, ...] = ()
    nearest: tuple[str, ...] = ()


@dataclass(frozen=True)
class Review:
    """`ends` are the phases of the normal batches."""

    history: History = field(repr=False)
    verdicts: Verdicts = field(repr=False)
    ends: Ends
    notes: tuple[Note, ...]

    @cached_property
    def batches(self) -> list[Reviewed]:
        """All that were read, in their order."""
        recorded, places = self.history.recorded, self._places
        return [
            self._judged(name, places[name]) if name in places else self._left_out(name, length)
            for name, length in zip(recorded.names, recorded.lengths, strict=True)
        ]

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.verdicts)

    @property
    def typical(self) -> str:
        return self.history.screened.batches.names[self.likeness.typical]

    @property
    def drifting(self) -> list[str]:
        return [self.history.screened.batches.variables[variable] for variable in self.verdicts.drifting]

    @cached_property
    def groups(self) -> dict[str, int]:
        """Each judged batch's, from 0."""
        return dict(zip(self.history.screened.batches.names, self.verdicts.groups.tolist(), strict=True))

    @cached_property
    def bands(self) -> list[Moments]:
        """Each cell's moments over the normal batches of each group."""
        return [cell_moments(self.history.aligned.cube.select(members)) for members in self._members]

    @cached_property
    def features(self) -> PhaseFeatures:
        return phase_features(self.history, self.ends, np.array([band.mean for band in self.bands]), self.groups)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.history.screened.batches.names)}

    @cached_property
    def _members(self) -> list[Ints]:
        """Each group's normal batches. One that has none is compared with all."""
        groups = np.array([self.groups.get(name, 0) for name in self.history.normal.batches.names])
        members = (np.flatnonzero(groups == group) for group in range(self.verdicts.groups.max() + 1))
        return [own if len(own) else np.arange(len(groups)) for own in members]

    @cached_property
    def _examples(self) -> list[Floats]:
        cube = self.history.aligned.cube
        return [cube.load(own[choose_examples(cube, np.zeros_like(own))]) for own in self._members]

    def _judged(self, name: str, place: int) -> Reviewed:
        verdicts, names = self.verdicts, self.history.screened.batches.names
        judged = Reviewed(name, float(verdicts.scores[place]), bool(verdicts.abnormal[place]), self.groups[name] + 1)
        if not judged.abnormal:
            return judged
        nearest = tuple(names[other] for other in self.likeness.nearest(place))
        return replace(judged, reasons=self._reasons(name, place), nearest=nearest)

    def _reasons(self, name: str, place: int) -> tuple[Reason, ...]:
        screened, variables, group = self.history.screened, self.history.normal.batches.variables, self.groups[name]
        examples, stretch = self._examples[group], self.ends[-1] / screened.cube.samples
        course = examples.mean(axis=0)
        values, reasons = course + without_gaps((self.history.aligned_values(name) - course)[None])[0], []
        peaks: dict[tuple[str, int | None], Peak] = {(peak.kind, peak.variable): peak for peak in self.verdicts.peaks}
        for finding in self.verdicts.findings(place)[:_MOST_REASONS]:
            peak = peaks.get((finding.kind, finding.variable))
            start, end = (peak.start, peak.end) if peak else finding.span
            finding = finding._replace(span=(int(start * stretch), min(int(np.ceil(end * stretch)), self.ends[-1])))
            if finding.variable is None:
                reasons.append(duration_reason(finding, partial(self._durations_of, name), self.ends))
            elif peak:
                heights, variable = self.verdicts.peaks[peak], screened.batches.variables[peak.variable]
                normal = heights[~self.verdicts.abnormal & (self.verdicts.groups == self.verdicts.groups[place])]
                reasons.append(peak_reason(finding, variable, float(heights[place]), normal, self.ends))
            elif (variable := screened.batches.variables[finding.variable]) in variables:
                column = variables.index(variable)
                reasons.append(variable_reason(finding, variable, values[column], examples[:, column], self.ends))
        return tuple(reasons)

    def _durations_of(self, name: str, ends: Ends) -> tuple[Floats, Floats]:
        """Of the stretches up to these ends: in one batch, and in the normal ones of its group."""
        if ends not in self._durations:
            self._durations[ends] = phase_durations(self.history, self.features.names, ends)
        durations = self._durations[ends]
        return durations[self.features.names.index(name)], durations[self._members[self.groups[name]]]

    @cached_property
    def _durations(self) -> dict[Ends, Floats]:
        return {self.ends: self.features.durations}

    def _left_out(self, name: str, length: int) -> Reviewed:
        """It has no course to be scored by. Aligning takes half the usual length for its limit, and so does this."""
        lengths = np.array(self.history.normal.batches.lengths)[even_windows(len(self.history.normal.batches), 999)[0]]
        usual = float(np.median(lengths))
        reason = Reason(len(self.ends), None, length, usual, float(lengths.std()), "unusable", 1, self.ends[-1])
        return Reviewed(name, max(usual / length / 2, length / usual / 2, 1.01), True, None, (reason,))


def review_history(history: History, search: SearchSettings) -> Review:
    """The phases of the normal batches serve only to say where a batch is abnormal."""
    count = len(history.screened.batches)
    if history.verdicts is None or count < FEWEST:
        raise DlsppError(f"{counted(count, 'batch')} cannot show what is normal.", f"Give at least {FEWEST}.")
    notes = [note for note in history.normal.notes if note.kind != "set-aside"]
    ends, phase_notes = phases_or_whole(history.aligned, search)
    notes += phase_notes
    if count < _FEW:
        notes.append(Note("few-batches", "assumed", f"With {count} batches, only gross faults stand out."))
    return Review(history, history.verdicts, ends, tuple(notes))
