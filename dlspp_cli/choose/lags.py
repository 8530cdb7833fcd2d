from dataclasses import dataclass
@dataclass(frozen=True)
class LagChoice:
    lags: int
    reason: str
def choose_lags(material):
    return LagChoice(1, "")
