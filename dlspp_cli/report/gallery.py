"""Which batches the monitor's report draws."""

from collections.abc import Sequence

from dlspp_cli.monitor.running import RunningBatch, Scored

MOST_BATCHES = 12


class Gallery:
    """Keeps the rows of the batches that came nearest to an alarm, or went furthest past one."""

    def __init__(self) -> None:
        self._running: dict[str, list[Scored]] = {}
        self.chosen: list[tuple[RunningBatch, list[Scored]]] = []

    def add(self, pieces: Sequence[Scored], closed: Sequence[RunningBatch]) -> None:
        for scored in pieces:
            self._running.setdefault(scored.batch, []).append(scored)
        self.chosen += [(run, self._running.pop(run.name)) for run in closed]
        self.chosen.sort(key=lambda entry: -entry[0].highest)
        del self.chosen[MOST_BATCHES:]
