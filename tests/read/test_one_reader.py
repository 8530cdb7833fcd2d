"""The same rows give the same values as one file, as a folder and as a stream."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dlspp_cli import read_batches
from tests.exports import assert_same_batches, plant_rows, streamed_batches, text_of

#: The codes for good, and those for bad.
CODES = {
    "words": (["Good", "Uncertain"], ["Bad", "Bad: Comm Failure"]),
    "DA": (["192", "216", "64"], ["0", "24", "8"]),
    "HDA": (["262336", "131264"], ["262144", "262168"]),
    "UA": (["0", "1073741824", "9830400"], ["2147483648", "-2144075776", "0x80310000"]),
    "own": (["1", "4"], ["2", "3"]),
}
START = datetime(2023, 10, 28, 22, 30, tzinfo=UTC)
#: From the batch, the row and the rows since the step began: the cell, and the seconds or number that it stands for.
CLOCKS = {
    "number": lambda batch, row, since: (str(row * 0.5), row * 0.5),
    "restarting": lambda batch, row, since: (str(since * 30), row * 30),
    "of day": lambda batch, row, since: (f"{(22 + 2 * row) % 24:02}:15:00", (22.25 + 2 * row) * 3600),
    "days": lambda batch, row, since: (f"{row // 4}d {row % 4 * 6:02}:00:00", row * 21_600),
    "dotted": lambda batch, row, since: written(START + timedelta(days=batch, minutes=row), "%d.%m.%Y %H:%M"),
    "zoned": lambda batch, row, since: written(START + timedelta(minutes=9 * row), "%F %T", "Europe/Berlin"),
}


def written(moment, form, zone="UTC"):
    return moment.astimezone(ZoneInfo(zone)).strftime(form), moment.timestamp()


def rows_and_truth(random, batch, codes, clock):
    """flow has a flag and gaps, and the set-point is logged on change."""
    rows, values, times, held = [], [], [], np.nan
    for row in range(int(random.integers(24, 30))):
        flow, level = random.normal([50, 1200], [1, 40]).round(2)
        bad = batch == 2 or (row > 0 and random.random() < 0.15)
        cell = random.choice([str(flow), "", "Scan Timeout", "-9999"], p=[0.88, 0.04, 0.04, 0.04])
        logged = random.choice([str(random.integers(20, 90) + 0.5), "Bad"], p=[0.8, 0.2]) if row % 5 == 0 else ""
        held = np.nan if logged == "Bad" else float(logged) if logged else held
        text, time = CLOCKS[clock](batch, row, row % 12)
        flag = random.choice(CODES[codes][int(bad)]) if row or bad else CODES[codes][0][0]
        rows.append([f"B{batch}", text, "abc"[row // 12], cell, flag, str(level), logged])
        values.append([flow if cell == str(flow) and not bad else np.nan, level, held])
        times.append(time)
    return rows, np.array(values), times


@settings(max_examples=60)
@given(
    st.integers(0, 999),
    st.sampled_from(list(CODES)),
    st.sampled_from(list(CLOCKS)),
    st.booleans(),
    st.sampled_from([1, 7, 500]),
)
def test_a_file_a_folder_and_a_stream_agree(tmp_path_factory, seed, codes, clock, commas, lines_at_a_time):
    random, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("rows")
    tables, values, times = zip(*(rows_and_truth(random, batch, codes, clock) for batch in range(4)), strict=True)

    def text(rows):
        for row in rows:
            for place in (3, 5, 6, *[1] * (clock == "number")) if commas else ():
                row[place] = row[place].replace(".", ",")
        return text_of(
            [["batch", "time", "step", "flow", "flow quality", "level", "set"], *rows], ";" if commas else ","
        )

    (folder / "each").mkdir()
    for number, rows in enumerate(tables):
        (folder / "each" / f"{number}.csv").write_text(text(rows))
    (folder / "all.csv").write_text(whole := text([row for rows in tables for row in rows]))
    options = {"missing": "-9999", "good": CODES[codes][0] if codes == "own" else ()}
    options["timezone"] = "Europe/Berlin" if clock == "zoned" else None
    filed = read_batches(folder / "all.csv", **options)
    for batch, own_values, own_times in zip(filed, values, times, strict=True):
        np.testing.assert_array_equal(batch.values, own_values)
        np.testing.assert_allclose(batch.time, own_times)
    assert_same_batches(read_batches(folder / "each", **options), filed)
    streamed, skipped = streamed_batches(whole, filed, lines_at_a_time)  # by what the model keeps, with no option
    assert skipped == []
    assert_same_batches(streamed, filed)


def test_a_stream_learns_what_its_first_rows_left_open(saved):
    frame = plant_rows(1).assign(flow=lambda f: f.flow.round().astype(int).astype(object), pH=lambda f: f.index % 3)
    trained = saved(frame)
    frame.loc[5:, "flow"] = [f"{flow},5" for flow in frame.flow[5:]]
    frame.loc[9, "flow"] = "50,125"
    frame["pH quality"] = [0, 0, 0, 2147483648, *[0] * 26]
    text = frame.to_csv(sep="\t", index=False)
    streamed, skipped = streamed_batches(text, trained)
    assert (skipped, streamed[0].values[9, 0], np.isnan(streamed[0].values).sum()) == ([], 50.125, 1)
    assert_same_batches(streamed, saved(text))


def test_a_stream_does_not_guess_at_day_and_month(saved):
    frame = plant_rows(1, 6)
    text = frame.assign(time=[f"05/0{5 + row // 4}/2024 08:0{row}" for row in range(6)]).to_csv(index=False)
    [batch], skipped = streamed_batches(text, saved(frame))
    assert (len(batch.values), len(skipped)) == (4, 2) and "--date-order" in skipped[0]
    assert streamed_batches(text, saved(frame), date_order="mdy")[1] == []


def test_a_stream_skips_a_row_whose_code_is_unknown_and_names_the_option(saved):
    frame = plant_rows(1)
    text = frame.assign(flow_status=[0] * 9 + [2] + [0] * 20).to_csv(index=False)
    [message] = streamed_batches(text, saved(frame), 30)[1]
    assert "line 11" in message and "--good" in message
    assert streamed_batches(text, saved(frame), good="0")[1] == []
