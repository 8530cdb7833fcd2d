"""The error that users are meant to read."""


class DlsppError(ValueError):
    """Bad input or an impossible setting: what is wrong and where, then what to do about it."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"
