"""Reading outcomes and conditions, and matching them to the batches."""

import numpy as np
import pandas as pd
import pytest

from tests.support import SAMPLES, refusal, result, run

FRAME = pd.read_csv(SAMPLES / "fermenter.csv").query("batch <= 'F018'").iloc[::4]
TITRES = pd.read_csv(SAMPLES / "outcomes.csv").iloc[:18].set_axis(["batch", "titre"], axis=1)


@pytest.fixture
def files(tmp_path):
    def write(outcomes, data=FRAME, name="lab.csv"):
        data.to_csv(tmp_path / "data.csv", index=False)
        if name.endswith("xlsx"):
            with pd.ExcelWriter(tmp_path / name) as book:
                data.to_excel(book, sheet_name="trends", index=False)
                outcomes.to_excel(book, sheet_name="lab", index=False)
        elif outcomes is not None:
            text = outcomes if isinstance(outcomes, str) else outcomes.to_csv(index=False)
            (tmp_path / name).write_text(text, encoding="utf-8")
        return "quality", tmp_path / "data.csv", "-C", 1, *["--outcomes", tmp_path / name] * (outcomes is not None)

    return write


def observed(command, folder):
    done = run(*command, "-o", folder / "out")
    assert done.code == 0, done.err
    table = pd.read_csv(folder / "out" / "predictions.csv", dtype={"batch": str}).query("phase == 1")
    return table.set_index("batch").observed.to_dict(), done.err


@pytest.mark.parametrize(
    ("outcomes", "name"),
    [
        (TITRES[::-1], "lab.csv"),
        (TITRES, "lab.xlsx"),
        (TITRES.assign(batch=TITRES.batch.str.replace("F0", "f")).rename(columns={"batch": "Probe"}), "lab.csv"),
        ("Lab 2, results\n\n" + TITRES.to_csv(sep=";", decimal=",", index=False) + "Mean;30,1\n", "lab.csv"),
        (TITRES.assign(**{"Sample No": range(18), "Date": "2024-03-05", "Analyst": "ab"}).to_csv(), "lab.csv"),
        ("Operator,Ann\nbatch,titre\n,g/L\n" + TITRES.to_csv(index=False, header=False), "lab.csv"),
        (TITRES.to_csv(index=False) + "".join(f"G{number},pending\n" for number in range(30)), "lab.csv"),
    ],
    ids=["order", "second sheet", "case", "export", "other columns", "units", "pending"],
)
def test_a_labs_table_is_read_as_it_is_saved(files, tmp_path, outcomes, name):
    command = files(outcomes, name=name)
    assert observed(command, tmp_path)[0] == dict(TITRES.to_numpy())
    assert pd.read_csv(tmp_path / "out" / "quality.csv").target.tolist() == ["titre"]


def test_a_column_of_sample_numbers_does_not_pass_for_numbered_batches(files, tmp_path):
    data = FRAME.assign(batch=FRAME.batch.str[1:])
    table = pd.DataFrame({"sample": range(1, 19), "Lot": range(18, 0, -1), "titre": TITRES.titre})
    command = *files(table, data), "--targets", "titre"
    assert observed(command, tmp_path)[0]["018"] == TITRES.titre[0]
    assert "both sample and Probe" in refusal(*files(table.rename(columns={"Lot": "Probe"}), data))


def test_batches_without_a_partner_or_a_value_are_named_and_left_out(files, tmp_path):
    table = TITRES.astype(object).replace({"F003": "G77"})
    table.loc[4, "titre"] = "n.d."
    values, said = observed(files(table), tmp_path)
    assert set(TITRES.batch) - set(values) == {"F003", "F005"}
    assert all(part in said for part in ("F003", "G77", "'n.d.'): F005"))


