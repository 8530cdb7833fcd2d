"""The report of `monitor`: the alarms, and the charts of the batches that need a look."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from dlspp_cli.data.phases import even_windows
from dlspp_cli.maths.arrays import Floats, Ints
from dlspp_cli.monitor.alarms import blame
from dlspp_cli.monitor.model import Model
from dlspp_cli.monitor.running import RunningBatch, Scored
from dlspp_cli.report.charts import band
from dlspp_cli.report.gallery import Gallery
from dlspp_cli.report.page import Chart, render_page
from dlspp_cli.report.style import INK, RED, colour, label, layout, phase_shapes, titled
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write import monitor as write
from dlspp_cli.write.alarms import alarm_table, reasons
from dlspp_cli.write.text import Columns

_POINTS, _MOST_ROWS, _SUSPECTS = 600, 25, 3
_BAND = 3


def monitor_page(
    model: Model, runs: Sequence[RunningBatch], gallery: Gallery, notes: Sequence[Note], source: str
) -> str:
    charts: dict[str, Chart] = {}
    for number, (run, pieces) in enumerate(gallery.chosen, 1):
        charts |= {f"batch-{number}-{name}": chart for name, chart in _BatchCharts(model, run, pieces).all().items()}
    moved = [f"{note.message} {note.remedy}" for note in notes if note.kind == "process-moved"]
    return render_page(
        "monitor.html",
        charts,
        title=f"Monitoring {source}",
        headline=write.monitor_headline(runs),
        reasons=[*moved, write.fit_headline(model.record), *write.fit_findings(model.record)],
        batches=write.batch_summary(model, runs),
        drawn=[(run, _alarms(model, run)) for run, _ in gallery.chosen],
        undrawn=len(runs) - len(gallery.chosen),
        notes=[*notes, *(note for run in runs for note in run.notes)][:100],
    )


def _alarms(model: Model, run: RunningBatch) -> Columns:
    table = alarm_table(model, [run])
    times = {"time": table["raised_time"]} if run.log.first_time is not None else {}
    shown = {name: table[name] for name in ("onset", "raised", "end", "phase", "kind", "severity")}
    return shown | times | {"causes": [tuple(reasons(model, alarm)) for alarm in run.alarms]}


class _BatchCharts:
    """Long batches are thinned to the highest value of each window, so that no spike is hidden."""

    def __init__(self, model: Model, run: RunningBatch, pieces: list[Scored]) -> None:
        self._model, self._run, self._pieces = model, run, pieces
        self._samples: Ints = np.concatenate([piece.readings.signals.samples for piece in pieces])
        self._phases = model.baseline.phase_of[self._samples]
        self._heads, _ = even_windows(run.samples, _POINTS)
        self._x = self._heads.astype(np.float64) + 1
        self._blame = np.concatenate([blame(model, piece.readings) for piece in pieces])

    def all(self) -> dict[str, Chart]:
        pieces, limits = self._pieces, self._model.limits[self._phases[self._heads]]
        controls = {
            "level": ("Alarm level", [piece.levels for piece in pieces], np.ones(len(limits))),
            "combined": ("Combined index", [piece.combined for piece in pieces], limits[:, 2]),
            "t2": ("T²", [piece.readings.signals.t2 for piece in pieces], limits[:, 0]),
            "q": ("Q", [piece.readings.signals.q for piece in pieces], limits[:, 1]),
        }
        charts = {f"control-{name}": self._control(*parts) for name, parts in controls.items()}
        named = [cause.variable for alarm in self._run.alarms[:1] for cause in alarm.causes]
        ranked = list(dict.fromkeys([*named, *np.argsort(-self._blame.max(axis=0)).tolist()]))
        suspects = {f"suspect-{place}": self._suspect(column) for place, column in enumerate(ranked[:_SUSPECTS], 1)}
        return charts | {"contributions": self._contributions(ranked[:_MOST_ROWS])} | suspects

    def _control(self, title: str, pieces: list[Floats], limit: Floats) -> Chart:
        values = np.maximum(np.maximum.reduceat(np.concatenate(pieces), self._heads), limit / 1000)
        traces = [
            self._line(values, title, colour(0)),
            self._line(limit, "limit", RED, shape="hvh", dash="dash"),
        ]
        return {"data": traces, "layout": self._frame(title, {"type": "log", "dtick": 1, "exponentformat": "power"})}

    def _contributions(self, columns: list[int]) -> Chart:
        highest = np.maximum.reduceat(self._blame[:, columns], self._heads).T
        heat = {
            "type": "heatmap",
            "x": self._x,
            "z": (highest / highest.max(axis=0).clip(2.0)).round(2),  # or a fault's climax would hide its start
            "zmin": 0,
            "zmax": 1,
            "colorscale": [[0, "#ffffff"], [0.4, "#f6e3d0"], [1, "#8c1d04"]],
            "showscale": False,
            "hovertemplate": "sample %{x}, %{y}<extra></extra>",
        }
        names = [label(self._model.variables[column], 32) for column in columns]
        rows = {"tickvals": list(range(len(columns))), "ticktext": names, "autorange": "reversed"}
        return {"data": [heat], "layout": layout("sample", "", "Contributions", 90 + 20 * len(columns), yaxis=rows)}

    def _suspect(self, column: int) -> Chart:
        group = self._pieces[-1].readings.signals.groups[-1]
        scaling, samples = self._model.baseline.scalings[group], self._samples[self._heads]
        mean, reach = scaling.mean[samples, column], _BAND * scaling.scale[samples, column]
        values = np.concatenate([piece.readings.signals.values[:, column] for piece in self._pieces])
        away = np.nan_to_num(np.abs(values - scaling.mean[self._samples, column]), nan=-1.0)
        furthest = [
            head + part.argmax() for head, part in zip(self._heads, np.split(away, self._heads[1:]), strict=True)
        ]
        traces = [
            *band(self._x, mean - reach, mean + reach, "normal", 0.16),
            self._line(mean, "normal mean", INK, width=0.8),
            self._line(values[furthest], "this batch", colour(5), width=1.6),
        ]
        return {
            "data": traces,
            "layout": self._frame(titled(self._model.variables[column], self._model.expected.units[column])),
        }

    def _line(self, values: Floats, name: str, shade: str, **style: Any) -> dict[str, Any]:
        return {
            "x": self._x,
            "y": values,
            "name": name,
            "mode": "lines",
            "line": {"width": 1.2, "color": shade} | style,
        }

    def _frame(self, title: str, yaxis: Mapping[str, Any] | None = None) -> dict[str, Any]:
        # Each phase is shaded up to the row from which the batch stayed past it.
        ends = np.minimum.accumulate(self._phases[::-1])[::-1].searchsorted(np.arange(self._phases[-1] + 1), "right")
        marks = [
            {"type": "line", "yref": "paper", "x0": alarm.raised, "x1": alarm.raised, "y0": 0, "y1": 1}
            | {"line": {"width": 1.5, "color": RED}}
            for alarm in self._run.alarms[:20]
        ]
        return layout("sample", "", title, 220, shapes=[*phase_shapes(ends.tolist()), *marks], yaxis=dict(yaxis or {}))
