"""`Batches` behave as a sequence."""

import pickle
import shutil

import numpy as np
import pytest

from dlspp_cli import PhasePartitioner, read_batches
from tests.support import SAMPLES


def test_batches_are_found_by_place_name_slice_and_mask():
    batches = read_batches(SAMPLES / "fermenter.csv")
    assert [batches[0].name, batches[-1].name, batches[np.int64(2)].name] == ["F001", "F040", "F003"]
    assert np.array_equal(batches["F007"].values, list(batches)[6].values)
    assert batches[1:6:2].names == batches[[1, 3, 5]].names == batches[["F002", "F004", "F006"]].names
    assert [batch.name for batch in batches[np.arange(40) > 37]] == ["F039", "F040"]
    with pytest.raises(IndexError):
        batches[40]
    with pytest.raises(KeyError):
        batches["F041"]


@pytest.mark.parametrize("name", ["export.csv", "fermenter.npz"])
def test_a_pickle_outlives_its_file(tmp_path, name):
    batches = read_batches(path := shutil.copy(SAMPLES / name, tmp_path))[2:]
    pickled, expected = pickle.dumps(batches), PhasePartitioner(3, 2, 0).fit(batches)
    (tmp_path / name).unlink()
    again = pickle.loads(pickled)
    assert (again.names, again.roles, again.steps, again.notes) == (
        batches.names,
        batches.roles,
        batches.steps,
        batches.notes,
    )
    assert PhasePartitioner(3, 2, 0).fit(again).batch_phases_.equals(expected.batch_phases_), path
