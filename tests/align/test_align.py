"""Uneven batches come onto one time axis, and phases find their way back to each batch's rows."""

import numpy as np
import pandas as pd
import pytest

from dlspp_cli.align import own_rows
from dlspp_cli.align.fit import align
from dlspp_cli.align.methods.warping import TimeWarp
from dlspp_cli.align.sampling import track
from dlspp_cli.align.settings import AlignSettings
from dlspp_cli.data.batches import Batch
from dlspp_cli.read.load import read_batches
from dlspp_cli.read.settings import ReadSettings
from dlspp_cli.runtime.errors import DlsppError
from tests.benchmarks.alignment_accuracy import TOLERANCE, worst_errors
from tests.warped import warped_batches


def aligned(data, method="auto", indicator=None):
    return align(read_batches(data, ReadSettings()), AlignSettings(method, indicator))


def batch_phases(result, ends):
    return own_rows.batch_phases(result.batches, result.positions, ends, result.clocks)


def cube_of(result):
    return np.concatenate(list(result.cube.chunks()))


def said(result):
    return " ".join(note.message for note in result.notes)


def recipe_batch(*lengths, steps=("fill", "heat", "drain"), seed=0):
    """A setpoint that depends on the step alone, and a noisy level."""
    step = np.repeat(steps, lengths)
    setpoint = pd.Series(step).map({"fill": 0.1, "heat": 80.3, "drain": 20.7, "wait": 80.3})
    time = pd.date_range("2024-05-13 08:00", periods=len(step), freq="min")
    level = np.random.default_rng([seed, *lengths]).normal(size=len(step))
    return pd.DataFrame({"time": time, "step": step, "setpoint": setpoint, "level": level})


RECIPE = [recipe_batch(10, 20, 8), recipe_batch(14, 17, 9), recipe_batch(7, 31, 5)]


def test_steps_get_their_median_lengths_and_map_back_to_each_batchs_rows():
    result = aligned(RECIPE)
    assert (result.method, result.step_ends, result.recipe) == ("step", (10, 30, 38), ("fill", "heat", "drain"))
    assert (cube_of(result)[:, 0] == np.repeat([0.1, 80.3, 20.7], [10, 20, 8])).all()
    rows = pd.DataFrame(batch_phases(result, result.step_ends))
    assert rows.length.tolist() == [10, 20, 8, 14, 17, 9, 7, 31, 5]
    assert rows.iloc[4].tolist() == ["2", 2, 15, 31, 17, "2024-05-13 08:14:00", "2024-05-13 08:30:00", 17 * 60]


def test_batches_that_were_cut_short_are_named_and_left_out():
    result = aligned([*RECIPE, recipe_batch(4, 4, 4), recipe_batch(12, 22, 0)])
    assert result.batches.names == ("1", "2", "3")
    assert "under half the median duration): batch 4." in said(result)
    assert "never reaching step drain): batch 5." in said(result)


def test_a_skipped_step_is_a_gap_and_an_extra_one_joins_the_one_before():
    odd = [recipe_batch(0, 22, 9), recipe_batch(9, 10, 12, 8, steps=("fill", "heat", "wait", "drain"))]
    result = aligned(RECIPE + odd)
    assert batch_phases(result, result.step_ends)["length"][9:] == [1, 21, 9, 9, 22, 8]
    assert np.ptp(cube_of(result)[:, 0], axis=0).max() == 0
    assert "usual order in 4, 5" in said(result)


def test_equal_batches_are_left_alone():
    values = np.random.default_rng(0).normal(size=(5, 3, 40))
    result = aligned(values)
    assert result.method == "none"
    assert np.shares_memory(result.cube.load(np.arange(5)), values)


def test_lost_rows_and_jitter_do_not_shift_the_samples():
    random = np.random.default_rng(1)
    values = random.normal(size=(6, 100, 2))
    values[:, :, 1] = np.sin(np.arange(100) / 3)
    frames = [
        pd.DataFrame(v, columns=["a", "b"]).assign(time=np.arange(100) + random.uniform(0, 0.2, 100)) for v in values
    ]
    lost = [[0], [99], [5, 6], [50, 52, 54, 56], [1, 70], [20]]
    result = aligned([frame.drop(rows) for frame, rows in zip(frames, lost, strict=True)])
    changed = cube_of(result).transpose(0, 2, 1) != values
    assert [np.flatnonzero(batch[:, 0]).tolist() for batch in changed] == lost
    assert not changed[:, :, 1].any()


