"""Columns of the data that keep one value through each batch, and so say something of the batch as a whole."""

from dataclasses import replace
from math import isnan

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.data.facts import Fact

#: In this share of the batches a value may have been corrected on the way. They are taken to have none.
_CHANGING = 0.1


def constant_columns(batches: Batches) -> dict[str, Fact]:
    """The variables among them, and the columns of labels."""
    facts = _constants(batches) | (_constants(batches.others) if batches.others else {})
    for name in facts.keys() & batches.levels.keys():
        labels = batches.levels[name]
        codes = facts[name].values if len(labels) != 1 else dict.fromkeys(batches.names, 0.0)
        texts = {batch: labels[int(code)] for batch, code in codes.items()}
        facts[name] = replace(facts[name], values=texts, numeric=False)
    return facts


def _constants(batches: Batches) -> dict[str, Fact]:
    changes, levels = np.zeros(len(batches.variables)), []
    for batch in batches:
        low, high = np.fmin.reduce(batch.values), np.fmax.reduce(batch.values)
        levels.append(np.where(low < high, np.nan, low))
        changes += low < high
        if changes.min() > _CHANGING * len(batches):
            return {}
    return {
        name: Fact(
            name, unit, {batch: value for batch, value in zip(batches.names, own, strict=True) if not isnan(value)}
        )
        for name, unit, own, count in zip(
            batches.variables, batches.units, np.transpose(levels).tolist(), changes, strict=True
        )
        if count <= _CHANGING * len(batches)
    }
