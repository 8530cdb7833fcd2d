"""One data set, written in every layout and spelling, is read as the same batches."""

import gzip
import io
import re
import zipfile
from datetime import datetime, timedelta

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from dlspp_cli.read.load import read_batches
from dlspp_cli.read.settings import ReadSettings
from tests.exports import long_rows, text_of
from tests.support import result, run

VARIABLES = ["temperature", "pressure", "level"]
NAMES = ["1", "2", "3", "4", "5"]


def make_batches(seed, uneven):
    random = np.random.default_rng(seed)
    lengths = random.integers(22, 30, 5) if uneven else [24] * 5
    shapes = [np.linspace(0, 1, length)[:, None] * [9, -400, 1] + [20, 1500, -0.5] for length in lengths]
    return [(shape + random.normal(size=shape.shape) * [1, 30, 0.3]).round(4) for shape in shapes]


def frame_of(batches):
    parts = [pd.DataFrame(values, columns=VARIABLES).rename_axis("time") for values in batches]
    return pd.concat(dict(zip(NAMES, parts, strict=True)), names=["batch"]).reset_index()


def tall_of(batches):
    return frame_of(batches).melt(["batch", "time"], var_name="tag")


def written(path, write):
    write(path)
    return path


def file_per_batch(folder, batches):
    for number, (name, rows) in enumerate(frame_of(batches).groupby("batch")):
        columns = ["time", *VARIABLES]
        rows[columns[::-1] if number % 2 else columns].to_csv(folder / f"{name}.csv", index=False)
    (folder / "README.txt").write_text("Exported by the night shift.\nAsk before use.\n")
    return folder


def zipped(folder, batches):
    files = sorted(file_per_batch(folder, batches).iterdir())
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for file in files:
            archive.write(file, f"export/{file.name}")
    return folder / "all.zip"


def sheet_per_batch(folder, batches):
    with pd.ExcelWriter(folder / "a.xlsx") as book:
        pd.DataFrame({"lot": NAMES, "yield": range(5)}).to_excel(book, sheet_name="Summary", index=False)
        for name, rows in frame_of(batches).groupby("batch"):
            rows.drop(columns="batch").to_excel(book, sheet_name=name, index=False, startrow=2, startcol=1)
    return folder / "a.xlsx"


def cells_of(items):
    cells = np.empty(len(items), object)
    cells[:] = [None] * len(items)
    for place, item in enumerate(items):
        cells[place] = item
    return cells


def matlab_73(path, data):
    """As MATLAB writes it: HDF5 behind a text header, with the axes reversed and cells as references."""

    def put(group, name, value):
        if isinstance(value, list):
            references = [put(file.require_group("#refs#"), f"{name}{n}", item).ref for n, item in enumerate(value)]
            node, kind = group.create_dataset(name, data=[references], dtype=h5py.ref_dtype), "cell"
        elif isinstance(value, str):
            node, kind = group.create_dataset(name, data=np.array([[ord(c)] for c in value], np.uint16)), "char"
        else:
            node, kind = group.create_dataset(name, data=value.T), "double"
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        put(file, "data", data)
        put(file, "varnames", VARIABLES)
    with path.open("r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file")


def padded(batches):
    longest = max(map(len, batches))
    return np.array([np.pad(b, ((0, longest - len(b)), (0, 0)), constant_values=np.nan).T for b in batches])