def test_uneven_sampling_is_resampled_on_time():
    random = np.random.default_rng(2)
    times = [np.r_[0, np.sort(random.uniform(0, 100, 150)), 100] for _ in range(8)]
    result = aligned([pd.DataFrame({"time": time, "ramp": 2 * time + number}) for number, time in enumerate(times)])
    expected = np.linspace(0, 200, result.cube.samples) + np.arange(8)[:, None]
    np.testing.assert_allclose(cube_of(result)[:, 0], expected, atol=0.7)


def test_a_logger_that_runs_slower_in_one_step_leaves_no_gaps():
    times = [np.r_[np.arange(60), np.arange(60, end, 4)] for end in (130, 138, 146)]
    result = aligned([pd.DataFrame({"time": time, "ramp": 2.0 * time}) for time in times], "linear")
    np.testing.assert_allclose(cube_of(result)[:, 0], [np.linspace(0, 2 * time[-1], 137) for time in times])


def test_an_indicator_puts_each_of_its_values_at_one_sample():
    random, frames = np.random.default_rng(3), []
    for length in (70, 90, 100, 120, 105):
        progress = np.linspace(0, 1, length) ** random.uniform(0.6, 1.6)
        frames.append(pd.DataFrame({"left": 100 - 100 * progress, "peak": np.exp(-50 * (progress - 0.4) ** 2)}))
    result = aligned(frames, "indicator", "LEFT")
    assert (result.indicator, np.ptp(cube_of(result)[:, 0], axis=0).max()) == ("left", 0)
    assert (
        np.ptp(cube_of(result)[:, 1], axis=0).max()
        < 0.02
        < 0.3
        < np.ptp(cube_of(aligned(frames, "linear"))[:, 1], axis=0).max()
    )
    with pytest.raises(DlsppError, match=r"peak does not keep rising.*monotone: left"):
        aligned(frames, "indicator", "peak")


@pytest.mark.parametrize("method", ["auto", "linear", "dtw", "indicator"])
def test_alignment_keeps_to_the_range_and_ignores_units_and_order(method):
    batches, _ = warped_batches(0, count=10, samples=80, variation=0.01)
    for values in batches:
        values[20:32, 1] = np.nan if len(values) % 3 == 0 else values[20:32, 1]
    frames = {str(name): pd.DataFrame(values, columns=list("abcdef")) for name, values in enumerate(batches)}
    indicator = "e" if method == "indicator" else None
    plain = cube_of(aligned(frames, method, indicator))
    everything = np.vstack(batches)
    assert (np.nanmin(everything, axis=0) <= plain.min(axis=(0, 2))).all()
    assert (np.nanmax(everything, axis=0) >= plain.max(axis=(0, 2))).all()
    scale, offset = np.array([1e-12, 1e9, 1, -3, 1, 1]), np.array([0, 0, 1e6, 0, 0, 0])
    other = {name: (frames[name] * scale + offset).iloc[:, ::-1] for name in reversed(frames)}
    again = (cube_of(aligned(other, method, indicator))[::-1, ::-1] - offset[:, None]) / scale[:, None]
    np.testing.assert_allclose(again, plain, atol=1e-5)


def test_auto_does_not_warp_noise():
    random = np.random.default_rng(4)
    assert aligned([random.normal(size=(length, 4)) for length in range(90, 110)]).method == "linear"


def test_boundaries_in_each_batchs_own_rows_are_near_the_truth(tmp_path):
    errors = np.concatenate([worst_errors(tmp_path, seed) for seed in (1, 2)])
    assert np.mean(errors <= TOLERANCE) >= 0.9


@pytest.mark.parametrize(
    ("data", "method", "message"),
    [
        (RECIPE[:1], "auto", "one batch"),
        (RECIPE, "none", "38 to 43 samples"),
        (RECIPE, "indicator", "needs indicator"),
        (RECIPE, "spline", "cannot be 'spline'"),
        ([frame[["level"]] for frame in RECIPE], "step", "no step column"),
        ([RECIPE[0], recipe_batch(2, 2, 2)], "auto", "Fewer than two"),
    ],
)
def test_what_cannot_be_aligned_is_refused(data, method, message):
    with pytest.raises(DlsppError, match=message):
        aligned(data, method)


def timed_runs(start="2024-05-13 08:00", count=8):
    """Runs of 60 minutes, a day apart."""
    random, shape = np.random.default_rng(5), np.sin(np.arange(60)[:, None] / [9, 14])
    return [
        pd.DataFrame(shape + random.normal(0, 0.05, shape.shape), columns=["a", "b"]).assign(
            time=pd.date_range(start, periods=60, freq="min") + pd.Timedelta(days=day)
        )
        for day in range(count)
    ]


