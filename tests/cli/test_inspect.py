"""`dlspp inspect` names each problem, with the option that deals with it."""

import csv
import io

import numpy as np
import pandas as pd

from tests.support import result, run


def clean():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"batch": np.repeat([f"B{n}" for n in range(12)], 30), "time": np.tile(np.arange(30) / 2, 12)})
    return frame.assign(**{name: random.normal(size=360).round(3) for name in "abc"})


def troubled():
    frame = clean().assign(spare=4.0, mode=lambda f: np.where(f.time < 7, 1, 2), who="Ann")
    frame.loc[frame.batch == "B3", ["a", "b", "c"]] += 5
    frame.loc[frame.batch == "B4", "b"] = 0.5
    frame.loc[(frame.batch == "B5") & (frame.time > 10), "mode"] = 3
    frame.loc[7, "c"] = -9999
    frame.loc[40, "a"] = np.nan
    return frame.iloc[[1, 0, *range(2, 335)]].to_csv(index=False)


def test_clean_data_has_no_problems():
    seen = result("inspect", "-", stdin=clean().to_csv(index=False))
    assert (seen["shape"], seen["problems"]) == ({"batches": 12, "variables": 3, "samples": 30}, [])
    assert [column["role"] for column in seen["columns"]] == ["batch", "time", "variable", "variable", "variable"]
    assert (seen["layout"], seen["sampling"]) == ("long table", {"interval": 0.5, "even": True})


def test_each_problem_comes_with_its_option():
    problems = {
        one["kind"]: f"{one['message']} {one['remedy']}" for one in result("inspect", "-", stdin=troubled())["problems"]
    }
    for kind, place, option in [
        ("gaps", "a lacks 1 value", "--ignore"),
        ("frozen", "spare", "--ignore spare"),
        ("stuck", "b is frozen in B4", "--exclude-batches B4"),
        ("unordered", "B0", "--time"),
        ("cut-short", "B11", "--exclude-batches"),
        ("code", "c holds -9999", "--missing=-9999"),
        ("step-counter", "mode", "--step mode"),
    ]:
        assert place in problems[kind]
        assert option in problems[kind]
    seen = result("inspect", "-", "--missing=-9999", "--ignore", "mode", stdin=troubled())
    assert [one["remedy"].split()[-1] for one in seen["problems"] if one["kind"] == "outlying"] == ["B3."]


def test_the_table_and_the_csv_tell_the_same():
    table = run("inspect", "-", "--format", "table", stdin=troubled()).out
    rows = list(csv.DictReader(io.StringIO(run("inspect", "-", stdin=troubled()).out)))
    assert {row["section"] for row in rows} == {"data", "column", "problem"}
    assert all(row["finding"] in table for row in rows)


def test_a_totalizer_that_is_never_reset_is_named():
    frame = clean().assign(total=lambda f: f.a.abs().cumsum(), fed=lambda f: f.a.abs().groupby(f.batch).cumsum())
    problems = result("inspect", "-", stdin=frame.to_csv(index=False))["problems"]
    assert [one["message"].split()[0] for one in problems if one["kind"] == "totalizer"] == ["total"]
