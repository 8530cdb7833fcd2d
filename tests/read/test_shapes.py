"""Tables as instruments write them, the options that describe them, and the layout file."""

import tomllib

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io

from dlspp_cli import DlsppError, read_batches
from tests.exports import assert_same_batches, plant_rows
from tests.read.test_layouts import cells_of
from tests.support import SAMPLES, refusal, result, run

FRAME = plant_rows()
TEXT = FRAME.to_csv(index=False)
LINES = TEXT.splitlines()
SETTINGS = "".join(f"channel {n},{n},{n * 2},7\n" if n % 3 else f"gain {n},2,on,3,4,5\n" for n in range(400))


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace(",", ",\t"),
        TEXT.replace(",", "  ,  "),
        SETTINGS + TEXT,
        "Name,Low,High,Gain,Mode\n" + SETTINGS + "\n" + TEXT,
        "[Device]\nmaker,serial\nAcme,12\n[Data]\n" + TEXT + "[End]\n4711\n",
        "Unit,V,mV\nOffset,0.00000000000001,0.00000000000002\n*** end ***\n" + TEXT,
        "\n".join([*LINES[:20], "Door opened", "2024-05-13 08:19:30,Operator logged in", *LINES[20:], ""]),
        "\n".join([LINES[0] + ",Comment", *LINES[1:9], LINES[9] + ",checked", *LINES[10:], ""]),
    ],
    ids=["tabs", "blanks", "settings", "named settings", "sections", "marked end", "events", "short rows"],
)
def test_what_surrounds_the_rows_changes_nothing(saved, text):
    assert_same_batches(saved(text), saved(FRAME))


@pytest.mark.parametrize("title", ["[Vessel {}]\n", "\nReactor {}\n", "Unit {}\n"])
def test_a_table_for_each_vessel(saved, title):
    tables = [
        title.format(name[1]) + rows.drop(columns="batch").rename(columns={"pH": f"pH{name[1]}.PV"}).to_csv(index=False)
        for name, rows in FRAME.groupby("batch")
    ]
    batches = saved("".join(tables) + "\n[Events]\ntime,text\n2024-05-13 08:00,start\n")
    assert (batches.names[1], batches.variables) == (title.format(2).strip("[]\n"), ("flow", "pH.PV"))
    np.testing.assert_array_equal(batches[1].values, FRAME[["flow", "pH"]][30:60])


def test_a_file_for_each_vessel_whose_columns_are_named_after_it(tmp_path):
    for name, rows in FRAME.groupby("batch"):
        rows.drop(columns="batch").set_index("time").add_prefix(f"{name}_").to_csv(tmp_path / f"{name}.csv")
    batches = read_batches(tmp_path)
    assert (batches.names, batches.variables) == (("B1", "B2", "B3", "B4"), ("B_flow", "B_pH"))


def test_a_summary_below_the_table_is_left_out(saved):
    frame = FRAME.assign(**dict.fromkeys("abcd", FRAME.flow))
    assert saved(frame.to_csv(index=False) + "\n" + frame.describe(include="number").to_csv()).lengths == (30,) * 4


def test_an_untitled_table_goes_on_with_the_one_above(saved):
    series = FRAME.drop(columns="batch")
    assert saved(series[:50].to_csv(index=False) + "\n" + series[50:].to_csv(index=False)).lengths == (120,)
    again = [
        rows.drop(columns="batch").assign(time=range(30)).to_csv(index=False) for _, rows in FRAME.groupby("batch")
    ]
    assert saved("".join(again)).lengths == saved("\n".join(again)).lengths == (30,) * 4


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ('{"a": [1, 2,\n 3]}', "JSON"),
        ('{"t": 1, "a": 2}\n' * 9, "JSON"),
        ("[1, 2, 3]", "JSON"),
        ("<?xml?>\n<a>1</a>", "XML"),
        ("%PDF-1.7", "PDF"),
    ],
)
def test_other_formats_are_refused_by_name(content, name):
    assert name in refusal("segment", "-", stdin=content)


