"""A page keeps to its size. The abnormal batches are served first, and it says what it left out."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlspp_cli.report import page as frame
from dlspp_cli.report.batches.course import Course
from dlspp_cli.report.batches.room import FEWEST_POINTS, Wish, room_notes, share_room
from tests.processes import generate
from tests.support import run


@given(st.integers(1, 60), st.integers(0, 60), st.integers(1, 500), st.integers(0, 400_000))
def test_no_batch_gets_more_than_a_worse_one(count, abnormal, points, room):
    wishes = [Wish(10, points, 0, place < abnormal) for place in range(count)]
    shares = share_room(wishes, room)
    assert shares == sorted(shares, reverse=True)
    assert sum(10 * share.points * (1 + share.full) for share in shares) <= room
    assert all(share.points >= min(FEWEST_POINTS, points) for share in shares if share.points)
    assert bool(room_notes(wishes, shares)) == any(share.points < points for share in shares)


@given(st.integers(0, 499), st.integers(1, 499), st.sampled_from([-9.0, 9.0]))
def test_thinning_keeps_a_spike(place, points, size):
    away = np.random.default_rng(0).uniform(-1, 1, (1, 500))
    away[0, place] = size
    thinned = Course(np.arange(500.0), np.arange(500), away).thinned(points)
    [kept] = np.flatnonzero(thinned.away[0] == size)
    assert len(thinned.clock) == points and abs(thinned.samples[kept] - place) <= 250 / points + 1


@pytest.fixture
def history(tmp_path):
    """Batch 58 is abnormal, and batch 101 has one wild value."""
    values = generate(0, 120, 5, 200, 2).values
    values[57, 2, 80:] += 12 * values[:, 2].std(axis=0).mean()
    values[100, 0, 150] = values[:, 0].max() + np.ptp(values[:, 0])
    np.savez(
        path := tmp_path / "data.npz",
        X=values,
        variables=[f"tag{n}" for n in range(5)],
        batches=[f"B{n + 1}" for n in range(120)],
    )
    return path, values


def test_a_full_page_thins_the_normal_batches_and_still_names_any_spike(read, history, tmp_path, monkeypatch):
    (path, values), given = history, ["-C", 2, "-A", 1, "-d", 0, "-o", tmp_path]
    assert run("partition", path, *given).code == 0
    limit = (tmp_path / "report.html").stat().st_size - 400_000
    monkeypatch.setattr(frame, "MOST_BYTES", limit)
    monkeypatch.setattr(frame, "LEAST_ROOM", 0)
    assert run("partition", path, *given).code == 0
    assert (tmp_path / "report.html").stat().st_size <= limit

    reader = read(tmp_path)
    cautions, card = reader.page.get_by_label("Keep in mind").inner_text(), reader.page.locator("#batch")
    assert "To stay small, this page draws" in cautions and "points a line" in cautions
    assert reader.point_at(reader.chart("tag0"), 151, values[100, 0, 150]).startswith("B101\n")
    reader.search("B58")
    assert card.inner_text() == "B58: set aside as abnormal: tag2 high"
    reader.search("B3")
    assert "points for 200 samples" in card.inner_text()
