"""The last lines of a text table: a total or a footer is no sample, and a line may have been cut off."""

import re

from dlspp_cli.errors import DlsppError
from dlspp_cli.notes import Note
from dlspp_cli.read.dialect import split_rows
from dlspp_cli.read.numbers import is_number, means_no_value, parse_number

SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average|avg|mean|m(in|ax)(imum)?|合计|合計|总计|平均):?")
_FOOTER = re.compile(r"[^\W\d].* .*|```|\x1a|\(\d+ \w.*\)|\d+ (rows|records)\b.*|(?i:end|eof)")
_LINES = 40


def check_ending(block: str, separator: str, name: str, line: int, notes: list[Note]) -> str:
    """The last block of a file, which follows `line` lines, without its summary rows."""
    lines = block.rsplit("\n", _LINES)
    body = lines[:1] if len(lines) > _LINES else []
    lines = lines[len(body) :]
    rows = [[cell.strip() for _, row in split_rows([text], separator) for cell in row] for text in lines]
    whole = len(lines)
    while rows and (not any(rows[-1]) or _is_summary(rows[-1], rows[:-1])):
        if any(rows.pop()):
            notes.append(Note("footer", "changed", f"Left out a line below the table: '{lines[-1].strip()[:40]}'."))
        lines.pop()
    if len(lines) == whole and _is_cut(lines[-1], rows[-1], [row for row in rows[:-1] if any(row)]):
        raise DlsppError(
            f"{name} seems cut off in line {line + block.count(chr(10)) + 1:,}, its last: '{lines[-1][-60:]}'.",
            "Export it again, or remove that line. If the line is whole, end it with a line break.",
        )
    return "\n".join([*body, *lines, ""])


def _is_summary(row: list[str], above: list[list[str]]) -> bool:
    cells = [cell for cell in row if cell]
    if any(cells[0] in other for other in above):
        return False
    if SUMMARY.fullmatch(cells[0]):
        return True
    wide = any(sum(map(bool, other)) > 1 for other in above)
    return wide and len(cells) == 1 and bool(_FOOTER.fullmatch(cells[0]))


def _is_cut(text: str, row: list[str], above: list[list[str]]) -> bool:
    """For a last line with no line break: whether it falls short of what all the lines above it keep to."""
    if text.count('"') % 2 or (above and len(row) < min(map(len, above))):
        return True
    last, others = row[-1], [other[-1] for other in above]
    if len(others) < 5 or not all(others):
        return False
    if not all(map(is_number, others)):
        shorter = len(last) < min(map(len, others)) and any(other.startswith(last) for other in others)
        return shorter or not last
    if not is_number(last):
        return not re.search(r"[^\W\deE]", last) and not (means_no_value(last) and last != "-")
    return last[-1] in ".," or _lacks_digits(last, others)


def _lacks_digits(number: str, others: list[str]) -> bool:
    own, decimals = _decimals(number), {_decimals(other) for other in others}
    if len(decimals) == 1 and own < min(decimals) and any(other.endswith("0") for other in others):
        return True  # the format is fixed, as it keeps zeros at the end
    if own:
        return own < min(decimals) - 1 and not number.endswith("0")
    return 0 < 5 * abs(parse_number(number)) < min(abs(parse_number(other)) for other in others)


def _decimals(number: str) -> int:
    """The characters from the decimal mark on."""
    return len(re.sub(r"^[^.,]*", "", number))
