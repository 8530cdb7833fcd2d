"""A monitor, its history and the outcomes in; a monitor that also forecasts them out."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np

from dlspp_cli.data.facts import Fact
from dlspp_cli.monitor.model import Model
from dlspp_cli.pipeline.history import History
from dlspp_cli.pipeline.lessons import Lessons, gather_lessons, learn_design
from dlspp_cli.pipeline.outcomes import Outcomes
from dlspp_cli.quality.blend import learn_predictor
from dlspp_cli.quality.folds import forward_test
from dlspp_cli.quality.forecasts import Forecaster, Target
from dlspp_cli.quality.validation import Tested
from dlspp_cli.runtime.parallel import ahead
from dlspp_cli.runtime.progress import advance


def with_forecasts(model: Model, history: History, outcomes: Outcomes) -> Model:
    """The monitor knows only the normal batches, and the predictors learn from all."""
    assert model.baseline.timing is not None
    design = learn_design(history, outcomes, tuple(model.baseline.ends.tolist()), model.baseline.timing.finish)
    [lessons] = gather_lessons(history, outcomes, design)
    facts, targets, records = lessons.outcomes.targets, [], []
    for target, record in ahead(lambda fact: _learn(lessons, fact), facts):
        targets.append(target)
        records.append(record)
        advance("Learning the outcomes", len(targets) / len(facts))
    conditions = [condition.name for condition in lessons.design.conditions]
    notes = [*model.record["notes"], *map(asdict, lessons.outcomes.notes)]
    return replace(
        model,
        forecaster=Forecaster(lessons.design, tuple(targets)),
        parameters=model.parameters | {"targets": [fact.name for fact in facts], "conditions": conditions or None},
        record=model.record | {"targets": records, "conditions": conditions, "notes": notes},
    )


def _learn(lessons: Lessons, fact: Fact) -> tuple[Target, dict[str, Any]]:
    phases = len(lessons.design.ends)
    stages = [(phase + 1, False) for phase in range(phases)]
    if not np.array_equal(lessons.complete, lessons.when_due, equal_nan=True):
        stages.append((phases, True))
    learned, whole = [learn_predictor(lessons.of(fact, *stage)) for stage in stages], lessons.of(fact)
    values = whole.outcomes
    predictors = [predictor for predictor, _ in learned]
    tests = [Tested(values, held_out, np.full(len(values), one.margin)) for one, held_out in learned]
    record = {
        "target": fact.name,
        "batches": len(values),
        "skill": tests[-1].shows_skill(len(lessons.outcomes.targets)),
        "r2_forward": forward_test(whole).r2,
        "by_phase": [
            {"phase": phase + 1, "r2": tests[phase].r2, "margin": predictors[phase].margin} for phase in range(phases)
        ],
    }
    return Target(
        fact.name, fact.unit, bool(values.min() >= 0), tuple(predictors[:phases]), *predictors[phases:]
    ), record