def test_a_result_beyond_a_limit_is_taken_at_it_unless_that_says_little(files, tmp_path):
    table = TITRES.astype(object)
    table.loc[:3, "titre"] = ["<27.5", "≤ 28", ">=33", "<100"]
    values, said = observed(files(table), tmp_path)
    assert [values.get(name) for name in TITRES.batch[:4]] == [27.5, 28, 33, None]
    assert all(part in said for part in ("lies beyond it: F001, F002, F003", "'<100'): F004"))


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (TITRES.replace({"F003": "F004"}), (), "more than once: F004"),
        (TITRES[:14], (), "only 14 batches of the data. Give at least 15: with fewer"),
        (TITRES.assign(batch=TITRES.batch + "x"), (), "batch holds F001x"),
        (TITRES.assign(titre=1.0), (), "the same for all"),
        (TITRES.assign(titre=[-9999, *TITRES.titre[1:]]), (), "--missing=-9999"),
        (TITRES.assign(titre=["1.106", *range(900, 917)]), (), "'1.106' may group thousands"),
        (TITRES.assign(titre=["pass", "fail"] * 9), (), "as 1 or 0"),
        (TITRES, ("--targets", "titer"), "The nearest: titre"),
        (TITRES, ("--targets", "pH"), "changes within a batch"),
        (TITRES, ("--targets", "titre", "--conditions", "titre"), "named in both"),
        (TITRES.assign(grade=["a", "b"] * 9), ("--targets", "grade"), "holds no numbers: a, b"),
        (TITRES.assign(note=TITRES.batch + "!"), ("--conditions", "note"), "no two batches share"),
        (None, (), "--outcomes"),
    ],
)
def test_refusals_name_the_cause(files, table, options, said):
    assert said in refusal(*files(table), *options)


def test_batches_without_names_are_not_matched_to_other_numbers(tmp_path):
    np.save(tmp_path / "data.npy", np.random.default_rng(0).normal(size=(30, 3, 20)))
    pd.DataFrame({"batch": range(8, 38), "y": np.arange(30.0) ** 2}).to_csv(tmp_path / "lab.csv", index=False)
    assert "by chance" in refusal("quality", tmp_path / "data.npy", "--outcomes", tmp_path / "lab.csv")


@pytest.mark.parametrize("slip", [3012, 0.3012, 13.2])
def test_a_slip_of_the_pen_is_pointed_out(files, slip):
    assert f"F001 ({slip})" in run(*files(TITRES.assign(titre=[slip, *TITRES.titre[1:]]))).err


def test_a_skewed_outcome_is_no_slip(files):
    said = run(*files(TITRES.assign(titre=np.exp(TITRES.titre)))).err
    assert ("logarithm" in said, "slip" in said) == (True, False)


def test_constant_columns_of_the_data_are_targets_and_conditions_and_give_nothing_away(files):
    noise = np.random.default_rng(0).normal(size=18).round(3)
    table = TITRES.assign(line=["north", "south", "south"] * 6, assay=noise, copy=2 * noise)
    command = files(None, FRAME.merge(table.assign(titre=table.titre + 30 * (table.line == "south"))))
    found = result(*command, "--targets", "titre,assay", "--conditions", "line")
    assert [target["skill"] for target in found["targets"]] == [True, False]
    assert found["targets"][0]["drivers"][0]["variable"] == "line"
    assert "titre" not in found["variables"]
    assert any("may be results: copy" in note["message"] for note in found["notes"])
    assert [target["target"] for target in result(*command)["targets"]] == ["titre", "assay", "copy"]


def test_the_outcomes_file_is_never_written_over(files, tmp_path):
    assert "quality.csv" in refusal(*files(TITRES, name="quality.csv"), "-o", tmp_path)


def test_a_result_that_was_logged_with_the_batch_gives_nothing_away(files):
    table = TITRES.assign(titre=np.random.default_rng(0).normal(size=18))
    data = FRAME.merge(table).assign(assay=lambda rows: rows.titre + 0.1 * (rows.index == 5))
    data["titre"] *= data.batch != data.batch.shift(-1)
    assert not result(*files(table, data))["targets"][0]["skill"]
