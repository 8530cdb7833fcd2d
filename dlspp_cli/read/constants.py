"""Columns of the data that keep one value through each batch, and so say something of the batch as a whole."""

from dataclasses import replace

import numpy as np

from dlspp_cli.data.batches import Batches
from dlspp_cli.data.facts import Fact


def constant_columns(batches: Batches) -> dict[str, Fact]:
    """The variables among them, and the columns of labels."""
    facts = _constants(batches) | (_constants(batches.others) if batches.others else {})
    for name in facts.keys() & batches.levels.keys():
        texts = {batch: batches.levels[name][int(code)] for batch, code in facts[name].values.items()}
        facts[name] = replace(facts[name], values=texts, numeric=False)
    return facts


def _constants(batches: Batches) -> dict[str, Fact]:
    columns, firsts = np.arange(len(batches.variables)), []
    for batch in batches:
        low, high = np.fmin.reduce(batch.values), np.fmax.reduce(batch.values)
        firsts.append(low)
        if not len(columns := columns[~(low < high)[columns]]):
            return {}
    return {
        batches.variables[column]: Fact(
            batches.variables[column],
            batches.units[column],
            {
                name: float(own[column])
                for name, own in zip(batches.names, firsts, strict=True)
                if not np.isnan(own[column])
            },
        )
        for column in columns
    }
