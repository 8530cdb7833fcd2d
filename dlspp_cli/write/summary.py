"""Results in words and rounded tables for people: what the terminal and the reports both show."""

from collections.abc import Mapping

import numpy as np

from dlspp_cli.align.aligned import Aligned
from dlspp_cli.data.phases import spans
from dlspp_cli.explain.changes import Change, Explanation
from dlspp_cli.explain.courses import courses_of
from dlspp_cli.explain.stability import LEVEL, Stability
from dlspp_cli.explain.timing import COVERED
from dlspp_cli.pipeline.elbow import Survey
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.pipeline.split import Split
from dlspp_cli.runtime.notes import counted, listing, sized
from dlspp_cli.write.descriptions import Describer, in_a_row
from dlspp_cli.write.plant_time import PlantTime
from dlspp_cli.write.tables import phase_table, segment_table
from dlspp_cli.write.text import ColumnLists, readable

STEPS_DIFFER = (
    "Phases need not match recipe steps: a step says what the plant was told to do, "
    "a phase how the variables move together from batch to batch."
)
_LETTERS = {"phases": "C", "components": "A", "lags": "d", "min_length": "L"}
_MOST_IN_HEADLINE = 6
_FAR_OFF = 0.02  # of the batch's length


def shape_text(aligned: Aligned) -> str:
    cube = aligned.cube
    return sized(cube.batches, cube.variables, cube.samples)


def partition_words(partition: Partition) -> Describer:
    batches = partition.aligned.batches
    return Describer(partition.courses, batches.variables, batches.units)


def segment_words(segments: Segments) -> Describer:
    series, fitted = segments.series, segments.approximation
    noise = (series.load(0).values - fitted).std(axis=0)
    # A small step beside a large one is why its segment is there, so only the noise limits what is told.
    return Describer(courses_of(fitted, noise, segments.split.ends, 1e-6), series.variables, series.units)


def partition_headline(partition: Partition) -> str:
    ends, clock = partition.ends, PlantTime.of(partition.timing)
    found = f"{counted(len(ends), 'phase')} in {shape_text(partition.aligned)}"
    if not clock:
        return _with_changes(found, "after sample" + "s" * (len(ends) > 2), list(map(str, ends[:-1])))
    where = "at about" if clock.unit else f"where {clock.label} is about"
    return _with_changes(found, where, clock.changes, clock.unit)


def segments_headline(segments: Segments) -> str:
    ends, series = segments.split.ends, segments.series
    size = f"{counted(series.lengths[0], 'sample')} × {counted(len(series.variables), 'column')}"
    found = f"{counted(len(ends), 'segment')} in {size}"
    if starts := segment_table(segments).get("start_time"):
        return _with_changes(found, "at", list(map(str, starts[1:])))
    return _with_changes(found, "after sample" + "s" * (len(ends) > 2), list(map(str, ends[:-1])))


def _with_changes(found: str, where: str, places: list[str], unit: str = "") -> str:
    if not 0 < len(places) <= _MOST_IN_HEADLINE:
        return f"{found}."
    return f"{found}, with {'changes' if places[1:] else 'a change'} {where} {f'{in_a_row(places)} {unit}'.rstrip()}."


def cost_line(found: Split, name: str, model: str = "") -> str:
    settings = found.settings
    method = settings.method + ", refined" * settings.refine
    length = f", L = {settings.min_length}" * (settings.min_length != 1)
    return f"{name} = {readable(found.cost)} ({method}, cost {settings.cost}{model}{length})."


def partition_cost(partition: Partition) -> str:
    model = "" if partition.lags is None else f", A = {partition.components}, d = {partition.lags}"
    return cost_line(partition.split, "G", model)


def reason_lines(reasons: Mapping[str, str], **chosen: object) -> list[str]:
    """'C = 4: why', for each setting that was chosen from the data."""
    return [f"{_LETTERS[name]} = {chosen[name]}: {reason}." for name, reason in reasons.items()]


def partition_reasons(partition: Partition) -> list[str]:
    return reason_lines(partition.reasons, **vars(partition.settings))


def survey_reasons(survey: Survey) -> list[str]:
    suggested = survey.suggested
    return reason_lines(survey.reasons, phases=suggested.phases, components=suggested.components, lags=survey.lags)


def phase_summary(partition: Partition) -> ColumnLists:
    table, clock = phase_table(partition.split), PlantTime.of(partition.timing)
    summary: ColumnLists = {"phase": table["phase"], "samples": _sample_ranges(table)}
    if clock:
        summary |= {clock.titled("from"): clock.spreads(clock.times.start)}
        summary |= {clock.titled("lasts"): clock.spreads(clock.times.duration)}
    return summary | {"what happens": _clauses(partition_words(partition))}


