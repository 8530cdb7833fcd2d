"""What decides the outcomes, in words, tables and records."""

from collections.abc import Iterator

import numpy as np

from dlspp_cli.data.phases import spans
from dlspp_cli.pipeline.quality import Explained, Quality
from dlspp_cli.quality.design import Feature
from dlspp_cli.quality.drivers import Driver
from dlspp_cli.quality.predictor import COVERED
from dlspp_cli.quality.validation import falls_off
from dlspp_cli.runtime.notes import counted, listing
from dlspp_cli.write.plant_time import PlantTime
from dlspp_cli.write.text import (
    Columns,
    Record,
    SpanText,
    amount,
    as_columns,
    duration_unit,
    name_and_unit,
    sample_span,
)

#: An outcome is decided by the first phase after which this share of the best R² is reached.
_DECIDED = 0.9
_CHANGES = {
    "condition": "{name} higher by {step}",
    "level": "{name} higher by {step} in {where}",
    "trend": "{name} rising by {step} more over {where}",
    "spread": "{name} varying by {step} more in {where}",
    "duration": "{where} longer by {step}",
    "category": "{name} {category}",
}
_EITHER_WAY = {
    "condition": "{name} {step} further from its usual value, either way,",
    "level": "{name} {step} further from its usual level in {where}, either way,",
    "duration": "{where} {step} further from its usual length, either way,",
}
_DRIVER_COLUMNS = (
    "phase",
    "variable",
    "kind",
    "with",
    "importance",
    "direction",
    "step",
    "effect",
    "start",
    "end",
    "text",
)


def verdict(explained: Explained) -> str:
    """Whether it can be predicted."""
    (name, unit), tested = name_and_unit(explained.target.name, explained.target.unit), explained.tested
    batches = counted(len(explained.names), "batch")
    if not explained.skill:
        how = (
            "no better than its mean" if tested.r2 <= 0 else "no better than its mean, or only by as much as luck could"
        )
        return f"{name} cannot be predicted: over {batches}, the model does {how} (R² {tested.r2:z.2f})."
    return (
        f"{name} can be predicted: over {batches}, each held out, R² is {tested.r2:.2f} and the RMSE "
        f"{amount(tested.rmse, unit, 3)}. Forward in time, R² is {explained.forward.r2:z.2f}."
    )


def findings(explained: Explained) -> Iterator[str]:
    """When it is decided, and what stands against trusting that."""
    if not explained.skill:
        return
    phase = decided(explained)
    when = f"by the end of phase {phase}" if phase else "by the conditions, before the batch starts"
    if len(explained.by_phase) > 1:
        yield f"What can be predicted is mostly decided {when} (R² {explained.by_phase[phase].r2:.2f})."
    yield from cautions(explained)
    if not explained.drivers:
        yield "No single driver beats chance: many features each add a little."


def cautions(explained: Explained) -> Iterator[str]:
    """What stands against trusting a skill."""
    if explained.rests_on:
        yield (
            f"The result rests on {counted(len(explained.rests_on), 'batch')} ({listing(explained.rests_on)}): "
            f"among the others, R² is {explained.r2_without:z.2f}."
        )
    if explained.skill and falls_off(explained.forward.r2, explained.tested.r2):
        yield "Later batches are predicted much worse from earlier ones: the drivers may only share a drift with it."
    elif explained.skill and not falls_off(neighbours := explained.tested.r2_of_neighbours, explained.tested.r2):
        yield (
            f"The batches just before and after each one give an R² of {neighbours:.2f} by themselves: it moves in "
            "campaigns or drifts, and the drivers may only share that with it."
        )


def decided(explained: Explained) -> int:
    best = max(tested.r2 for tested in explained.by_phase.values())
    return next(phase for phase, tested in explained.by_phase.items() if tested.r2 >= min(_DECIDED * best, best))


def column_of(quality: Quality, feature: Feature) -> tuple[str, str]:
    """A feature's variable or condition as the input names it, and any unit that is stated beside that."""
    if feature.column is None:
        return "duration", ""
    if feature.phase == 0:
        condition = quality.lessons.design.conditions[feature.column]
        return condition.name, condition.unit
    batches = quality.history.normal.batches
    return batches.variables[feature.column], batches.units[feature.column]


def driver_text(quality: Quality, explained: Explained, driver: Driver, span_text: SpanText = sample_span) -> str:
    feature, step, effect = driver.feature, driver.step, driver.effect
    name, unit = name_and_unit(*column_of(quality, feature))
    if feature.kind == "duration":
        size, unit = duration_unit(quality.history.normal.batches.roles, step)
        step = float(f"{step / size:.1g}")
        effect *= step * size / driver.step
    where = f"phase {feature.phase}" + (f" ({span_text(*feature.part)})" if feature.part else "")
    change = (_EITHER_WAY if driver.either_way else _CHANGES)[feature.kind]
    change = change.format(name=name, step=amount(step, unit, 1), where=where, category=feature.category)
    target, target_unit = name_and_unit(explained.target.name, explained.target.unit)
    others = listing((name_and_unit(*column_of(quality, other))[0] for other in driver.together), 4)
    return (
        f"{change} goes with {amount(abs(effect), target_unit, 2)} {'more' if effect > 0 else 'less'} {target}"
        + ", but only where the other drivers are the same" * driver.hidden
        + f" (it moves together with {others})" * bool(others)
    )


