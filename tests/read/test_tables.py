"""What each column is taken for, and what is refused as ambiguous or damaged."""

import re
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from dlspp_cli.data.batches import clock_text
from dlspp_cli.read.load import read_batches, read_series
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.runtime.errors import DlsppError
from tests.support import SAMPLES, refusal, result, run


@pytest.fixture
def read(tmp_path):
    def read_text(table, reader=read_batches, **options):
        (tmp_path / "run 7.csv").write_text(table if isinstance(table, str) else table.to_csv(index=False), "utf-8")
        return reader(tmp_path / "run 7.csv", ReadSettings(**options))

    return read_text


def plant(names=("A", "B", "C", "D"), samples=20):
    random, rows = np.random.default_rng(0), len(names) * samples
    keys = {"batch": np.repeat(names, samples), "time": np.tile(np.arange(samples), len(names))}
    return pd.DataFrame(keys | {"flow": random.normal(5, 1, rows).round(3), "pH": random.normal(7, 1, rows).round(3)})


def stamped(start, form="%Y-%m-%d %H:%M", minutes=5):
    frame = plant()
    days = frame.index // 20
    times = [start + timedelta(days=day, minutes=minutes * k) for day, k in zip(days, frame.time, strict=True)]
    return frame.assign(time=[time.strftime(form) for time in times])


def said(batches):
    return " ".join(note.message for note in batches.notes)


def test_batch_ids_are_text(read):
    names = ("1.1", "1.10", "007", "7", "NA")
    assert read(plant(names)).names == names
    assert read(plant(names), exclude_batches=("1.10", "na")).names == ("1.1", "007", "7")


def test_a_table_without_a_batch_column_is_one_batch_named_after_its_file(read):
    one = read(plant(["A"]).drop(columns="batch").assign(mode=["heat"] * 10 + ["cool"] * 10))
    assert (one.names, one.variables) == (("run 7",), ("flow", "pH"))
    assert read("batch,time,flow\nA,0,1.5\n").lengths == (1,)


@pytest.mark.parametrize("names", [("north", "south", "east"), (11, 12, 13)])
def test_the_batch_is_found_under_any_name_where_the_time_starts_again(read, names):
    assert read(plant(names).rename(columns={"batch": "Kessel"})).names == tuple(map(str, names))


def test_the_batch_is_found_under_any_name_where_the_clock_pauses(read):
    assert read(stamped(datetime(2024, 5, 1)).rename(columns={"batch": "Kessel"})).roles.batch == "Kessel"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_signs_among_numbers_are_not_taken_for_another_script(tmp_path, encoding):
    header, rows = plant().to_csv(index=False).split("\n", 1)
    (tmp_path / "a.csv").write_text(f"{header}\n,s,m³/h,°C\n{rows}", encoding)
    assert read_batches(tmp_path / "a.csv", ReadSettings()).units == ("m³/h", "°C")


def test_a_table_without_names(read):
    batches = read(plant((1, 2, 3)).to_csv(index=False, header=False))
    assert (batches.lengths, batches.variables) == ((20, 20, 20), ("x3", "x4"))


def test_a_totalizer_is_no_time_and_t_is_no_temperature(read):
    frame = plant().assign(total=lambda f: f.groupby("batch").flow.cumsum(), T=lambda f: f.pH + 290)
    assert read(frame.drop(columns="time")).variables == ("flow", "pH", "total", "T")
    assert read(frame.rename(columns={"time": "t"})).roles.time == "t"


def test_a_counter_in_jumbled_rows_is_the_time(read):
    jumbled = read(plant().rename(columns={"time": "aika"}).sample(frac=1, random_state=0))
    np.testing.assert_array_equal(jumbled.load(jumbled.names.index("A")).values[:, 0], plant().flow[:20])