def segment_summary(segments: Segments) -> ColumnLists:
    table = segment_table(segments)
    times: ColumnLists = {}
    if "duration" in table:
        times = {
            "from": table["start_time"],
            "lasts": list(map(segments.series.roles.interval_text, table["duration"])),
        }
    described = {"cost": table["cost"], "what happens": _clauses(segment_words(segments))}
    return {"segment": table["phase"], "samples": _sample_ranges(table), **times, **described}


def _sample_ranges(table: ColumnLists) -> list[str]:
    return [f"{start}–{end}" for start, end in zip(table["start"], table["end"], strict=True)]


def _clauses(words: Describer) -> list[tuple[str, ...]]:
    return [tuple(description.split("; ")) for description in words.phases()]


def time_remarks(partition: Partition) -> list[str]:
    """How to read the phase summary."""
    clock, usual, remarks = PlantTime.of(partition.timing), partition.timing.usual_ends, []
    if clock and clock.varies:
        remarks.append(f"Times are medians over the batches; {COVERED:.0%} of them lie within the brackets.")
    if np.abs(np.subtract(usual, partition.ends)).max() > max(_FAR_OFF * usual[-1], 1):
        remarks.append(
            f"On their own rows the batches usually change after sample {listing(usual[:-1], 12)}. "
            "The times, the descriptions and batch_phases.csv follow those."
        )
    return remarks


def model_summary(partition: Partition) -> ColumnLists:
    """Each phase as the cost sees it."""
    table, explanation = phase_table(partition.split), partition.explanation
    if explanation.structures:
        table["explained"] = [f"{structure.explained:.0%}" for structure in explanation.structures]
        table["leading variables"] = [", ".join(names) for names in explanation.leading]
    return table


def change_summary(partition: Partition, stability: Stability | None = None) -> ColumnLists:
    """Each boundary in words."""
    table: ColumnLists = {"boundary": list(partition.ends[:-1])}
    if clock := PlantTime.of(partition.timing):
        table[clock.titled("at")] = clock.spreads(clock.times.start)[1:]
    if stability:
        table[f"{LEVEL:.0%} interval"] = [f"{low}–{high}" for low, high in stability.intervals]
        table["found in"] = [f"{share:.0%}" for share in stability.shares]
    return table | {"what changes": partition_words(partition).boundaries(partition.explanation.changes)}


def segment_changes(segments: Segments) -> ColumnLists:
    sentences = segment_words(segments).boundaries(segments.explanation.changes)
    return boundary_summary(segments.split, segments.explanation) | {"what changes": sentences}


def boundary_summary(found: Split, explanation: Explanation, most: int = 3) -> ColumnLists:
    """Each boundary in figures. `most` limits how many correlations are named."""
    changes = explanation.changes
    table: ColumnLists = {
        "boundary": [change.end for change in changes],
        "strength": [change.strength for change in changes],
    }
    if found.count and found.count.ends == found.ends and len(found.count.kept) == len(changes):
        table["evidence"] = [round(cut.evidence, 2) for cut in found.count.kept]
    if explanation.structures and len(explanation.variables) > 1:
        table["correlations"] = [_change_lines(change, most) for change in changes]
    return table


def _change_lines(change: Change, most: int) -> tuple[str, ...]:
    parts = [
        f"{verb}: {listing(names, 4)}"
        for verb, names in (("enters", change.entering), ("leaves", change.leaving))
        if names
    ]
    parts += [f"r({a}, {b}) {before:+z.2f} → {after:+z.2f}" for a, b, before, after in change.correlations[:most]]
    return tuple(parts) or ("no single variable or pair stands out",)


def step_summary(partition: Partition) -> ColumnLists | None:
    """Each recipe step with the phases that overlap it."""
    aligned, phases = partition.aligned, spans(partition.ends)
    if not aligned.step_ends:
        return None
    steps = spans(aligned.step_ends)
    return {
        "recipe step": list(aligned.recipe),
        "start": [start + 1 for start, _ in steps],
        "end": list(aligned.step_ends),
        "phases in it (samples)": [
            ", ".join(
                f"{phase} ({shared})"
                for phase, (first, after) in enumerate(phases, 1)
                if (shared := min(end, after) - max(start, first)) > 0
            )
            for start, end in steps
        ],
    }
