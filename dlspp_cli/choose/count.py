"""C: as many phases as have boundaries that pass their test, and how sure that is."""

from dataclasses import dataclass, replace
from operator import attrgetter

from dlspp_cli.choose.elimination import Elimination
from dlspp_cli.choose.significance import Verdict
from dlspp_cli.data.phases import Ends
from dlspp_cli.runtime.notes import listing

#: A count is clear if no cut's evidence is within this factor of what is needed.
MARGIN = 1.5

_by_evidence = attrgetter("evidence")


@dataclass(frozen=True)
class Count:
    """The chosen partition, and the verdicts on the cuts that passed and on those that failed.

    Where the count is not `clear`, `runners_up` are the next best.
    """

    ends: Ends
    reason: str
    runners_up: tuple[int, ...]
    kept: list[Verdict]
    dropped: list[Verdict]

    @property
    def phases(self) -> int:
        return len(self.ends)

    @property
    def clear(self) -> bool:
        return not self.runners_up

    @property
    def weakest(self) -> Verdict | None:
        return min(self.kept, key=_by_evidence, default=None)

    @property
    def nearest_miss(self) -> Verdict | None:
        return max(self.dropped, key=_by_evidence, default=None)


def choose_count(elimination: Elimination, most: int | None = None) -> Count:
    """The number of phases, at most `most`, and their ends."""
    passed = elimination.passed
    found = Count(passed.ends, "", (), passed.kept, elimination.dropped)
    count, weakest, miss = found.phases, found.weakest, found.nearest_miss
    if most is not None and most < count:
        reason = f"--max-phases stops short of the {count} phases that pass the test"
        return replace(found, ends=elimination.refined(most), reason=reason, runners_up=(count,))
    if obstacle := elimination.test.obstacle:
        return replace(found, reason=f"{obstacle}; give --phases", runners_up=(2,))
    drifts = count == 1 and any(cut.difference > MARGIN for cut in found.dropped)
    too_few = drifts or (miss is not None and miss.evidence * MARGIN > 1)
    gradual = [cut.place for cut in found.kept if cut.gradual]
    too_many = bool(gradual) or (weakest is not None and weakest.evidence < MARGIN)
    runners_up = (count - 1,) * too_many + (count + 1,) * too_few
    reason = "what changes does so gradually" if drifts else _margins(weakest, miss)
    if gradual:
        reason += f". The change at {listing(gradual, 4)} is large but gradual"
    if runners_up:
        reason += f", so there is no clear elbow; see also C = {' and '.join(map(str, runners_up))}"
    return replace(found, reason=reason, runners_up=runners_up)


def _margins(weakest: Verdict | None, miss: Verdict | None) -> str:
    if weakest is None:
        return f"the best cut has {_times(miss.evidence)} the evidence needed" if miss else "there is nothing to cut"
    rival = f", and the best cut left out {_times(miss.evidence)}" if miss else ""
    return f"the weakest boundary has {_times(weakest.evidence)} the evidence needed{rival}"


def _times(evidence: float) -> str:
    return f"{evidence:,.{2 * (evidence < 10)}f} times"