ANY_LENGTH = {
    "csv": lambda d, b: written(d / "a.csv", lambda p: frame_of(b).to_csv(p)),
    "no time": lambda d, b: written(
        d / "a.txt", lambda p: frame_of(b).drop(columns="time").to_csv(p, sep=" ", na_rep="NaN")
    ),
    "gzip": lambda d, b: written(d / "a.tsv.gz", lambda p: frame_of(b).to_csv(p, sep="\t", index=False)),
    "excel": lambda d, b: written(d / "a.xlsx", lambda p: frame_of(b).to_excel(p)),
    "merged cells": lambda d, b: written(d / "a.xlsx", lambda p: frame_of(b).set_index(["batch", "time"]).to_excel(p)),
    "parquet": lambda d, b: written(
        d / "a.parquet", lambda p: frame_of(b).sample(frac=1, random_state=1).to_parquet(p)
    ),
    "tall": lambda d, b: written(d / "a.csv", lambda p: tall_of(b).sample(frac=1, random_state=1).to_csv(p)),
    "tall, other names": lambda d, b: tall_of(b).rename(columns={"tag": "Messstelle", "value": "Ist"}),
    "tall, no time": lambda d, b: tall_of(b).drop(columns="time"),
    "folder": file_per_batch,
    "paths": lambda d, b: sorted(file_per_batch(d, b).glob("*.csv")),
    "zip": zipped,
    "sheets": sheet_per_batch,
    "cell": lambda d, b: written(d / "a.mat", lambda p: scipy.io.savemat(p, {"runs": cells_of(b), "tags": VARIABLES})),
    "struct": lambda d, b: written(
        d / "a.mat", lambda p: scipy.io.savemat(p, {"plant": {"data": cells_of(b), "variables": cells_of(VARIABLES)}})
    ),
    "cell 7.3": lambda d, b: written(d / "a.mat", lambda p: matlab_73(p, b)),
    "padded": lambda d, b: written(d / "a.npz", lambda p: np.savez(p, X=padded(b), variables=VARIABLES)),
    "array a batch": lambda d, b: written(
        d / "a.npz", lambda p: np.savez(p, variables=VARIABLES, **dict(zip(NAMES, b, strict=True)))
    ),
    "records": lambda d, b: written(d / "a.npy", lambda p: np.save(p, frame_of(b).astype(float).to_records(False))),
    "frame": lambda d, b: frame_of(b),
    "multi-index": lambda d, b: frame_of(b).set_index(["batch", "time"]),
    "frames": lambda d, b: [pd.DataFrame(values, columns=VARIABLES) for values in b],
    "dict": lambda d, b: dict(zip(NAMES, b, strict=True)),
}


def assert_same(read, batches, variables=VARIABLES):
    variables = variables if set(variables) == set(read.variables) else ["x1", "x2", "x3"]
    assert (sorted(read.names), sorted(read.variables)) == (NAMES, sorted(variables))
    columns = [read.variables.index(name) for name in variables]
    for batch in read:
        np.testing.assert_array_equal(batch.values[:, columns], batches[NAMES.index(batch.name)])


@pytest.mark.parametrize("layout", ANY_LENGTH)
@pytest.mark.parametrize("uneven", [False, True])
def test_every_layout_gives_the_same_batches(tmp_path, layout, uneven):
    batches = make_batches(7, uneven)
    batches[1][5, 2] = np.nan
    assert_same(read_batches(ANY_LENGTH[layout](tmp_path, batches), ReadSettings()), batches)


@pytest.mark.parametrize("axes", ["bvt", "btv", "vbt", "vtb", "tbv", "tvb"])
@pytest.mark.parametrize("large", [False, True])
def test_arrays_in_any_axis_order(tmp_path, monkeypatch, axes, large):
    if large:
        monkeypatch.setattr("dlspp_cli.read.arrays.cubes.RESIDENT_BYTES", 0)
        monkeypatch.setattr("dlspp_cli.read.arrays.cubes.CHUNK_BYTES", 500)
        monkeypatch.setattr("dlspp_cli.read.arrays.npy._PIECE_BYTES", 100)
    batches = make_batches(1, False)
    array = np.array(batches).transpose(["btv".index(axis) for axis in axes])
    np.save(tmp_path / "a.npy", np.ascontiguousarray(array))
    np.save(tmp_path / "fortran.npy", np.asfortranarray(array).astype(">f8"))
    np.savez(tmp_path / "a.npz", cube=array, variables=VARIABLES, batches=NAMES, time=np.arange(24))
    scipy.io.savemat(tmp_path / "a.mat", {"data": array}, do_compression=True)
    matlab_73(tmp_path / "b.mat", array)
    for path in tmp_path.iterdir():
        assert_same(read_batches(path, ReadSettings(axes=axes)), batches)


