"""Work beside a block is done in order by its end, and its errors are not lost."""

import threading

import pytest

from dlspp_cli.runtime import parallel
from dlspp_cli.runtime.parallel import beside, spread


@pytest.fixture(autouse=True, params=[1, 2])
def cores(request, monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: request.param)


def test_work_beside_a_block_is_done_in_order():
    done = []
    with beside(done.append, range(5)):
        assert spread(abs, [-1, -2]) == [1, 2]
    assert done == list(range(5))


def test_its_error_is_raised_at_the_end_of_the_block():
    with pytest.raises(ZeroDivisionError), beside(lambda number: 1 / number, [1, 0]):
        pass


def test_an_error_in_the_block_spares_the_items_that_are_left():
    begun, failed, emptied = [], threading.Event(), threading.Event()

    def items():
        yield from range(5)
        emptied.set()

    def work(item):
        begun.append(item)
        failed.wait()

    with pytest.raises(KeyError), beside(work, items()):
        raise KeyError
    failed.set()
    assert parallel.cores() == 1 or emptied.wait()
    assert begun in ([], [0])
