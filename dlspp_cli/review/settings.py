"""The options of the screening."""

from dataclasses import dataclass

from dlspp_cli.runtime.checks import settle, texts


@dataclass(frozen=True)
class ScreenSettings:
    """`keep_batches` are never set aside. The one name "all" skips the screening."""

    keep_batches: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        settle(self, keep_batches=texts(self.keep_batches))

    @property
    def skipped(self) -> bool:
        return [name.lower() for name in self.keep_batches] == ["all"]
