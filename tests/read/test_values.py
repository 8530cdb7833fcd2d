"""Clocks, quality codes, and variables that are logged on change."""

from datetime import timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from dlspp_cli import DlsppError, read_batches
from dlspp_cli.data.batches import clock_text
from tests.exports import plant_rows
from tests.support import refusal, result


def with_times(times, name="time"):
    return plant_rows(1, len(times))[["flow", "pH"]].assign(**{name: times})


def pauses(batches):
    return set(np.diff(batches[0].time).round(3).tolist())


@pytest.mark.parametrize(
    ("times", "name", "options", "pause"),
    [
        ([f"{(8 + 5 * k) % 24:02}:00:00" for k in range(30)], "time", {}, 18_000),
        ([f"{(8 + 5 * k) % 24:02}:00:00" for k in range(30)][::-1], "time", {}, 18_000),
        ([f"{k // 2}d {k % 2 * 12:02}:00:00" for k in range(30)], "time", {}, 43_200),
        ([f"{k // 3}h {k % 3 * 20}m 0s" for k in range(30)], "time", {}, 1200),
        ([f"{k * 5:02}:00" for k in range(30)], "Time (mm:ss)", {}, 300),
        ([f"{(50 + k) % 60:02}:00.5" for k in range(30)], "time", {}, 60),
        ([f"00:{k:02}" for k in range(30)], "time", {"time_format": "%M:%S"}, 1),
        ([f"00:{k:02}" for k in range(30)], "time", {"time_format": "%H:%M"}, 60),
        ([f"2024-05-01-10-{k:02}-00" for k in range(30)], "when", {}, 60),
        ([f"122|2024|10h{k:02}" for k in range(30)], "when", {"time_format": "%j|%Y|%Hh%M"}, 60),
        ([1_700_000_000_000 + 500 * k for k in range(30)], "time", {"time_format": "unix-ms"}, 0.5),
        ([1_700_000_000 + 10 * k for k in range(30)], "zeitpunkt", {}, 10),
        ([45_000 + k / 24 for k in range(30)], "time", {"time_format": "excel"}, 3600),
        ([250 * k for k in range(30)], "duration_ms", {}, 250),
    ],
)
def test_clocks(saved, times, name, options, pause):
    batches = saved(with_times(times, name), **options)
    assert (batches.roles.time, batches.variables, pauses(batches)) == (name, ("flow", "pH"), {pause})


def test_times_of_day_may_be_jumbled_or_overlap(saved):
    frame = with_times([f"{(20 + k // 3) % 24:02}:{k % 3 * 20:02}:00" for k in range(30)])
    for table in (pd.concat([frame[:20], frame[8:]]), frame.melt("time").sample(frac=1, random_state=0), frame[::-1]):
        batches = saved(table)
        assert (batches.lengths, pauses(batches)) == ((30,), {1200})


def test_numbered_statuses_are_switches(saved):
    switches = {f"Status {number}": np.arange(120) // (number + 1) % 2 for number in (1, 2)}
    assert saved(plant_rows().assign(**switches)).variables == ("flow", "pH", *switches)


def test_two_fields_that_count_from_zero_are_asked_about(saved):
    with pytest.raises(DlsppError, match="time_format='%M:%S'"):
        saved(with_times([f"00:{k:02}" for k in range(30)]))


def test_a_clock_that_starts_again_is_counted_on_or_refused(saved):
    frame = plant_rows().assign(time=np.tile(np.r_[0:12, 0:18] * 30 + np.linspace(0, 0.4, 30), 4))
    for name in ("Step", "Segment"):
        batches = saved(frame.assign(**{name: np.tile([1] * 12 + [2] * 18, 4)}))
        np.testing.assert_array_equal(batches[1].values, frame[["flow", "pH"]][30:60])
        assert batches.roles.step == name and np.allclose(np.diff(batches[1].time), 30, atol=0.5)
    assert saved(frame.assign(**{"Test time": np.tile(np.arange(30) * 30, 4)})).roles.time == "Test time"
    with pytest.raises(DlsppError, match="would shuffle most rows"):
        saved(frame)


@pytest.mark.parametrize("start", ["2024-03-31", "2024-10-27"])
@pytest.mark.parametrize("minutes", [7, 60])
def test_a_change_of_the_clocks_is_exact_with_a_zone(saved, start, minutes):
    night = pd.date_range(start, periods=40, freq=f"{minutes}min", tz="Europe/Berlin")
    batches = saved(with_times(night.tz_localize(None)), timezone="Europe/Berlin")
    assert pauses(batches) == {60 * minutes}
    assert clock_text(batches.roles, batches[0].time[-1]) == str(night[-1])


def test_hours_past_24_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["time", "flow"])
    for row in range(30):
        book.active.append([timedelta(hours=3 * row) / timedelta(days=1), row * 7 % 5])
        book.active.cell(row + 2, 1).number_format = "h:mm"
    book.active.cell(1_000_000, 500).number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert pauses(read_batches(tmp_path / "a.xlsx")) == {10_800}


