"""The largest jobs that are taken on. Anything larger is refused before it allocates."""

from dlspp_cli.runtime.errors import DlsppError

MAX_BYTES = 8 * 2**30


def require_memory(needed: float, job: str, remedy: str) -> None:
    """Refuse `job`, a noun phrase, if it needs more bytes than any one step may hold."""
    if needed > MAX_BYTES:
        raise DlsppError(
            f"{job} would need about {needed / 2**30:,.0f} GB of memory; the limit is {MAX_BYTES >> 30} GB.", remedy
        )
