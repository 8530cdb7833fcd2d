"""The options that say what to predict, and from what."""

from dataclasses import dataclass

from dlspp_cli.runtime.checks import settle, texts


@dataclass(frozen=True)
class QualitySettings:
    """`targets` and `conditions` name columns of the outcomes, or of the data."""

    targets: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        settle(self, targets=texts(self.targets), conditions=texts(self.conditions))
