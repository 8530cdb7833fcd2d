"""What the rows of each phase add up to over whole batches."""

from collections.abc import Sequence

import numpy as np

from dlspp_cli.data.phases import phase_of_samples
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.maths.interpolate import bridged
from dlspp_cli.monitor.baseline import PARTS_OF_NAT, SLOW_CLIP, SLOW_WEIGHT
from dlspp_cli.monitor.by_phase import rows_by_phase
from dlspp_cli.monitor.filters import Lagged, Smoothed
from dlspp_cli.monitor.stack import Stack

_MOST_SURPRISE = 2.0  # nats for one repeat


class RowSums:
    """For each phase: its `rows`, the `batches` that were in it, and the scatter of their `slow` mean.

    Of the lagged rows' scatter, only the products with lag 0 are summed. Each block further down a diagonal sums the
    same products one row earlier, so it differs only where a batch enters or leaves the phase.
    """

    def __init__(self, ends: Sequence[int], variables: int, lags: int) -> None:
        self._phase_of, self._lags, phases = phase_of_samples(ends), lags, len(ends)
        self.rows, self.batches = np.zeros(phases, np.intp), np.zeros(phases, np.intp)
        self.slow = np.zeros((phases, variables, variables))
        self._with_lag = np.zeros((phases, lags + 1, variables, variables))
        self._edges = np.zeros((phases, lags * variables, lags * variables))
        self._repeats, self._second_repeats = np.zeros((2, phases, variables))

    def add(self, batches: Stack, scores: Floats) -> None:
        phases, variables = np.where(batches.real, self._phase_of[batches.samples], -1), scores.shape[2]
        if np.isnan(scores).any():  # training may look ahead across a gap; scoring never does
            scores = np.nan_to_num(bridged(scores.reshape(len(scores), -1))).reshape(scores.shape)
        lags = [rows.reshape(-1, variables) for rows in Lagged(self._lags)(scores)]
        slow = Smoothed(SLOW_WEIGHT)(scores.clip(-SLOW_CLIP, SLOW_CLIP)).reshape(-1, variables)
        repeats = np.zeros((len(scores) + 1, *scores.shape[1:]), bool)
        repeats[2:] = batches.values[1:] == batches.values[:-1]
        before, again = repeats[:-1].reshape(-1, variables), repeats[1:].reshape(-1, variables)
        for phase, part in rows_by_phase(phases):
            now, means = lags[0][part], slow[part]
            self.rows[phase] += len(now)
            self.slow[phase] += means.T @ means
            for lag, products in enumerate(self._with_lag[phase]):
                products += now.T @ (lags[lag][part] if lag else now)
            if (repeated := before[part]).any():
                self._repeats[phase] += repeated.sum(axis=0)
                self._second_repeats[phase] += (repeated & again[part]).sum(axis=0)
        self._add_visits(phases, lags)

    def include(self, other: "RowSums") -> None:
        """Add the sums of other batches."""
        for own, more in zip(self._totals, other._totals, strict=True):
            own += more

    @property
    def _totals(self) -> tuple[np.ndarray, ...]:
        return self.rows, self.batches, self.slow, self._with_lag, self._edges, self._repeats, self._second_repeats

    def scatter(self) -> Floats:
        """Phases × lagged columns × lagged columns."""
        phases, _, variables, _ = self._with_lag.shape
        first_strip = self._with_lag.swapaxes(1, 2).reshape(phases, variables, -1)
        scatter = np.empty((phases, first_strip.shape[2], first_strip.shape[2]))
        scatter[:, :variables], scatter[:, :, :variables] = first_strip, first_strip.swapaxes(1, 2)
        for end in range(variables, scatter.shape[1], variables):
            strip = slice(end - variables, end)
            scatter[:, end : end + variables, variables:] = scatter[:, strip, :-variables] + self._edges[:, strip]
        return scatter

    def surprise(self) -> Ints:
        """Minus the logarithm of the chance that a value which was just repeated is repeated again."""
        any_repeat = (self._repeats + 1) / (self.rows[:, None] + 1)
        chance = (self._second_repeats + any_repeat) / (self._repeats + 1)
        return (PARTS_OF_NAT * np.minimum(-np.log(chance), _MOST_SURPRISE)).astype(np.intp)

    def _add_visits(self, phases: Ints, lags: list[Floats]) -> None:
        """One row earlier, a visit to a phase has the row before its first, and lacks its last."""
        changes = np.ones((len(phases) + 1, phases.shape[1]), bool)
        changes[1:-1] = phases[1:] != phases[:-1]
        firsts, lasts = (np.flatnonzero(edge & (phases >= 0)) for edge in (changes[:-1], changes[1:]))
        visited = np.zeros((len(self.rows), phases.shape[1]), bool)
        visited[phases.flat[firsts], firsts % phases.shape[1]] = True
        self.batches += visited.sum(axis=1)
        if self._lags:
            edges = np.block([[rows[firsts] for rows in lags[1:]], [rows[lasts] for rows in lags[:-1]]])
            signed = edges * np.repeat([1.0, -1.0], len(firsts))[:, None]
            for phase, part in rows_by_phase(phases.flat[np.concatenate([firsts, lasts])]):
                self._edges[phase] += signed[part].T @ edges[part]
