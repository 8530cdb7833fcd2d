"""The options of a monitor's limits."""

from dataclasses import dataclass

from dlspp_cli.runtime.checks import choice, finite, refuse, settle

LIMIT_KINDS = ("calibrated", "theory")


@dataclass(frozen=True)
class MonitorSettings:
    """How often normal batches may pass a limit: `confidence` is for their samples, `alarm_share` for alarms."""

    limits: str = "calibrated"
    confidence: float = 0.99
    alarm_share: float = 0.05

    def __post_init__(self) -> None:
        settle(
            self,
            limits=choice("limits", self.limits, LIMIT_KINDS),
            confidence=finite("confidence", self.confidence),
            alarm_share=finite("alarm_share", self.alarm_share),
        )
        if not 0.5 <= self.confidence < 1:
            refuse("confidence", self.confidence, "0.5 up to below 1, such as 0.99")
        if not 0 < self.alarm_share <= 0.5:
            refuse("alarm_share", self.alarm_share, "above 0 up to 0.5, such as 0.05")