def test_stacked_matrices(tmp_path):
    batches = make_batches(2, False)
    scipy.io.savemat(tmp_path / "a.mat", {"X": np.vstack(batches)}, format="4")
    np.save(tmp_path / "a.npy", np.vstack(batches))
    np.savetxt(tmp_path / "a.txt", np.vstack(batches), header=" ".join(VARIABLES))
    for path in tmp_path.iterdir():
        assert_same(read_batches(path, ReadSettings(batch_length=24)), batches)


@pytest.mark.parametrize("layout", ["csv", "gzip", "excel", "parquet", "tall", "cell", "cell 7.3", "padded", "zip"])
def test_files_and_pipes_give_one_partition(tmp_path, layout):
    batches, options = make_batches(3, True), ("-C", 3, "-A", 1, "-d", 1)
    plain = result("partition", "-", *options, stdin=text_of(long_rows(batches)))
    piped = result("partition", "-", *options, stdin=ANY_LENGTH[layout](tmp_path, batches).read_bytes())
    assert (piped["boundaries"], piped["cost"]) == (plain["boundaries"], pytest.approx(plain["cost"]))


HEADERS = {
    "utf-8": ["Batch ID", "TIME", "Temp (°C)", "Press", "Level"],
    "utf-8-sig": ["lot", "Time [min]", *VARIABLES],
    "utf-16": [" Batch_No ", "Timestamp", *VARIABLES],
    "cp1252": ["Charge", "Zeit", "Temperatur", "Drück", "Füllstand"],
    "gbk": ["批次", "时间", "温度", "压力", "液位"],
    "cp932": ["バッチ", "時刻", "温度", "圧力", "レベル"],
}
STAMPS = [None, "%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S+05:30", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%H:%M:%S"]
STAMPS += ["%d-%b-%y %H:%M:%S.%f", "%Y/%m/%d %H:%M", "%Y%m%d%H%M%S", "%a %b %d %H:%M:%S %Y", "%d/%m/%y %H:%M"]
HABITS = [
    "title",
    "units",
    "blank",
    "index",
    "shuffle",
    "quotes",
    "spaces",
    "trailing",
    "total",
    "text",
    "flag",
    "comma",
]


@settings(max_examples=150)
@given(
    st.integers(0, 99),
    st.sampled_from(list(HEADERS)),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(STAMPS),
    st.sets(st.sampled_from(HABITS)),
)
def test_every_spelling_gives_the_same_batches(tmp_path_factory, seed, encoding, separator, newline, stamp, habits):
    random, batches = np.random.default_rng(seed), make_batches(seed, True)
    batches[0][0, 0] = batches[2][3, 1] = np.nan
    header, rows = HEADERS[encoding], long_rows(batches, NAMES)[1:]
    for row in rows:
        start = datetime(2024, 5, 10 + int(row[0]), 23, 50)
        row[1] = (start + timedelta(minutes=int(row[1]))).strftime(stamp) if stamp else row[1]
        row[2:] = [(cell.replace(".", ",") if "comma" in habits else cell) or "Scan Timeout" for cell in row[2:]]
    units = ["", "", "K", "mbar", "m"]
    extras = {"text": ("Operator", ["Ann", "Bo"]), "flag": ("Quality", ["192", "192", "0"]), "trailing": ("", [""])}
    for name, choices in (extras[habit] for habit in sorted(habits & set(extras))):
        header, units, rows = [*header, name], [*units, ""], [[*row, random.choice(choices)] for row in rows]
    if "shuffle" in habits:
        rows, order = [rows[place] for place in random.permutation(len(rows))], random.permutation(len(header))
        header, units, *rows = ([row[place] for place in order] for row in (header, units, *rows))
    if "index" in habits:
        header, units, rows = ["", *header], ["", *units], [[str(n), *row] for n, row in enumerate(rows)]
    rows += [["Total", *["1.5"] * (len(header) - 1)]] * ("total" in habits)
    rows[9:9] = [[], [""] * len(header)] * ("blank" in habits)
    table = [["Reactor 4"], ["Exported", "2024-06-01"], []] * ("title" in habits) + [header]
    table += [units] * ("units" in habits) + rows
    quoted = "quotes" in habits or ("comma" in habits and separator == ",")
    joint = separator + " " * ("spaces" in habits)
    text = "".join(joint.join(f'"{cell}"' if quoted else cell for cell in row) + newline for row in table)
    path = tmp_path_factory.getbasetemp() / "spelled.csv"
    path.write_bytes(text.encode(encoding))
    read = read_batches(path, ReadSettings())
    assert_same(read, batches, HEADERS[encoding][2:])
    assert all(np.array_equal(np.diff(batch.time), [60 if stamp else 1] * (len(batch.time) - 1)) for batch in read)
    assert sorted(read.units) == (["K", "m", "mbar"] if "units" in habits else [""] * 3)


def test_a_file_in_many_blocks_and_on_disk_is_read_like_a_small_one(tmp_path, monkeypatch):
    monkeypatch.setattr("dlspp_cli.read.text.blocks.BLOCK_BYTES", 1500)
    monkeypatch.setattr("dlspp_cli.read.tables.gather.RESIDENT_BYTES", 2000)
    batches = make_batches(4, True)
    frame_of(batches).sample(frac=1, random_state=0).assign(note="a\nb").to_csv(tmp_path / "a.csv", index=False)
    assert_same(read_batches(tmp_path / "a.csv", ReadSettings()), batches)
    frame_of(batches).set_index("batch").to_csv(tmp_path / "a.csv")
    assert_same(read_batches(tmp_path / "a.csv", ReadSettings()), batches)


@pytest.mark.parametrize(
    "layout", ["csv", "gzip", "excel", "parquet", "tall", "padded", "records", "zip", "struct", "cell 7.3"]
)
def test_mangled_files_never_end_in_a_traceback(tmp_path, layout):
    whole = ANY_LENGTH[layout](tmp_path, make_batches(5, True)).read_bytes()
    random = np.random.default_rng(0)
    for _ in range(12):
        start, size = int(random.integers(len(whole))), int(random.integers(1, 40))
        for mangled in (whole[:start], whole[:start] + random.bytes(size) + whole[start + size :]):
            done = run("inspect", "-", stdin=mangled)
            assert done.code == 0 or (done.code == 2 and re.match(r"Error: .+\. .+\.$", done.err)), done


def test_a_matlab_file_with_a_wrong_tag_is_refused(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"X": np.ones((3, 2, 9))})
    whole = (tmp_path / "a.mat").read_bytes()
    doubles = np.array([9, 8 * 54], "<u4").tobytes()
    assert "damaged" in run("inspect", "-", stdin=whole.replace(doubles, b"\xc8" + doubles[1:])).err


def test_archives_that_unpack_beyond_memory_are_refused(tmp_path, monkeypatch):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**5, 100, 10**4)})
    with zipfile.ZipFile(tmp_path / "a.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("X.npy", header.getvalue())
    assert "745 GB" in run("inspect", tmp_path / "a.npz").err
    monkeypatch.setattr("dlspp_cli.runtime.limits.MAX_BYTES", 2000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1,2\n" * 9000))
    for layout in ("excel", "parquet", "cell", "cell 7.3"):
        assert "would need" in run("inspect", ANY_LENGTH[layout](tmp_path, make_batches(0, False))).err
    assert "would need" in run("inspect", tmp_path / "a.gz").err
