"""Results as JSON records."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from dlspp_cli.batches import Batches
from dlspp_cli.explain.changes import Explanation
from dlspp_cli.explain.stability import LEVEL, Stability
from dlspp_cli.notes import Note
from dlspp_cli.pipeline.elbow import Survey, Trial
from dlspp_cli.pipeline.partition import Partition
from dlspp_cli.pipeline.segment import Segments
from dlspp_cli.pipeline.split import Split
from dlspp_cli.prepare.align.aligned import Aligned
from dlspp_cli.write.tables import Table, drops, phase_table, segment_table
from dlspp_cli.write.text import as_records

Record = dict[str, Any]

#: Of boundaries.json. It goes up only when a field changes its meaning.
FORMAT_VERSION = 1


def partition_record(partition: Partition, stability: Stability | None, command: str) -> Record:
    explanation, table = partition.explanation, phase_table(partition.split, stability)
    if explanation.structures:
        table["explained_variance"] = [structure.explained for structure in explanation.structures]
        table["leading_variables"] = explanation.leading
    record = _batches_record(partition.aligned) | _split_record(partition.split, table, explanation)
    record["settings"] |= {"components": partition.components, "lags": partition.lags}
    if stability:
        record["bootstrap"] = {"resamples": len(stability.resamples), "seed": stability.seed, "level": LEVEL}
    return record | _closing(partition.reasons, partition.notes, command)


def segment_record(segments: Segments, command: str) -> Record:
    found, series = segments.split, segments.series
    record = data_record(series, series.lengths[0]) | _split_record(
        found, segment_table(segments), segments.explanation
    )
    record["settings"]["score"] = found.settings.score
    return record | _closing(found.reasons, segments.notes, command)


def survey_record(survey: Survey, command: str) -> Record:
    suggested, lags = survey.suggested, survey.lag_choice
    return {
        **_batches_record(survey.aligned),
        "curves": [_trial_record(trial) for trial in survey.trials],
        "suggested": {"phases": suggested.phases, "components": suggested.components, "lags": survey.lags},
        "lag_evidence": {
            "components_above_chance": survey.above_chance,
            "new_correlations": lags.correlations if lags else [],
            "needed": lags.needed if lags else [],
        },
        **_closing(survey.reasons, survey.notes, command),
    }


def data_record(batches: Batches, samples: int) -> Record:
    return {
        "format_version": FORMAT_VERSION,
        "shape": {"batches": len(batches), "variables": len(batches.variables), "samples": samples},
        "variables": batches.variables,
        "units": batches.units,
    }


def _batches_record(aligned: Aligned) -> Record:
    steps = [{"step": name, "end": end} for name, end in zip(aligned.recipe, aligned.step_ends, strict=True)]
    return data_record(aligned.batches, aligned.cube.samples) | {"alignment": aligned.method, "steps": steps}


def _split_record(split: Split, table: Table, explanation: Explanation) -> Record:
    settings = split.settings
    return {
        "settings": {
            "phases": split.phases,
            "components": None,
            "lags": None,
            **{name: getattr(settings, name) for name in ("min_length", "method", "cost", "refine", "threshold")},
        },
        "boundaries": split.ends,
        "cost": split.cost,
        "phases": as_records(table),
        "changes": [
            vars(change) | {"correlations": [pair._asdict() for pair in change.correlations]}
            for change in explanation.changes
        ],
        **_elbow_record(split),
    }


def _elbow_record(split: Split) -> Record:
    return {"clear_elbow": split.count.clear, "runners_up": split.count.runners_up} if split.count else {}


def _trial_record(trial: Trial) -> Record:
    return {
        "method": trial.curve.method,
        "components": trial.components,
        "costs": trial.curve.costs,
        "drops": drops(trial.curve.costs),
        "held_out_costs": trial.held_out,
        "elbow": trial.phases,
        "boundaries": trial.split.ends,
        **_elbow_record(trial.split),
    }


def _closing(reasons: dict[str, str], notes: Iterable[Note], command: str) -> Record:
    return {"reasons": reasons, "notes": [asdict(note) for note in notes], "command": command}
