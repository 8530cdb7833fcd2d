"""Commands and options as they are typed into this platform's shell."""

import os
import re
import shlex
from collections.abc import Iterable


def typed(words: Iterable[str]) -> str:
    """Quoted for a POSIX shell or, on Windows, in the double quotes that both cmd and PowerShell take."""
    return " ".join(map(_windows_word if os.name == "nt" else shlex.quote, words))


def name_list(names: Iterable[str]) -> str:
    """The value of an option that takes several names."""
    return ",".join(f'"{name}"' if "," in name else name for name in names)


def typed_option(flag: str, names: Iterable[str]) -> str:
    return typed([flag, name_list(names)])


def _windows_word(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\+-]+", word):
        return word
    # Backslashes are doubled only before a quote, the closing one included.
    return '"' + re.sub(r'(\\*)("|$)', lambda end: end[1] * 2 + end[2] * 2, word) + '"'
