"""The page of `partition`."""

from dlspp_cli.costs.q import QCost
from dlspp_cli.data.phases import spans
from dlspp_cli.explain.stability import LEVEL, Stability
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.report.batches.history import history_library
from dlspp_cli.report.batches.library import Library
from dlspp_cli.report.blocks import Gallery, Hint, PickedBatch, Section, Table, Terms
from dlspp_cli.report.choice import count_section, timeline, unclear_notes
from dlspp_cli.report.colours import RED
from dlspp_cli.report.page import Page
from dlspp_cli.report.structure import loadings_chart, similarity_chart, stability_chart
from dlspp_cli.report.time_axis import TimeAxis, marks
from dlspp_cli.report.trajectories import Lines, trajectories
from dlspp_cli.runtime.notes import counted
from dlspp_cli.write import summary
from dlspp_cli.write.text import ColumnLists

_NO_STABILITY = "It was not measured. Add --bootstrap 200 to see how far the boundaries move with other batches."
_TIME_IS_USUAL = "The batches are aligned, so the time is that of the median batch, counted from its start."


def partition_page(
    partition: Partition, history: History, stability: Stability | None, source: str, command: str
) -> str:
    aligned, ends = partition.aligned, partition.timing.usual_ends
    axis = TimeAxis.of_aligned(aligned, len(ends))
    library, phases = history_library(history, axis), summary.phase_summary(partition)
    phases["samples"] = phases.pop("samples")  # the plant's time comes first
    sections = [
        Section(
            "",
            timeline("Phases over time", {"phases": ends}, aligned, axis),
            Table(phases),
            *summary.time_remarks(partition),
        ),
        _trajectories(history, library),
        Section("Boundaries", Table(_changes(partition, stability, axis))) if len(ends) > 1 else None,
        _steps(partition, axis),
        count_section(partition.split, summary.partition_reasons(partition), axis, "G"),
        _stability(stability, axis),
        _figures(partition, axis),
        _structure(partition, axis),
    ]
    return Page(
        f"{counted(len(ends), 'phase')} in {source}",
        summary.partition_headline(partition),
        sections,
        notes=[*partition.notes, *unclear_notes(partition.split)],
        command=command,
        axis=axis,
        marks=marks(axis, ends, aligned.step_ends, aligned.recipe),
        library=library,
    ).html()


def _trajectories(history: History, library: Library) -> Section:
    used = [entry.name for entry in library.entries if not entry.abnormal]
    sets = [
        Lines("batches used", used),
        Lines("set aside", [e.name for e in library.entries if e.name in history.set_aside], RED),
    ]
    hint = "Point at a line or a spike for its batch, and click it to follow that batch in every chart."
    usual = f" {_TIME_IS_USUAL}" * (history.normal.method != "none" and bool(library.axis.roles.time))
    return Section("Trajectories", Hint(hint + usual), PickedBatch(), trajectories(library, sets))


def _between_phases(table: ColumnLists) -> ColumnLists:
    """A table of boundaries that names each by its phases, and has its sample last."""
    ends = table["boundary"]
    return table | {"boundary": [f"{phase} → {phase + 1}" for phase in range(1, len(ends) + 1)], "after sample": ends}


def _changes(partition: Partition, stability: Stability | None, axis: TimeAxis) -> ColumnLists:
    table = summary.change_summary(partition, stability)
    if stability and axis.roles.time:
        ends = [[axis.number(axis.start_of(end)) for end in interval] for interval in stability.intervals]
        table[f"{LEVEL:.0%} interval"] = [axis.worded("–".join(interval)) for interval in ends]
    return _between_phases(table)


def _steps(partition: Partition, axis: TimeAxis) -> Section | None:
    aligned, phases = partition.aligned, spans(partition.timing.usual_ends)
    if not aligned.step_ends:
        return None
    steps = spans(aligned.step_ends)
    table: ColumnLists = {
        "recipe step": list(aligned.recipe),
        "when": [axis.span_text(*step) for step in steps],
        "phases in it, with their share": [
            ", ".join(
                f"{phase} ({shared / (end - start):.0%})"
                for phase, (first, after) in enumerate(phases, 1)
                if (shared := min(end, after) - max(start, first)) > 0
            )
            for start, end in steps
        ],
    }
    return Section("Recipe steps", Hint(summary.STEPS_DIFFER), Table(table))


def _stability(stability: Stability | None, axis: TimeAxis) -> Section:
    if not stability:
        return Section(
            "Stability",
            _NO_STABILITY,
        )
    hint = (
        f"The batches were drawn anew {counted(len(stability.resamples), 'time')}, and partitioned again. Such a "
        f"resample finds a boundary if it has one within {counted(stability.reach, 'sample')}."
    )
    return Section("Stability", Hint(hint), stability_chart(stability, axis))


def _figures(partition: Partition, axis: TimeAxis) -> Section:
    model, cost = summary.model_summary(partition), summary.partition_cost(partition)
    phases: ColumnLists = {"phase": model["phase"], "when": [axis.span_text(*span) for span in spans(partition.ends)]}
    phases |= {name: cells for name, cells in model.items() if name not in ("start", "end", "length")}
    boundaries = _between_phases(summary.boundary_summary(partition.split, partition.explanation))
    return Section(
        "Figures",
        cost,
        Terms.of(*(letter for letter in "GAdL" if f"{letter} = " in cost)),
        Table(phases),
        Table(boundaries) if boundaries["boundary"] else None,
    )


def _structure(partition: Partition, axis: TimeAxis) -> Section | None:
    if not isinstance(cost := partition.split.ranking.reported, QCost):
        return None
    hint = (
        "Two times are dark where the variables move together in the same way at both, so a good phase is a dark "
        "square. A loading is a variable's weight in a component, with its lags folded in: variables of one colour "
        "move together, and against those of the other."
    )
    charts = [similarity_chart(cost, partition.ends, axis), loadings_chart(partition.explanation)]
    return Section("Structure", Hint(hint), Gallery(charts))