def driver_records(quality: Quality, explained: Explained) -> list[Record]:
    return [
        {
            "phase": driver.feature.phase,
            "variable": column_of(quality, driver.feature)[0],
            "with": [column_of(quality, other)[0] for other in driver.together],
            "importance": driver.importance,
            "direction": 1 if driver.effect > 0 else -1,
            "kind": driver.feature.kind + " distance" * driver.either_way,
            "start": part[0] + 1 if part else None,
            "end": part[1] if part else None,
            "category": driver.feature.category,
            "step": driver.step,
            "effect": driver.effect,
            "text": driver_text(quality, explained, driver),
        }
        for driver in explained.drivers
        for part in [part_of(quality, driver.feature)]
    ]


def part_of(quality: Quality, feature: Feature) -> tuple[int, int] | None:
    """The 0-based samples [start, end) that a feature is of. A condition has none."""
    return feature.part or (spans(quality.ends)[feature.phase - 1] if feature.phase else None)


def phase_records(explained: Explained) -> list[Record]:
    return [
        {"phase": phase, "r2": tested.r2, "rmse": tested.rmse, "coverage": tested.coverage}
        for phase, tested in explained.by_phase.items()
    ]


def target_record(explained: Explained) -> Record:
    tested = explained.tested
    return {
        "target": explained.target.name,
        "batches": len(explained.names),
        "skill": explained.skill,
        "r2": tested.r2,
        "rmse": tested.rmse,
        "r2_forward": explained.forward.r2,
        "rmse_forward": explained.forward.rmse,
        "coverage": tested.coverage,
        "decided_by_phase": decided(explained) if explained.skill else None,
        "rests_on": explained.rests_on,
        "r2_without": explained.r2_without,
    }


def target_table(quality: Quality) -> Columns:
    targets = [
        target_record(explained) | {"skill": int(explained.skill), "rests_on": "; ".join(explained.rests_on)}
        for explained in quality.targets
    ]
    return as_columns(targets)


def quality_tables(quality: Quality) -> dict[str, Columns]:
    phases, drivers = [], []
    for explained in quality.targets:
        own = {"target": explained.target.name}
        phases += [own | record for record in phase_records(explained)]
        drivers += [own | one | {"with": "; ".join(one["with"])} for one in driver_records(quality, explained)]
    return {
        "quality.csv": target_table(quality),
        "by_phase.csv": as_columns(phases),
        "drivers.csv": as_columns(drivers, ("target", *_DRIVER_COLUMNS)),
        "predictions.csv": _predictions(quality),
    }


def _predictions(quality: Quality) -> Columns:
    """Each batch's, after each phase, by a model that never saw it."""
    parts = [
        {
            "batch": explained.names,
            "target": [explained.target.name] * len(explained.names),
            "phase": [phase] * len(explained.names),
            "observed": tested.observed.tolist(),
            "predicted": tested.predicted.tolist(),
            "low": (tested.predicted - tested.margins).tolist(),
            "high": (tested.predicted + tested.margins).tolist(),
            "abnormal": np.isin(explained.names, quality.history.set_aside).astype(int).tolist(),
        }
        for explained in quality.targets
        for phase, tested in explained.by_phase.items()
    ]
    return {name: [cell for part in parts for cell in part[name]] for name in parts[0]}


def phase_line(quality: Quality) -> str:
    if len(quality.ends) == 1:
        return "The batches have one phase. To see when an outcome is decided, cut them with -C or --cost mean."
    return f"The phases end at samples {listing(quality.ends, 20)}."


def phase_summary(quality: Quality, explained: Explained) -> Columns:
    tests, time = explained.by_phase, PlantTime.of(quality.timing)
    until = {time.titled("until"): [time.number([0, *time.times.end.median][phase]) for phase in tests]} if time else {}
    return {
        "known": [f"phase {phase}" if phase else "conditions" for phase in tests],
        **until,
        "R²": [f"{tested.r2:z.2f}" for tested in tests.values()],
        "RMSE": [float(f"{tested.rmse:.3g}") for tested in tests.values()],
        f"in the {COVERED:.0%} interval": [f"{tested.coverage:.0%}" for tested in tests.values()],
    }


def driver_summary(quality: Quality, explained: Explained, span_text: SpanText = sample_span) -> Columns:
    return {
        "explains": [f"{driver.importance:.0%}" for driver in explained.drivers],
        "driver": [driver_text(quality, explained, driver, span_text) for driver in explained.drivers],
    }
