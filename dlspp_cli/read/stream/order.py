"""What a stream does with a row whose time is late, or far ahead."""

from collections.abc import Iterable


class Order:
    """`horizon` is the longest pause within a batch that is believed; a wrong date would make every later row late."""

    def __init__(self, horizon: float) -> None:
        self._horizon = horizon
        self._latest: dict[str, float] = {}

    def admit(self, batch: str, times: Iterable[float], bounded: bool) -> str | None:
        """Take all of a batch's next times, or none and say why. The horizon counts only if it is `bounded`."""
        latest = self._latest.get(batch)
        for time in times:
            if latest is not None and time <= latest:
                return f"it comes late, as batch {batch} has already reached its time"
            if latest is not None and bounded and time - latest > self._horizon:
                return f"its time lies far beyond the end of batch {batch}"
            latest = time
        if latest is not None:
            self._latest[batch] = latest
        return None

    def forget(self, batch: str) -> None:
        self._latest.pop(batch, None)