def test_the_step_runs_through_the_same_levels_in_every_batch(read):
    frame = plant().assign(
        valve=lambda f: (f.time // 5) % 2, mode=lambda f: np.where(f.time < 8 + f.index // 20, 30, 10)
    )
    batches = read(frame)
    assert (batches.roles.step, batches.steps, batches.variables) == ("mode", ("30", "10"), ("flow", "pH", "valve"))
    assert batches.load(1).steps.tolist() == [0] * 9 + [1] * 11
    assert read(frame, variables=("MODE ", "flow")).variables == ("mode", "flow")
    assert read(frame.assign(mode=frame["mode"].map({30: "heat", 10: "cool"}))).steps == ("heat", "cool")
    assert read(frame.drop(columns="mode").assign(Phase=frame.pH * 3)).roles.step is None


def test_other_times_flags_and_text_are_not_modelled(read):
    frame = stamped(datetime(2024, 5, 1)).assign(
        elapsed=plant().time, started="2024-05-01", who="Ann", flow_quality=192
    )
    frame.loc[3, "flow_quality"] = 0
    batches = read(frame.assign(pump_status=frame.index % 2))
    assert (batches.roles.time, batches.variables) == ("time", ("flow", "pH", "pump_status"))
    assert np.isnan(batches.load(0).values).sum(axis=0).tolist() == [1, 0, 0]


def test_unknown_names_list_the_near_ones(read):
    for option in ({"variables": ("flwo",)}, {"ignore": ("flwo",)}, {"batch": "flwo"}, {"step": "flwo"}):
        with pytest.raises(DlsppError, match="nearest: flow"):
            read(plant(), **option)


def test_tokens_and_codes_are_gaps_counted_by_column(read):
    batches = read("time;a;b\n0;1,5;-9999\n1;Bad;2,5\n2;Bad;inf\n3;1.234,5;4\n4;7;5\n", missing=("-9999",))
    expected = [[1.5, np.nan], [np.nan, 2.5], [np.nan, np.nan], [1234.5, 4], [7, 5]]
    np.testing.assert_array_equal(batches.load(0).values, expected)
    assert "a lacks 2 values (40.0%): 'Bad' 2." in said(batches)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "2,000", "3"], [1234.5, 2000, 3]),
        (["1\u00a0234,5", "2,000", "−3"], [1234.5, 2, -3]),
        (["(1.5)", "2.5-", "１２"], [-1.5, -2.5, 12]),
        (["12.5 bar", "13 bar", "Bad"], [12.5, 13, np.nan]),
        (["45%", "50.5%", "7%"], [45, 50.5, 7]),
    ],
)
def test_spellings_of_numbers(read, cells, numbers):
    batches = read(pd.DataFrame({"time": range(3), "a": cells}))
    np.testing.assert_array_equal(batches.load(0).values[:, 0], numbers)


def test_a_comma_before_three_digits_is_not_guessed(read):
    text = "time\ta\n0\t1,234\n1\t2,500\n"
    with pytest.raises(DlsppError, match=r"'1,234'.*decimal='comma'"):
        read(text)
    assert [read(text, decimal=mark).load(0).values[0, 0] for mark in ("comma", "point")] == [1.234, 1234]


def test_day_or_month_first_is_not_guessed(read):
    frame = stamped(datetime(2024, 2, 3), "%d/%m/%Y %H:%M")
    with pytest.raises(DlsppError, match=r"03/02/2024.*date_order='dmy'"):
        read(frame)
    for order, first in (("dmy", "2024-02-03 00:00:00"), ("mdy", "2024-03-02 00:00:00")):
        batches = read(frame, date_order=order)
        assert clock_text(batches.roles, batches.load(0).time[0]) == first
    assert read(stamped(datetime(2024, 2, 10), "%d/%m/%Y %H:%M")).roles.date_order == "dmy"


def test_date_and_time_in_two_columns(read):
    frame = stamped(datetime(2024, 5, 1, 23, 30))
    batches = read(frame.assign(Date=frame.time.str[:10], time=frame.time.str[11:]))
    assert clock_text(batches.roles, batches.load(0).time[-1]) == "2024-05-02 01:05:00"


@pytest.mark.parametrize("minutes", [5, 7, 60])
def test_the_hour_that_comes_twice_is_not_guessed(read, minutes):
    night = pd.date_range("2023-10-28 12:00", periods=400, freq=f"{minutes}min", tz="Europe/Berlin")
    frame = pd.DataFrame({"time": night, "flow": np.arange(400.0) % 7})
    assert set(np.diff(read(frame).load(0).time)) == {60 * minutes}
    frame["time"] = night.tz_localize(None)
    with pytest.raises(DlsppError, match="2023-10-29 02:00:00 comes twice"):
        read(frame)
    assert read(frame, ignore=("time",)).lengths == (400,)


def test_a_few_repeated_times_are_averaged_and_many_refused(read):
    frame = plant()
    batches = read(pd.concat([frame, frame[3:4].assign(flow=frame.flow[3] + 1)]))
    assert batches.load(0).values[3, 0] == pytest.approx(frame.flow[3] + 0.5)
    assert "Averaged 1 row" in said(batches)
    with pytest.raises(DlsppError, match="In A, 20 of 40 rows repeat a time"):
        read(plant(("A", "B", "A")))


