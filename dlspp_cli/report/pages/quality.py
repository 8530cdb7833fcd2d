"""The page of `quality`: for each target, how well it is predicted, from when, and what it goes with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dlspp_cli.maths.arrays import Floats, known_mean
from dlspp_cli.pipeline.quality import Explained, Quality
from dlspp_cli.quality.predictor import COVERED
from dlspp_cli.report.batches.course import middles
from dlspp_cli.report.batches.history import history_library
from dlspp_cli.report.batches.library import Entry, Library
from dlspp_cli.report.blocks import Block, Bullets, Chart, Gallery, Hint, PickedBatch, Section, Table, Terms
from dlspp_cli.report.charts import Points, bar_chart, guide, heat_map, over_time, plot, points_chart
from dlspp_cli.report.colours import COLOURS, GREEN, ORANGE
from dlspp_cli.report.page import Page
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import Lines, titled, trajectories
from dlspp_cli.write import quality as write
from dlspp_cli.write.descriptions import in_a_row
from dlspp_cli.write.text import amount, name_and_unit

#: The batches with the highest outcomes, and those with the lowest: this share of all, up to so many.
_EXTREME_SHARE, _MOST_EXTREME = 0.15, 10
_DRAWN_VARIABLES, _MAPPED_VARIABLES = 3, 30
_GOES_WITH = "A driver goes with the outcome, and need not cause it."
_MAP = (
    "The map has, for each variable and phase, the correlation of its level, trend or spread, whichever is strongest."
)


def quality_page(quality: Quality, source: str, command: str) -> str:
    normal = quality.history.normal
    axis = TimeAxis.of_aligned(normal, len(quality.ends))
    library = _library(quality, axis)
    sections = [
        Section("", Table(_overview(quality, axis), links=()), Hint(_GOES_WITH)),
        *(_target_section(quality, explained, library) for explained in quality.targets),
        Section(
            "One batch",
            Hint("Click a point or a line, or search above."),
            PickedBatch(),
            trajectories(library, shown=6),
        ),
    ]
    return Page(
        f"Quality of {source}",
        _headline(quality),
        sections,
        [f"{_name(explained)}: {line}" for explained in quality.targets for line in write.cautions(explained)],
        quality.notes,
        command,
        axis,
        marks(axis, quality.ends, normal.step_ends, normal.recipe),
        library,
    ).html()


def _name(explained: Explained) -> str:
    return name_and_unit(explained.target.name, explained.target.unit)[0]


def _headline(quality: Quality) -> str:
    can, cannot = ([_name(one) for one in quality.targets if one.skill == skill] for skill in (True, False))
    sentences = [f"The batches predict {in_a_row(can)}."] if can else []
    return " ".join(sentences + ([f"They do no better than the mean for {in_a_row(cannot)}."] if cannot else []))


def _known(quality: Quality, phase: int, axis: TimeAxis) -> str:
    return f"phase {phase}, to {axis.text(axis.start_of(quality.ends[phase - 1]))}" if phase else "conditions"


def _overview(quality: Quality, axis: TimeAxis) -> dict[str, list[str]]:
    targets = quality.targets
    return {
        "target": list(map(_name, targets)),
        "R²": [f"{one.tested.r2:z.2f}" for one in targets],
        "R² forward": [f"{one.forward.r2:z.2f}" for one in targets],
        "decided by": [_known(quality, write.decided(one), axis) if one.skill else "" for one in targets],
        "strongest driver": [
            write.driver_text(quality, one, one.drivers[0], axis.span_text) if one.drivers else "none beats chance"
            for one in targets
        ],
    }


def _target_section(quality: Quality, explained: Explained, library: Library) -> Section:
    name, axis = _name(explained), library.axis
    scores = [tested.r2 for tested in explained.by_phase.values()]
    stages = [_known(quality, phase, axis) for phase in explained.by_phase]
    charts = [
        _predictions(quality, explained),
        bar_chart(f"{name}: accuracy by phase", stages, scores, "R²", xaxis={"range": [min(*scores, 0), 1]}),
    ]
    blocks: list[Block] = [write.verdict(explained), Gallery(charts), Terms.of("R²", "RMSE")]
    if explained.drivers:
        blocks.append(Table(write.driver_summary(quality, explained, axis.span_text), links=()))
    if explained.correlations is not None:
        blocks += [Hint(_MAP), _map(quality, name, explained.correlations), *_extremes(quality, explained, library)]
    return Section(name, *blocks)


def _predictions(quality: Quality, explained: Explained) -> Chart:
    tested, names, target = explained.tested, np.array(explained.names), explained.target
    abnormal, label = np.isin(names, quality.history.set_aside), titled(target.name, target.unit)
    sets = [
        Points(kind, names[own].tolist(), tested.observed[own], tested.predicted[own], shade, symbol)
        for kind, own, shade, symbol in (
            ("normal", ~abnormal, COLOURS[0], "circle"),
            ("abnormal", abnormal, ORANGE, "x"),
        )
    ]
    ends = [float(tested.observed.min()), float(tested.observed.max())]
    title = f"{_name(explained)}: predicted against observed"
    return points_chart(title, sets, f"observed {label}", "predicted, when held out", [guide("exact", ends, ends)])


def _map(quality: Quality, target: str, correlations: Floats) -> Chart | None:
    """Of many variables, it has those that correlate most."""
    names = [*quality.history.normal.batches.variables, "duration"]
    strength = np.abs(correlations).max(axis=1)
    rows = np.sort(np.argsort(-strength, kind="stable")[: min(np.count_nonzero(strength), _MAPPED_VARIABLES)])
    some = f", the {len(rows)} strongest variables" if np.count_nonzero(strength) > len(rows) else ""
    phases = [f"correlation in phase {phase + 1}" for phase in range(len(quality.ends))]
    title = f"{target}: what goes with it{some}"
    return heat_map(title, [names[row] for row in rows], phases, correlations[rows].round(2)) if len(rows) else None


def _extremes(quality: Quality, explained: Explained, library: Library) -> list[Gallery]:
    """Whether high is good is for the reader to know."""
    features = (driver.feature for driver in explained.drivers)
    columns = dict.fromkeys(one.column for one in features if one.phase and one.column is not None)
    ordered = [explained.names[place] for place in np.argsort(explained.tested.observed, kind="stable")]
    count, name = min(round(_EXTREME_SHARE * len(ordered)), _MOST_EXTREME), _name(explained)
    sets = [Lines(f"highest {name}", ordered[-count:], GREEN), Lines(f"lowest {name}", ordered[:count], ORANGE)]
    if not (drawn := list(columns)[:_DRAWN_VARIABLES]):
        return []
    differences = [_differences(quality, library, sets, column) for column in drawn]
    return [
        trajectories(library, sets, [library.variables[column] for column in drawn]),
        Gallery(differences, "small", alike=True),
    ]


def _differences(quality: Quality, library: Library, sets: Sequence[Lines], column: int) -> Chart:
    """What decides an outcome is often too small to see beside the variable's own course."""
    times, shown, traces = library.axis.times, middles(len(library.axis.times), library.points), []
    for own in sets:
        values = np.array([quality.history.aligned_values(name)[column] for name in own.batches])
        away = (known_mean(values) - library.bands[0].mean[column])[shown]
        tips = [
            f"{own.name}\n{library.axis.text(time)}: {value:+.3g}"
            for time, value in zip(times[shown], away, strict=True)
        ]
        traces.append(
            {
                "name": f"mean of the {own.name}",
                "x": times[shown],
                "y": away,
                "mode": "lines",
                "line": {"color": own.colour},
                "tips": tips,
            }
        )
    return over_time(
        plot(f"{titled(library.variables[column], library.units[column])}, less its mean", traces, height=230)
    )


def _library(quality: Quality, axis: TimeAxis) -> Library:
    library, lines = history_library(quality.history, axis), dict[str, list[str]]()
    for explained in quality.targets:
        (name, unit), tested = name_and_unit(explained.target.name, explained.target.unit), explained.tested
        for batch, observed, predicted, margin in zip(
            explained.names, tested.observed, tested.predicted, tested.margins, strict=True
        ):
            lines.setdefault(batch, []).append(
                f"{name} {amount(observed, unit, 4)}; predicted {amount(predicted, unit, 4)}, and {COVERED:.0%} of "
                f"batches are within {amount(margin, unit, 2)} of that"
            )

    def described(entry: Entry) -> Entry:
        card = Bullets(lines.get(entry.name, ["It has no outcome."]))
        return replace(entry, verdict=entry.verdict.removeprefix("set aside as "), card=[card, *entry.card])

    return replace(library, entries=list(map(described, library.entries)))
