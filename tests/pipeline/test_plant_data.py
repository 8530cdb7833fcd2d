"""Real plant data is read with no more options than its format needs."""

import pytest

from tests.support import reference, result

COATING = "film_coating/Batch Film Coating.xlsx"


@pytest.mark.parametrize(
    ("name", "options", "shape", "alignment", "said"),
    [
        ("nylon/nylon.csv", (), (57, 9), "step", "Tag01 is the step"),
        ("dryer/dryer.csv", (), (71, 10), "dtw", "ClockTime is the time"),
        (COATING, (), (17, 7), "step", "PHASE is the step"),
        ("etch/normal.csv", (), (107, 19), "step", "median duration): batch l3125."),
        ("fmc/FMC.mat", ("--key", "X", "--batch-length", 325), (59, 10), "none", "Filled"),
        ("penicillin/traindata.mat", ("--axes", "btv"), (100, 10), "none", "400 samples"),
    ],
)
def test_partition(name, options, shape, alignment, said):
    found = result("partition", reference(name), "-C", 4, "-A", 2, "-d", 1, *options)
    assert (found["shape"]["batches"] + len(found["set_aside"]), found["shape"]["variables"]) == shape
    assert (len(found["boundaries"]), found["alignment"]) == (4, alignment)
    assert any(said in note["message"] for note in found["notes"])


def test_the_mean_cost_finds_the_coating_recipe():
    found = result("partition", reference(COATING), "--cost", "mean", "--method", "exact", "-C", 5)
    assert found["boundaries"] == pytest.approx([22, 52, 238, 309, 357], abs=2)


def test_inspect_names_the_deviating_coating_batches():
    problems = " ".join(problem["message"] for problem in result("inspect", reference(COATING))["problems"])
    assert "B1805 (SPRAY_RATE)" in problems
    assert "B1905 is an outlier" in problems


def test_a_historian_export_is_segmented():
    found = result("segment", reference("historian/real_process_data.csv"), "-C", 4)
    assert (len(found["boundaries"]), found["boundaries"][-1]) == (4, 3169)
    assert any("'Bad' 326" in note["message"] for note in found["notes"])
