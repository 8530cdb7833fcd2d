"""The last lines of a text table: a total or a footer is no sample, and a line may have been cut off."""

import re

from dlspp_cli.read.spelling.numbers import is_number, means_no_value, parse_number
from dlspp_cli.read.text.dialect import split_rows

SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average|avg|mean|m(in|ax)(imum)?|合计|合計|总计|平均):?")
_FOOTER = re.compile(r"[^\W\d].* .*|```|\x1a|\(\d+ \w.*\)|\d+ (rows|records)\b.*|(?i:end|eof)")
_LINES = 40


def without_footer(block: str, separator: str) -> tuple[str, list[str]]:
    """The last block of a file without its summary rows, and those."""
    rows, end, footer = _last_rows(block, separator), len(block), []
    for _ in range(footer_rows(rows)):
        start = block.rfind("\n", 0, end) + 1
        footer += [block[start:end]] * any(rows.pop())
        end = max(start - 1, 0)
    return block[: end + 1] if end else "", footer


def footer_rows(rows: list[list[str]]) -> int:
    """How many of a table's last rows are empty, or sum it up."""
    kept = len(rows)
    while kept and (not any(rows[kept - 1]) or _is_summary(rows[kept - 1], rows[: kept - 1])):
        kept -= 1
    return len(rows) - kept


def is_cut_off(block: str, separator: str) -> bool:
    """Whether a file ends with no line break, in a line that falls short of what all those above it keep to."""
    *above, row = _last_rows(block, separator)
    above = [other for other in above if any(other)]
    if not any(row):
        return False
    if block.rpartition("\n")[2].count('"') % 2 or (above and len(row) < min(map(len, above))):
        return True
    return _is_cut_cell(row[-1], [other[-1] for other in above])


def _last_rows(block: str, separator: str) -> list[list[str]]:
    lines = block.rsplit("\n", _LINES)[-_LINES:]
    return [[cell.strip() for _, row in split_rows([line], separator) for cell in row] for line in lines]


def _is_summary(row: list[str], above: list[list[str]]) -> bool:
    cells = [cell for cell in row if cell]
    if any(cells[0] in other for other in above):
        return False
    if SUMMARY.fullmatch(cells[0]):
        return True
    wide = any(sum(map(bool, other)) > 1 for other in above)
    return wide and len(cells) == 1 and bool(_FOOTER.fullmatch(cells[0]))


def _is_cut_cell(last: str, others: list[str]) -> bool:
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
