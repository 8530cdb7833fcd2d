"""Quality codes, by the OPC specifications. An uncertain value is kept, and a bad one is a gap."""

import math
import re
from collections.abc import Collection

from dlspp_cli.data.batches import Roles
from dlspp_cli.read.spelling.labels import label_key
from dlspp_cli.read.spelling.names import fold, words
from dlspp_cli.read.spelling.numbers import parse_number
from dlspp_cli.runtime.errors import DlsppError

#: The values of `Roles.quality`. With LISTED, `Roles.good` are all the good codes; with None, those that were seen.
DA, UA, ALL, LISTED = "opc-da", "opc-ua", "all", "listed"

_KEPT = re.compile(r"$|good|ok\b|valid|normal|uncertain|questionable|gut\b|良好|正常")
_BAD = re.compile(r"bad|invalid|not? |schlecht|.*(err|fail|fault|time ?out)")


def code_of(text: str) -> int | None:
    """A code in decimal or hex, signed or not, as 32 bits."""
    if hexadecimal := re.fullmatch(r"(?i)(?:0x|16#)([\da-f]{1,8})|([048c][\da-f]{7})", text.strip()):
        return int(hexadecimal[1] or hexadecimal[2], 16)
    number = parse_number(text)
    return int(number) % 2**32 if math.isfinite(number) and number.is_integer() else None


def proven_scheme(texts: Collection[str]) -> str | None:
    """The scheme that some code can only belong to. 0 is bad in DA, but good in UA."""
    codes = [code for code in map(code_of, texts) if code is not None]
    if any(code >> 30 and _fits_ua(code) for code in codes):
        return UA
    return DA if any(code & 0xFC in (0xC0, 0xD8) for code in codes) else None


def needs_scheme(flag: str, text: str) -> bool:
    return _plain_verdict(flag, text) is None


def is_bad(flag: str, text: str, roles: Roles) -> bool:
    """`flag` is the name of the column in which `text` stands."""
    code = code_of(text)
    listed = any(label_key(text) == label_key(one) or (code is not None and code == code_of(one)) for one in roles.good)
    if roles.quality in (ALL, LISTED):
        return roles.quality == LISTED and not listed and bool(text.strip())
    if (verdict := _plain_verdict(flag, text)) is not None:
        return verdict
    if code is not None and roles.quality == DA:  # HDA adds bits of its own above the low byte
        return not code & 0x40
    if code is not None and roles.quality == UA and _fits_ua(code):
        return bool(code >> 31)
    if listed:
        return False
    raise DlsppError(
        f"{flag} holds the quality code '{text.strip()}', whose meaning is not known.",
        "Name the codes that mean good with --good, or their scheme, as in --good opc-da; --good all keeps every "
        f"value. If {flag} is a measurement, name it in --variables.",
    )


def _plain_verdict(flag: str, text: str) -> bool | None:
    """Words speak for themselves, and so do yes and no in a column whose name is a question."""
    if _KEPT.match(fold(text)) or _BAD.match(fold(text)):
        return not _KEPT.match(fold(text))
    answer = parse_number(text)
    if answer in (0, 1) and words(flag).endswith("questionable"):
        return False
    yes_is_good = words(flag).endswith(("valid", "validity", "good")) or fold(text) in ("true", "false")
    return answer == 0 if answer in (0, 1) and yes_is_good else None


def _fits_ua(code: int) -> bool:
    """Two bits are reserved, and the lowest ten are used only where bit 10 says so."""
    return not code & 0x3000_0000 and bool(code & 0x400 or not code & 0x3FF)