def test_counters_and_second_clocks_are_no_variables(saved):
    frame = plant_rows().assign(Lfd=range(5000, 5120), Alter=np.tile(np.arange(30) / 60, 4).round(4))
    assert saved(frame.assign(total=frame.flow.cumsum())).variables == ("flow", "pH", "total")
    assert saved(frame, variables=["Lfd", "flow"]).variables == ("Lfd", "flow")


@pytest.mark.parametrize("name", ["Step", "Tag7"])
def test_two_rows_at_a_step_change_keep_whole_steps(saved, name):
    frame = plant_rows().assign(**{name: np.tile(np.arange(30) // 5 + 1, 4)})
    ends = frame[(frame[name].diff() > 0)].assign(**{name: lambda f: f[name] - 1})
    batches = saved(pd.concat([ends, frame]).sort_values("time", kind="stable"))
    assert (batches.steps, batches.lengths) == (tuple("123456"), (30,) * 4)


@pytest.mark.parametrize("night", [range(8, 26), range(3, 27)])
def test_batches_with_no_samples_overnight_are_kept(night):
    frame = plant_rows(6).assign(time=np.tile(np.arange(30.0), 6))
    frame = frame[~frame.time.isin(night) & ((frame.batch < "B3") | (frame.time % 2 == 0) | (frame.time > 28))]
    assert result("inspect", "-", stdin=frame.to_csv(index=False))["aligned"]["shape"]["batches"] == 6


@pytest.mark.parametrize(
    ("name", "good", "bad", "options"),
    [
        ("flow_quality", "192", "0", {}),
        ("flow.Status", "0x00000000", "0x808C0000", {}),
        ("flow status code", "0", "-2147483648", {}),
        ("flow valid", "1", "0", {}),
        ("flow status", "OK", "Sensor failure", {}),
        ("flow status", "0", "2", {"good": 0}),
        ("flow QC", "A", "M", {"good": "a"}),
    ],
)
def test_a_bad_flag_is_a_gap(saved, name, good, bad, options):
    frame = plant_rows().assign(**{name: [bad if row in (3, 40, 41) else good for row in range(120)]})
    values = np.vstack([batch.values for batch in saved(frame, **options)])
    assert np.argwhere(np.isnan(values)).tolist() == [[3, 0], [40, 0], [41, 0]]
    if options:
        with pytest.raises(DlsppError, match=f"{name} holds the quality code .* with good"):
            saved(frame)
        assert saved(frame, good="all").complete


def test_flags_with_one_name_belong_to_the_columns_before_them(saved):
    frame = plant_rows().assign(a=192, b=[192, 24, *[192] * 118])[["batch", "time", "flow", "a", "pH", "b"]]
    batches = saved(frame.rename(columns={"a": "Quality", "b": "Quality"}))
    assert np.argwhere(np.isnan(batches[0].values)).tolist() == [[1, 1]]


def on_change():
    cells = {0: "20", 4: "30", 10: "Bad", 14: "40", 20: "-9999", 24: "50"}
    return plant_rows().assign(set=[cells.get(row % 30, "") for row in range(120)])


def test_only_an_empty_cell_of_a_rarely_logged_variable_holds(saved):
    frame = on_change().assign(flow=lambda f: f.flow.mask(f.index.isin([2, 3, 9, *range(40, 58)])))
    held = np.repeat([20, 30, np.nan, 40, np.nan, 50], [4, 6, 4, 6, 4, 6])
    tall = frame.melt(["batch", "time"], var_name="tag").query("value != ''")
    for table in (frame, tall, frame.sample(frac=1, random_state=0)):
        values = saved(table, missing=-9999, step="none")["B1"].values
        np.testing.assert_array_equal(values[:, 2], held)
        assert np.flatnonzero(np.isnan(values[:, 0])).tolist() == [2, 3, 9]


def test_what_lies_between_rare_values_can_be_chosen(saved, tmp_path):
    assert saved(on_change(), sparse="interpolate", step="none")[0].values[:6, 2].tolist() == [
        20,
        22.5,
        25,
        27.5,
        30,
        30,
    ]
    assert np.isnan(saved(on_change(), sparse="missing", step="none")[0].values[1:4, 2]).all()
    result("fit", tmp_path / "log.csv", "--missing=-9999", "-o", tmp_path / "model")
    for name in (tmp_path / "log.csv", "-"):
        options = name, "--sparse", "interpolate"
        assert "later row" in refusal("monitor", tmp_path / "model", *options, stdin=on_change().to_csv(index=False))
