"""The batches and variables that a boundary is tested on."""

from dataclasses import replace

import numpy as np

from dlspp_cli.costs.cube_statistics import CubeStatistics
from dlspp_cli.costs.q import QCost
from dlspp_cli.costs.spectra import Spectra
from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.prepare.scatter import Scatters

_MOST_BATCHES = 128
_EVEN_PACE = 1.4
#: Differences last if readings that are a tenth of the batch apart correlate by this much.
_STRETCHES, _LASTING = 10, 0.25


class Witnesses:
    """Up to 128 batches, standardized. `pace` is the time from each sample to the next.

    `reach` is how many samples back a value was made from: 1 for moves.

    A tag that mostly repeats its last reading (a switch, a coarse or a held one) changes its correlations whenever it
    crosses a level or is renewed. Such tags are left out, unless they are half of all.
    """

    def __init__(self, statistics: CubeStatistics, pace: Floats | None, reach: int = 0) -> None:
        self._statistics, cube, cells = statistics, statistics.cube, statistics.cells
        chosen = cube.select(even_windows(cube.batches, _MOST_BATCHES)[0])
        live = cells.deviation[:, 1:] > 0
        parts, repeats = [], np.zeros(cube.variables)
        for chunk in chosen.chunks():
            repeats += ((chunk[:, :, 1:] == chunk[:, :, :-1]) & live).sum(axis=(0, 2))
            parts += [cells.standardize(batch[None])[0].T.astype(np.float32, order="C") for batch in chunk]
        stepwise = (3 * repeats > chosen.batches * live.sum(axis=1))[cells.varying]
        self._kept = np.flatnonzero(~stepwise | (2 * stepwise.sum() >= len(stepwise)))
        self._all = len(self._kept) == len(stepwise)
        self._values = np.array(parts) if self._all else np.array(parts).take(self._kept, axis=2)
        self.batches, self._chosen, self._pace, self._reach = chosen.batches, chosen, pace, reach
        self._spectra: dict[int, Spectra] = {}
        self._costs: dict[tuple[int, int], QCost] = {}

    def moves(self) -> "Witnesses | None":
        """The same batches' moves from sample to sample, if the batches keep their differences for long.

        Offsets and random walks can drown the readings' loadings, but they leave those of the moves alone.
        """
        values, chosen = self._values[:, :: -(-self._values.shape[1] // _STRETCHES)], self._chosen
        if chosen.samples < _STRETCHES or (values[:, 1:] * values[:, :-1]).sum() <= _LASTING * np.square(values).sum():
            return None

        def load(indices: Ints) -> Floats:
            readings = chosen.load(indices)
            return np.diff(readings, prepend=readings[:, :, 1:2])

        statistics = CubeStatistics(replace(chosen, load=load))
        return Witnesses(statistics, self._pace, reach=1) if len(statistics.cells.varying) > 1 else None

    def can_tell(self, start: int, end: int, lags: int) -> bool:
        """Whether these samples can be compared. Where the logging pace changes, so does what a lag means."""
        lags += self._reach
        if not lags or self._pace is None:
            return True
        pace = self._pace[max(start - lags, 0) : end - 1]
        return bool(pace.max() <= _EVEN_PACE * pace.min())

    def spectra(self, lags: int) -> Spectra:
        """Of these variables in all the batches."""
        if self._all:
            return self._statistics.spectra(lags)
        if lags not in self._spectra:
            scatters = self._statistics.scatters(lags)
            sums = scatters.sums.take(self._kept, axis=1).take(self._kept, axis=3)
            self._spectra[lags] = Spectra(Scatters(sums, scatters.batches))
        return self._spectra[lags]

    def cost(self, components: int, lags: int) -> QCost:
        """Their Q cost, with fewer components where so many would leave no residual."""
        spectra = self.spectra(lags)
        components = max(1, min(components, spectra.scatters.columns - 1))
        if (components, lags) not in self._costs:  # the same one for all who ask, so that its searches are shared
            own = not self._all or spectra.scatters.columns == 1
            cost = QCost(spectra, components) if own else self._statistics.ranking("q", components, lags)
            assert isinstance(cost, QCost)
            self._costs[components, lags] = cost
        return self._costs[components, lags]

    def rows(self, samples: Ints, lags: int) -> np.ndarray:
        """Batches × samples × lagged columns."""
        lagged = np.maximum(samples[:, None] - np.arange(lags + 1), 0)
        rows: np.ndarray = self._values.take(lagged, axis=1)
        return rows.reshape(self.batches, len(samples), -1)
