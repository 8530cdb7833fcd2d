"""The parts that several results' JSON records share."""

from collections.abc import Iterable
from dataclasses import asdict

from dlspp_cli.data.batches import Batches
from dlspp_cli.explain.changes import Explanation
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.split import Split
from dlspp_cli.runtime.notes import Note
from dlspp_cli.write.descriptions import Describer
from dlspp_cli.write.text import Columns, Record, as_records

#: Of boundaries.json. It goes up only when a field changes its meaning.
FORMAT_VERSION = 1


def data_record(batches: Batches, samples: int) -> Record:
    return {
        "format_version": FORMAT_VERSION,
        "shape": {"batches": len(batches), "variables": len(batches.variables), "samples": samples},
        "variables": batches.variables,
        "units": batches.units,
    }


def history_record(history: History) -> Record:
    aligned = history.normal
    steps = [{"step": name, "end": end} for name, end in zip(aligned.recipe, aligned.step_ends, strict=True)]
    return data_record(aligned.batches, aligned.cube.samples) | {
        "alignment": aligned.method,
        "steps": steps,
        "set_aside": history.set_aside,
    }


def split_record(split: Split, table: Columns, explanation: Explanation, words: Describer) -> Record:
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
        "phases": as_records({**table, "description": words.phases()}),
        "changes": [
            vars(change) | {"correlations": [pair._asdict() for pair in change.correlations], "description": sentence}
            for change, sentence in zip(explanation.changes, words.boundaries(explanation.changes), strict=True)
        ],
        **elbow_record(split),
    }


def elbow_record(split: Split) -> Record:
    if not (count := split.count):
        return {}
    cuts = sorted([*count.kept, *count.dropped])
    evidence = [{"end": cut.place, "evidence": cut.evidence, "kept": cut.holds} for cut in cuts]
    return {"clear_elbow": count.clear, "runners_up": count.runners_up, "evidence": evidence}


def closing(reasons: dict[str, str], notes: Iterable[Note], command: str) -> Record:
    return {"reasons": reasons, "notes": [asdict(note) for note in notes], "command": command}