def test_tall_logs(saved):
    tall = FRAME[:30].melt("time", ["flow", "pH"]).sort_values("time", kind="stable")
    marked = pd.concat([tall, pd.DataFrame({"time": tall.time[-1:], "variable": "$RT_OFF$", "value": 0})])
    numbered = tall.assign(variable=tall.variable.map({"flow": 7, "pH": 8}))
    for table in (
        marked.set_axis(["TimeString", "VarName", "VarValue"], axis=1),
        tall.set_axis(["Zeitpunkt", "Messstelle", "Ist"], axis=1),
        numbered.set_axis(["t_stamp", "tagid", "floatvalue"], axis=1).assign(intvalue=None, dataintegrity=192),
        tall.to_csv(index=False, header=False),
        tall.sort_values("variable", kind="stable").assign(code=192).to_csv(index=False, header=False),
        numbered.to_csv(index=False, header=False),
        numbered.assign(time=np.arange(60) // 2 * 5).set_axis(["ts", "ch", "val"], axis=1),
        tall.assign(Quality=0, OPCQuality=192),
    ):
        np.testing.assert_array_equal(saved(table)[0].values, FRAME[["flow", "pH"]][:30])
    odd = tall.set_axis(["time", "a", "b"], axis=1).assign(c=np.sin(np.arange(60)))
    assert saved(odd, tag="a", value="b").variables == ("flow", "pH")
    with pytest.raises(DlsppError, match="Name it with value"):
        saved(odd, tag="a")


def test_a_file_for_each_sensor(tmp_path):
    cube = np.random.default_rng(0).normal(size=(3, 8, 20)).round(2)
    for name, rows in zip(("flow", "heat", "load"), (cube[0], cube[1], cube[2, :, ::2]), strict=True):
        np.savetxt(tmp_path / f"{name}.txt", rows)
    assert "--axes vbt" in refusal("inspect", tmp_path)
    batches = read_batches(tmp_path, axes="vbt")
    assert (batches.variables, batches.lengths) == (("flow", "heat", "load"), (20,) * 8)
    np.testing.assert_array_equal(batches[3].values.T, [cube[0, 3], cube[1, 3], cube[2, 3, ::2].repeat(2)])


def test_a_file_for_each_sensor_with_its_times(tmp_path, saved):
    for folder in ("named", "bare"):
        (tmp_path / folder).mkdir()
    for name in ("flow", "pH"):
        FRAME[["batch", "time", name]].to_csv(tmp_path / "named" / f"{name}.csv", index=False)
        FRAME[["time", name]].to_csv(tmp_path / "bare" / f"{name}.csv", index=False, header=["time", "value"])
    assert_same_batches(read_batches(tmp_path / "named"), saved(FRAME))
    assert "--axes vtb" in refusal("inspect", tmp_path / "bare")
    batches = read_batches(tmp_path / "bare", axes="vtb", batch_pause="10min")
    assert (batches.variables, batches.lengths) == (("flow", "pH"), (30,) * 4)


def test_the_separator_and_the_header_can_be_named(saved):
    assert saved(TEXT.replace(",", "~"), separator="~").variables == ("flow", "pH")
    numbered = "Plant 4\n1,2,101,102\n" + "\n".join(LINES[1:])
    assert saved(numbered, header_row=2, batch="1").variables == ("101", "102")
    assert saved(
        '"time",17/03/93,11:45,15.0,"min",31\n' + FRAME[["flow", "pH"]].to_csv(index=False, header=False)
    ).lengths == (120,)
    assert saved("\n".join(LINES[1:]), header_row="none").lengths == (30,) * 4
    for option in (
        ("--separator", "ab"),
        ("--header-row", 0),
        ("--timezone", "Mars"),
        ("--time-format", "%Q"),
        ("--batch-pause", "soon"),
    ):
        assert f"{option[0]} cannot be" in refusal("inspect", "-", *option, stdin=TEXT)


def test_the_first_bytes_that_are_not_ascii_settle_the_encoding(saved, monkeypatch):
    monkeypatch.setattr("dlspp_cli.read.text.blocks.BLOCK_BYTES", 500)
    monkeypatch.setattr("dlspp_cli.read.text.delimited._HEAD_BYTES", 500)
    for encoding in ("utf-8", "cp1252"):
        assert saved(TEXT.replace("B4", "Kühler").encode(encoding)).names[3] == "Kühler"
    with pytest.raises(DlsppError, match=r"Line 92 of .* is not utf-8.*encoding"):
        saved(TEXT.replace("pH", "pH °").encode().replace(b"B4", b"B\xfc"))


def test_a_reading_that_drops_most_of_the_data_is_refused(saved):
    with pytest.raises(DlsppError, match=r"no numbers.*separator"):
        saved(FRAME.assign(flow=FRAME.flow.astype(str) + "/1", pH=FRAME.pH.astype(str) + "/2", level=FRAME.index % 7))
    with pytest.raises(DlsppError, match="no readable time"):
        saved(FRAME.assign(time=FRAME.time.where(FRAME.index % 30 < 9)))
    dead = FRAME.assign(level=FRAME.flow, **{name: FRAME[name].where(FRAME.index % 30 < 9) for name in ("flow", "pH")})
    assert "Most variables are more than half missing" in refusal("partition", "-", stdin=dead.to_csv(index=False))
    assert not np.isnan(saved(dead, sparse="hold")[0].values).any()


def test_a_layout_file_reads_the_same_again_and_yields_to_options(tmp_path):
    export, layout = SAMPLES / "export.csv", tmp_path / "layout.toml"
    first = result("inspect", export, "--ignore", "pH", "-o", tmp_path)
    saved = tomllib.loads(layout.read_text(encoding="utf-8"))
    assert [saved[key] for key in ("separator", "header_row", "decimal", "step")] == [";", 3, "comma", "Step"]
    assert result("inspect", export, "--layout", layout)["columns"] == first["columns"]
    assert "pH" in read_batches(export, layout=layout, ignore="Step").variables
    layout.write_text("separater = ';'")
    assert "unknown key 'separater'" in refusal("inspect", export, "--layout", layout)


def test_a_layout_file_has_remedies_that_no_option_has(tmp_path, saved):
    (layout := tmp_path / "layout.toml").write_text(
        'ragged = "skip"\nflags = [["pH", "ok"]]\ngood = ["y"]\nrare = ["flow"]'
    )
    frame = FRAME.assign(ok=["y", "n", *"y" * 118], flow=FRAME.flow.mask(FRAME.index == 5))
    text = frame.to_csv(index=False).replace("B2,", "B2,1,2,", 1)
    assert 'ragged = "skip"' in run("inspect", "-", stdin=text).err
    batches = saved(text, layout=layout)
    assert (batches.lengths[1], batches[0].values[5, 0]) == (29, FRAME.flow[4])
    assert np.argwhere(np.isnan(batches[0].values)).tolist() == [[1, 1]]


def test_matlab_layouts(tmp_path):
    batches = [np.random.default_rng(size).normal(size=(size, 2)) for size in (20, 22, 21)]
    times = [5.0 * np.arange(len(values)) for values in batches]
    runs = np.empty(3, [(field, object) for field in ("name", "time", "flow", "pH", "yield")])
    matrices, grid = np.empty(3, [("data", object), ("t", object)]), np.empty((3, 2), object)
    for place, (values, time) in enumerate(zip(batches, times, strict=True)):
        runs[place], matrices[place] = (f"R{place}", time, *values.T, 0.9), (values, time)
        grid[place, 0], grid[place, 1] = values.T
    names = np.array([["flow", "L/h"], ["pH", "-"]], object)
    for content in (
        {"runs": runs},
        {"runs": matrices, "variables": names},
        {"X": cells_of(batches), "Y": np.ones((3, 2)), "time": cells_of(times), "variables": names},
        {"X": grid, "time": cells_of(times), "variables": names},
        {"X": grid.T, "time": cells_of(times), "variables": names},
    ):
        scipy.io.savemat(tmp_path / "a.mat", content)
        read = read_batches(tmp_path / "a.mat")
        assert (read.variables, read[1].time[1]) == (("flow", "pH"), 5)
        assert read.units[0] == "L/h" if "variables" in content else read.names[0] == "R0"
        np.testing.assert_array_equal(read[1].values, batches[1])
    np.savez(tmp_path / "a.npz", X=np.vstack(batches), Y=np.ones((3, 4)))
    assert read_batches(tmp_path / "a.npz").lengths == (63,)


def test_a_struct_array_and_a_table_of_matlab_73(tmp_path):
    values = np.random.default_rng(0).normal(size=(2, 3, 1, 20))
    with h5py.File(tmp_path / "a.mat", "w") as file:
        for field, runs in zip(("flow", "pH"), values, strict=True):
            stored = [file.create_dataset(f"#refs#/{field}{place}", data=run).ref for place, run in enumerate(runs)]
            file.create_dataset(f"runs/{field}", data=[stored], dtype=h5py.ref_dtype)
    np.testing.assert_array_equal(read_batches(tmp_path / "a.mat")[2].values.T, values[:, 2, 0])
    with h5py.File(tmp_path / "a.mat", "w") as file:
        file.create_dataset("log", data=np.ones((1, 6), np.uint32)).attrs["MATLAB_object_decode"] = 3
    assert "MATLAB tables" in refusal("inspect", tmp_path / "a.mat")


def test_typed_tables(tmp_path, saved):
    frame = FRAME.assign(batch=np.repeat(20240101001.0 + np.arange(4), 30), valve=FRAME.index % 3 == 0)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.assign(batch=frame.batch.astype(int)).to_parquet(tmp_path / "parts", partition_cols=["batch"])
    records = np.zeros(120, [("批次", ">f8"), ("time", ">M8[s]"), ("flow", ">f8"), ("pH", ">f8"), ("valve", "?")])
    for field, name in zip(records.dtype.names, frame, strict=True):
        records[field] = frame[name]
    with pytest.warns(UserWarning, match="format 3"):
        np.save(tmp_path / "a.npy", records)
    wanted = saved(frame.astype({"batch": int}))
    assert (wanted.names[0], wanted.variables) == ("20240101001", ("flow", "pH", "valve"))
    for name in ("a.parquet", "parts", "a.npy"):
        assert_same_batches(read_batches(tmp_path / name), wanted)
