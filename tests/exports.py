"""Writing batches, each of samples × variables, as plant systems export them."""

import numpy as np


def long_rows(batches, names=None, variables=None):
    """A header and a row for each sample, as lists of cells."""
    names = names or [f"B{number}" for number in range(1, len(batches) + 1)]
    variables = variables or [f"v{number}" for number in range(1, batches[0].shape[1] + 1)]
    rows = [["batch", "time", *variables]]
    for name, values in zip(names, batches, strict=True):
        for time, row in enumerate(values.tolist()):
            rows.append([name, str(time), *("" if np.isnan(value) else repr(value) for value in row)])
    return rows


def text_of(rows, separator=","):
    return "".join(separator.join(row) + "\n" for row in rows)


def long_csv(batches, **naming):
    return text_of(long_rows(batches, **naming))