def test_rows_without_a_batch_or_time_are_reported(read):
    frame = plant().astype({"time": object})
    frame.loc[5, "time"], frame.loc[30, "batch"] = "Bad", None
    batches = read(frame)
    assert (batches.lengths, batches.load(0).time[5]) == ((20, 19, 20, 20), 5)
    assert "1 row with nothing in batch" in said(batches)
    assert "1 row with no time" in said(batches)


def test_a_tall_table_with_units_a_step_tag_and_clocks_of_its_own(read):
    wide = plant().assign(Step=lambda f: np.where(f.time < 9, "heat", "cool"))
    tall = wide.melt(["batch", "time"], var_name="TagName")
    tall["time"] += tall.TagName.map({"flow": 0, "pH": 0.02, "Step": 0.01})
    batches = read(tall.assign(Unit=tall.TagName.map({"flow": "L/h"})))
    assert (batches.steps, batches.units) == (("heat", "cool"), ("L/h", ""))
    np.testing.assert_array_equal(batches.load(0).values, wide[["flow", "pH"]][:20])


def test_files_joined_end_to_end(read):
    first, second = plant(("A", "B")), plant(("C",))
    assert read(first.to_csv(index=False) + second.to_csv(index=False)).lengths == (20, 20, 20)
    with pytest.raises(DlsppError, match="second table"):
        read(first.to_csv(index=False) + second[["batch", "time", "pH", "flow"]].to_csv(index=False))


def test_a_file_that_lacks_a_column_has_a_gap_there(tmp_path):
    plant(["A"]).drop(columns="pH").to_csv(tmp_path / "a.csv", index=False)
    plant(["B"]).rename(columns=str.upper).to_csv(tmp_path / "b.csv", index=False)
    batches = read_batches(tmp_path, ReadSettings())
    assert [np.isnan(batch.values).sum(axis=0).tolist() for batch in batches] == [[0, 20], [0, 0]]


WHOLE = plant().to_csv(index=False, float_format="%.3f")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("batch,time,flow\n", "no rows of numbers"),
        ("Dear all,\nthe export follows tomorrow.\n", "no rows of numbers"),
        *((WHOLE[:-cut], "Line 81 of standard input seems cut off") for cut in (2, 4, 5, 6, 8, 14, 16)),
        (WHOLE.replace("B,3,", "B,3,9,"), "Line 25 of standard input has 5 cells, not 4"),
        (WHOLE.replace("B,3,", 'B,3,"'), "Line 25 of standard input opens a quotation mark"),
        (WHOLE.replace(".", ","), "Line 2 of standard input has 6 cells"),
        (bytes(range(256)) * 9, "standard input"),
    ],
    ids=lambda value: repr(value[-18:]),
)
def test_damaged_text_is_refused_with_its_place(text, message):
    assert message in refusal("inspect", "-", stdin=text)


def test_a_whole_last_line_needs_no_line_break(read):
    assert read(WHOLE[:-1]).lengths == (20,) * 4


def test_doubtful_arrays_are_refused(tmp_path):
    path, cube = tmp_path / "a.npz", np.zeros((4, 30, 3))
    for arrays, message in [
        ({"X": cube}, "--axes btv"),
        ({"train": cube, "test": cube}, "train (4 × 30 × 3), test (4 × 30 × 3). Name one with --key"),
        ({"X": np.array([{}, []], object)}, "pickle"),
        ({"X": cube.astype(complex)}, "real numbers"),
        ({"X": cube, "variables": ["a", "b"]}, "names 2 variables"),
        ({"X": np.zeros((0, 3, 30))}, "0 × 3 × 30"),
    ]:
        np.savez(path, **arrays)
        assert message in refusal("inspect", path)
    np.savez(path, X=cube[0])
    assert "do not divide" in refusal("inspect", path, "--batch-length", 7)
    assert "cannot be opened" in refusal("inspect", tmp_path / "absent.csv")


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n2\n3\n",
        "1.5 2 3",
        "1.5,2,3\n",
        "level\n1,5\n2,0\n3,0\n",
        "Tank 4\n\nlevel\nm\n1.5\n2\n3\n",
        ",0\n0,1.5\n1,2\n2,3\n",
        "day,level\n2024-01-03,3\n2024-01-01,1.5\n2024-01-02,2\n",
        "# made by hand\n10 1.5\n20 2\n30 3\n",
    ],
)
def test_a_series_as_text(read, text):
    assert read(text, read_series).load(0).values.tolist() == [[1.5], [2], [3]]


