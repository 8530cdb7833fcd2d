from dataclasses import dataclass
@dataclass(frozen=True)
class Count:
    phases: int
    ends: tuple
    reason: str
    clear: bool = True
    runners_up: tuple = ()
def choose_count(ranking, min_length, most=None):
    return Count(2, (), "")
def refined(ranking, count, min_length): ...