def paused(frame, minutes, row=20):
    return frame.assign(time=frame.time + pd.to_timedelta(minutes * (frame.index >= row), "min"))


@pytest.mark.parametrize(("minutes", "until"), [(30, "08:50"), (180, "11:20")])
def test_a_jump_of_the_clock_is_named_and_warps_nothing(minutes, until):
    runs = timed_runs()
    result = aligned([paused(runs[0], minutes), *runs[1:]])
    assert result.method == "none"
    np.testing.assert_array_equal(cube_of(result), cube_of(aligned(runs)))
    assert f"1 (from 2024-05-13 08:19:00 to 2024-05-13 {until}:00)" in said(result)
    assert batch_phases(result, (20, 60))["start_time"][1] == f"2024-05-13 {until}:00"


def test_the_hour_that_is_skipped_in_spring_is_not_guessed_silently():
    runs = timed_runs("2024-03-31 01:40")
    text = said(aligned([paused(runs[0], 60), *runs[1:]]))
    assert "1 (after 2024-03-31 01:59:00): rows may be lost, or the clocks may have gone forward" in text


def test_lost_rows_stay_a_gap():
    runs = timed_runs()
    result = aligned([runs[0].drop(range(10, 37)), *runs[1:]])
    assert (result.method, result.cube.batches) == ("none", 8)
    assert "1 (from 2024-05-13 08:09:00 to 2024-05-13 08:37:00): taken for gaps" in said(result)


def test_an_odd_batch_is_left_out_with_its_cause_and_the_rest_left_alone():
    first, second, *others = timed_runs()
    wild = first.assign(time=first.time.mask(first.index == 30, pd.Timestamp("1970-01-01")))
    for odd, cause in [
        (pd.concat([first, second]), "two runs under one name: 1 (from 2024-05-13 08:59:00 to 2024-05-14 08:00:00)"),
        (wild, "far from the rest of the batch: 1 (from 1970-01-01 00:00:00 to"),
        (paused(first[:45], 300), "longer than the rest of the batch: 1 (from 2024-05-13 08:19:00"),
    ]:
        result = aligned([odd, *others])
        assert cause in said(result)
        np.testing.assert_array_equal(cube_of(result), cube_of(aligned(others)))


@pytest.mark.parametrize("kept", [slice(45), slice(15, None)], ids=["end lost", "start lost"])
def test_a_batch_that_lost_an_end_keeps_its_place_and_the_rest_are_left_alone(kept):
    first, *others = timed_runs()
    result, whole = aligned([first[kept], *others]), cube_of(aligned([first, *others]))
    assert "only those of another length: 1." in said(result)
    np.testing.assert_allclose(cube_of(result)[1:], whole[1:])
    np.testing.assert_allclose(cube_of(result)[0, :, kept], whole[0, :, kept])


def test_a_lone_slow_batch_is_stretched():
    first, *others = timed_runs()
    slow = pd.DataFrame(np.sin(np.linspace(0, 59, 80)[:, None] / [9, 14]), columns=["a", "b"])
    slow["time"] = pd.date_range(first.time[0], periods=80, freq="min")
    np.testing.assert_allclose(cube_of(aligned([slow, *others]))[0], np.sin(np.arange(60) / [[9], [14]]), atol=0.05)


def test_idle_rows_under_one_label_are_no_batch():
    runs = timed_runs(count=14)
    result = aligned([pd.concat([run[-1:] for run in runs]), *runs])
    assert result.cube.batches == 14
    assert "over 10 times the median duration: batch 1" in said(result)


def test_an_uneven_clock_that_all_share_is_pointed_out():
    assert "pace changes at sample 30" in said(aligned([run.drop(range(30, 60, 2)) for run in timed_runs()]))


def test_names_that_all_recur_are_refused_but_a_hold_in_every_batch_is_not():
    runs = timed_runs()
    with pytest.raises(DlsppError, match=r"two runs under one name: 1 \(from 2024-05-13 08:59:00"):
        aligned([pd.concat(pair) for pair in zip(runs[:4], runs[4:], strict=True)])
    held = aligned([paused(run, 300, row=30) for run in runs])
    assert held.cube.samples == 60
    assert "pause for most of their time" in said(held)


def test_batches_are_warped_together_as_each_would_be_alone():
    runs = warped_batches(0, count=12, samples=80, missing=0)[0]
    warp, tracks = TimeWarp.learn(runs, 80), [track(Batch("", values), None) for values in runs]
    np.testing.assert_allclose(warp.ticks_of(tracks), [warp.ticks(one) for one in tracks], atol=1e-6)