def test_a_series_keeps_the_place_of_a_missing_first_value(read):
    for text in ("level\nBad\n1\n2\n3\n", 'level\n""\n1\n2\n3\n', "nan\n1\n2\n3\n"):
        np.testing.assert_array_equal(read(text, read_series).load(0).values[:, 0], [np.nan, 1, 2, 3])


def test_a_series_in_memory():
    values = [1.5, np.nan, 3.0]
    dated = pd.Series(values, pd.date_range("2024-01-01", periods=3))
    for data in (values, [1.5, None, 3], np.array([values]), dated, dated.to_frame("level"), {"level": values}):
        np.testing.assert_array_equal(read_series(data, ReadSettings()).load(0).values[:, 0], values)
    with pytest.raises(DlsppError, match="4 batches"):
        read_series(plant(), ReadSettings())


@pytest.mark.parametrize(("name", "unwanted"), [("fermenter.npz", "pyarrow"), ("export.csv", "pandas")])
def test_reading_imports_no_more_than_it_needs(name, unwanted):
    script = (
        "import sys; from dlspp_cli.read.load import read_batches; from dlspp_cli.align.fit import align;"
        "from dlspp_cli.read.settings import *; from dlspp_cli.align.settings import *;"
        "align(read_batches(sys.argv[1], ReadSettings()), AlignSettings());"
        "print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script, SAMPLES / name], capture_output=True, text=True, check=True)
    assert not {unwanted, "scipy"} & set(modules.stdout.split())


@pytest.mark.parametrize("header", ["time,flow,pH\n,{},-\n", "time,flow [{}],pH\n"])
def test_files_must_agree_on_a_unit(tmp_path, header):
    rows = plant(["A"]).drop(columns="batch").to_csv(index=False, header=False)
    for name, unit in (("a", "degC"), ("b", "degC"), ("c", "degF")):
        (tmp_path / f"{name}.csv").write_text(header.format(unit) + rows)
    message = refusal("inspect", tmp_path)
    assert f"flow is in degC in {tmp_path / 'a.csv'}, but in degF in {tmp_path / 'c.csv'}" in message


def test_a_tag_must_keep_its_unit(read):
    tall = plant().melt(["batch", "time"], var_name="tag").assign(unit=lambda f: f.tag.map({"flow": "degC"}))
    tall.loc[30, "unit"] = "°C"
    assert read(tall).units == ("degC", "")
    tall.loc[50, "unit"] = "degF"
    with pytest.raises(DlsppError, match="flow is in degC and in degF"):
        read(tall)


@pytest.mark.parametrize("code", [-9999, -999, 99999, 1e30, float(np.finfo(np.float32).min)])
def test_a_code_for_a_missing_value_enters_no_model(tmp_path, code):
    frame = plant()
    frame.loc[22, "flow"] = code
    frame.to_csv(tmp_path / "long.csv", index=False)
    frame.melt(["batch", "time"], var_name="tag").to_csv(tmp_path / "tall.csv", index=False)
    frame[20:40].to_csv(tmp_path / "one.csv", index=False)
    values = frame[["flow", "pH"]].to_numpy().reshape(4, 20, 2).transpose(0, 2, 1)
    np.savez(tmp_path / "cube.npz", X=values, variables=["flow", "pH"], batches=list("ABCD"))
    for name in ("long.csv", "tall.csv", "cube.npz", "one.csv"):
        command = "segment" if name == "one.csv" else "partition", tmp_path / name
        message = refusal(*command)
        assert f"flow holds {code:g} in 1 row, first in row 3 of B" in message
        assert "1 missing value" in run(*command, re.findall(r"--missing=[^;]*", message)[0]).err
        assert run(*command, "--missing=none").code == 0


def test_readings_that_only_look_like_codes_are_kept(read):
    frame = plant().assign(speed=np.linspace(0, 999, 80), air=np.tile([999.9, 1000.1], 40))
    assert "holds" not in said(read(frame.assign(atoms=frame.time * 1e22)))


def test_a_wild_value_in_a_new_batch_is_scored(tmp_path):
    plant(list("ABCDEFGH")).to_csv(tmp_path / "a.csv", index=False)
    result("fit", tmp_path / "a.csv", "-o", tmp_path / "a.model")
    plant(["Z"]).assign(flow=lambda f: f.flow.mask(f.time > 9, 9999)).to_csv(tmp_path / "b.csv", index=False)
    assert "Alarms in 1 of 1" in run("monitor", tmp_path / "a.model", tmp_path / "b.csv").err


def test_a_table_for_each_variable(tmp_path, read):
    def write(frame):
        for name in ("flow", "pH"):
            frame.pivot(index="time", columns="batch", values=name).to_csv(tmp_path / "in" / f"{name}.csv")
        return read_batches(tmp_path / "in", ReadSettings())

    (tmp_path / "in").mkdir()
    frame = plant(("B1", "B2", "B3"))[:-4].assign(flow=lambda f: f.flow + 100)
    turned, long = write(frame), read(frame)
    assert (turned.names, turned.variables, turned.lengths) == (long.names, long.variables, (20, 20, 16))
    np.testing.assert_array_equal(turned.load(2).values, long.load(2).values)
    with pytest.raises(DlsppError, match=r"\(flow, pH\) seem to be variables.*batch='none'"):
        write(frame.assign(batch=frame.batch.str.replace("B", "X")))
    assert read_batches(tmp_path / "in", ReadSettings(batch="none")).names == ("flow", "pH")


def test_a_guessed_step_is_said_to_be_one_and_none_turns_a_role_off(read):
    frame = plant().assign(setpoint=lambda f: np.where(f.time < 9, 80, 30))
    assert "setpoint is guessed to be the step" in said(read(frame))
    assert read(frame, step="none").variables == ("flow", "pH", "setpoint")
    assert read(frame.rename(columns={"setpoint": "None"}), step="none").roles.step == "None"
    plain = read(frame, batch="none", time="none")
    assert (plain.lengths, plain.roles.time, plain.variables) == ((80,), None, ("flow", "pH", "setpoint"))


@pytest.mark.parametrize("option", ["--step", "--time"])
def test_a_model_without_a_role_watches_files_and_streams_alike(tmp_path, option):
    frame = plant(list("ABCDEFGH")).assign(setpoint=lambda f: np.where(f.time < 9, 80, 30))
    frame.to_csv(tmp_path / "a.csv", index=False)
    result("fit", tmp_path / "a.csv", option, "none", "-o", tmp_path / "a.model")
    new = frame[:20].replace({"setpoint": {30: 45}} if option == "--step" else {}).to_csv(index=False)
    (tmp_path / "b.csv").write_text(new)
    filed, piped = (run("monitor", tmp_path / "a.model", name, stdin=new) for name in (tmp_path / "b.csv", "-"))
    assert (filed.code, piped.code) == (0, 0)
    assert ("Alarms in 1 of 1" in filed.err) == (option == "--step")
    assert filed.out == piped.out


@pytest.mark.parametrize(("mark", "cells"), [("point", ("1,014", "3,93")), ("comma", ("1.014", "3.93"))])
def test_a_value_that_contradicts_the_decimal_option_is_refused(read, mark, cells):
    with pytest.raises(DlsppError, match=f"'{cells[1]}' has a decimal .* against decimal='{mark}'"):
        read("time;a\n0;{}\n1;{}\n".format(*cells), decimal=mark)


def test_the_batch_may_be_a_tag(read, tmp_path):
    wide = plant(("7", "007", "C", "D")).assign(time=range(80))
    marks = wide[::20].melt("time", "batch", "tag").assign(tag="R1.BatchID")
    tall = pd.concat([wide.melt("time", ["flow", "pH"], "tag"), marks])
    batches = read(tall, batch="r1.batchid")
    assert (batches.names, batches.variables) == (("7", "007", "C", "D"), ("flow", "pH"))
    np.testing.assert_array_equal(batches.load(1).values, wide[["flow", "pH"]][20:40])
    result("fit", tmp_path / "run 7.csv", "--batch", "R1.BatchID", "-o", tmp_path / "a.model")
    assert "Read 4 batches" in run("monitor", tmp_path / "a.model", tmp_path / "run 7.csv").err
    with pytest.raises(DlsppError, match=r"no column or tag named 'R2.BatchID'.*nearest: R1.BatchID"):
        read(tall, batch="R2.BatchID")


def test_exports_may_overlap(read):
    frame = plant().assign(pH=lambda f: f.pH.mask(f.index == 33))
    batches = read(pd.concat([frame[:50], frame[25:]]))
    np.testing.assert_array_equal(np.vstack([batch.values for batch in batches]), frame[["flow", "pH"]])
    assert "Left out 25 rows that only repeated an earlier one, in B, C." in said(batches)
    assert "out of order" not in said(batches)


def test_a_clock_that_starts_again_shows_the_batch_length(tmp_path):
    values = plant().drop(columns="batch").to_numpy(copy=True)
    values[35:40] = np.nan
    np.savez(tmp_path / "a.npz", X=values, variables=["time", "flow", "pH"])
    assert "Add --batch-length 20." in refusal("inspect", tmp_path / "a.npz")


def test_batches_of_one_row_are_refused():
    text = plant().assign(time=range(80)).to_csv(index=False)
    assert "80 of the 80 batches have one sample" in refusal("partition", "-", "--batch", "time", stdin=text)


def test_a_clock_that_disagrees_and_columns_of_words_are_named(read):
    frame = stamped(datetime(2024, 5, 1)).assign(valve=lambda f: np.where(f.index % 3, "OPEN", "CLOSED"))
    frame["flow time"], frame["pH time"] = frame.time, stamped(datetime(2024, 5, 1, 0, 10)).time
    text = said(read(frame.assign(pump=frame.index % 7 > 2, started=frame.time[0])))
    assert "other clocks differ: pH time by 10 min." in text
    assert "valve (text)." in text


def test_the_footers_of_a_folder_make_one_note(tmp_path):
    for number, name in enumerate("ab"):
        (tmp_path / f"{name}.csv").write_text(plant([name]).to_csv(index=False) + f"Max,19,{number},9\n")
    [note] = [note for note in read_batches(tmp_path, ReadSettings()).notes if note.kind == "footer"]
    assert f"2 lines within or below the table in {tmp_path / 'a.csv'}, {tmp_path / 'b.csv'}" in note.message


@pytest.mark.parametrize("keys", ["batch", ["batch"]])
def test_a_groupby_is_a_batch_for_each_group(keys):
    batches = read_batches(plant().groupby(keys), ReadSettings())
    assert (batches.names, batches.variables) == (("A", "B", "C", "D"), ("flow", "pH"))


def semicolon_table(flows):
    rows = [f"B{row // 12};{row % 12};{flow};{row % 7},25" for row, flow in enumerate(flows)]
    return "\n".join(["batch;time;flow;level", *rows, ""])


def test_a_point_among_decimal_commas_needs_a_sign_that_it_groups_thousands():
    doubtful = semicolon_table([f"49.{900 + row}" for row in range(36)])
    assert "'49.900' may be a decimal mark" in refusal("inspect", "-", stdin=doubtful)
    assert run("inspect", "-", "--decimal", "comma", stdin=doubtful).code == 0
    grouped = semicolon_table([f"{980 + row:,}".replace(",", ".") for row in range(36)])
    assert "1,015" in run("inspect", "-", "--format", "table", stdin=grouped).out


@pytest.mark.parametrize("separator", ";\t")
def test_a_point_among_whole_numbers_is_not_taken_for_a_decimal_unasked(separator):
    def table(flows):
        rows = [("batch", "time", "flow"), *((f"B{row // 12}", row % 12, flow) for row, flow in enumerate(flows))]
        return "".join(separator.join(map(str, row)) + "\n" for row in rows)

    grouped, shown = (
        table(f"{980 + row:,}".replace(",", ".") for row in range(36)),
        ("inspect", "-", "--format", "table"),
    )
    assert "'1.000' may group thousands" in refusal("inspect", "-", stdin=grouped)
    assert "1,015" in run(*shown, "--decimal", "comma", stdin=grouped).out
    assert run(*shown, stdin=table([0, 800, 1.125, 457.125] * 9)).code == 0


def test_a_name_that_comes_again_without_a_clock_is_refused():
    rows = [f"B{row // 12 % 3},{row * 7 % 5},{row * 3 % 11}" for row in range(72)]
    assert "B0 starts at data row 1 and again at 37" in refusal(
        "inspect", "-", stdin="\n".join(["batch,a,b", *rows, ""])
    )


def test_further_labels_and_steps_are_no_variables():
    rows = [f"B{row // 12},{400 + row // 12},{'ab'[row % 12 // 6]},{row % 12 // 6},{row * 7 % 5}" for row in range(48)]
    assert result("inspect", "-", stdin="\n".join(["batch,OrderNo,phase,step,a", *rows, ""]))["variables"] == ["a"]
