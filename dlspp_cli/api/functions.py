"""The functions of the Python interface. pandas is imported only when a table is asked for."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from dlspp_cli.costs.custom import CustomScore, Score
from dlspp_cli.data.batches import Batches
from dlspp_cli.pipeline.segment import Segments, find_segments
from dlspp_cli.pipeline.split import Split, split
from dlspp_cli.read import load
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.results.segment import SegmentResult
from dlspp_cli.runtime.checks import whole
from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import Note
from dlspp_cli.search.settings import Auto, SegmentSettings
from dlspp_cli.write.tables import approximation_table, phase_table, segment_table
from dlspp_cli.write.text import Columns

if TYPE_CHECKING:
    import pandas as pd


def read_batches(source: Any, **options: Any) -> Batches:
    """Read a path, several paths, a folder, an array of batches × variables × samples, a DataFrame, or a list or dict
    of batches. `options` are the command line's reading options, such as `batch="Lot"` or `ignore=["operator"]`.
    """
    return load.read_batches(source, ReadSettings.of(options))


@dataclass(frozen=True)
class Segmentation:
    """What `segment` found."""

    #: The end of each segment, so that `series[start:end]` slices it.
    boundaries: list[int]
    #: The total that was minimized, or the summed score that was maximized.
    cost: float
    notes: tuple[Note, ...]
    _found: Segments | Split = field(repr=False, compare=False)

    @property
    def phases(self) -> "pd.DataFrame":
        """A row a segment."""
        return _frame(segment_table(self._found) if isinstance(self._found, Segments) else phase_table(self._found))

    @property
    def approximation(self) -> "pd.DataFrame":
        """A row a sample, with each column's fitted value."""
        return _frame(approximation_table(self.result.found))

    @property
    def result(self) -> SegmentResult:
        """The tables, record and page that `dlspp segment` gives."""
        if not isinstance(self._found, Segments):
            raise DlsppError("A score of your own fits no approximation.", "Slice the series by `boundaries`.")
        return SegmentResult(self._found)


def segment(
    series: Any,
    phases: int | Auto = "auto",
    *,
    cost: str = "mean",
    score: str | Score = "sum",
    method: str = "exact",
    min_length: int | Auto = "auto",
    threshold: float | None = None,
    max_phases: int | None = None,
    **options: Any,
) -> Segmentation:
    """Cut a list, array, Series, DataFrame or file into segments. The arguments are the options of `dlspp segment`.

    `score` may be a function h(start, end) of the 0-based interval [start, end). Its sum is maximized, and `series`
    then only gives the length, and may be that number.
    """
    named = "sum" if callable(score) else score
    settings = SegmentSettings(
        phases, min_length=min_length, method=method, cost=cost, threshold=threshold, max_phases=max_phases, score=named
    )
    if not callable(score):
        segments = find_segments(load.read_series(series, ReadSettings.of(options)), settings)
        return Segmentation(list(segments.split.ends), segments.split.cost, segments.notes, segments)
    if phases == "auto" and threshold is None:
        raise DlsppError("The number of phases cannot be chosen for a score of your own.", "Give `phases`.")
    samples = len(series) if hasattr(series, "__len__") and not isinstance(series, str) else series
    found = split(CustomScore(score, whole("series", samples, 1)), settings)
    return Segmentation(list(found.ends), found.cost, found.notes, found)


def _frame(table: Columns) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(table)
