"""Matching the names that users give, and what a column's name says of its role."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache

from dlspp_cli.runtime.errors import DlsppError
from dlspp_cli.runtime.notes import listing

_ID = r"( ?(id|no|nr|num|number|nummer|name|code|ref|index|idx|count|label|号|號|编号|名|名称|番号))?"
_UNIT = r"( ?(in )?(ms|s|sec|secs|seconds|m|min|mins|minutes|h|hr|hrs|hours|d|days|utc|local))?"

#: For each role, the names that mean it, surest first. They are matched against `words(name)`.
_ROLES = {
    "batch": (
        rf"(id )?(batch|batches|批次|批|批量|バッチ|배치){_ID}",
        rf"((id|no|n|numero)( de| du)? )?(lot|wafer|run|charge|chargen|lote|lotto|партия|ロット|로트){_ID}",
        rf"(.+ )?(batch|lot|wafer|run|experiment|exp|trial|cycle|cyc|cast|melt|ansatz){_ID}|id|heat ?(id|no|number)",
    ),
    "time": (
        r"((clock|elapsed|batch|process|run|sample|local|utc|event|relative|rel) ?)?"
        r"(time|(time|t) ?stamp|date ?(and )?time|elapsed|zeit|uhrzeit|zeitstempel|tiempo|tijd|время|"
        rf"时间|時間|时刻|時刻|日時|时间戳|采样时间|日期时间|タイムスタンプ|시간){_UNIT}",
        r"date|datum|fecha|дата|日期|日付|날짜",
        r"(t|k|ts|temps|tempo|age|batch age|epoch|stamp|duration|dauer|runtime|uptime|millis|"
        r"(.+ )?time( .+)?|.+(时间|時間|時刻|zeit)|cycle|"
        r"second|minute|hour|day|week|month|year|heure|"
        rf"hora|seconds|minutes|hours|days|sec|min|h|hr|hrs){_UNIT}|"
        r"(sample|time ?step|time ?point|step|observation|obs|row|index|scan|seq|sequence|"
        rf"rec|record|data ?point|序号|采样点){_ID}",
    ),
    "step": (
        r"((recipe|process|batch|current) ?)?"
        rf"(step|phase|stage|operation|schritt|etape|etapa|fase|阶段|階段|步骤|工序|工程|ステップ|フェーズ|단계){_ID}",
    ),
    "tag": (
        r"(tag|variable|var|signal|parameter|param|sensor|point|channel|item|metric|node|field|"
        rf"位号|变量|タグ){_ID}|name",
    ),
    "value": (
        r"((tag|var|int|float|double|real|numeric|string|raw) ?)?"
        r"(value|val|reading|measurement|result|wert|messwert|valeur|valor|值|数值|値)",
    ),
    "unit": (r"(eng ?)?units?|uom|einheit|单位|単位",),
    "flag": (
        r"(.+ )?(quality|qual|status|flags?|qc|qf|valid|validity|questionable|statuscode|"
        r"(data ?)?integrity|质量码|品質)( code| flag)?( \d+)?|.+ q|(is )?good",
    ),
    "index": (r"(column|unnamed|level|index level) \d+|index|(row |record )?id",),
}


def tidy(text: str) -> str:
    """A name or label without what is invisible: padding, control characters, and how its accents are stored."""
    text = re.sub(r"[\0-\x08\x0e-\x1f\ufeff\u200b]", "", unicodedata.normalize("NFC", text))
    return re.sub(r'^"(.*)"$', r"\1", " ".join(text.split()))


def fold(text: str) -> str:
    """What is left of a name when letter case and width do not count."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def words(name: str) -> str:
    """'BatchID', 'batch_id' and 'Batch ID (text)' are all 'batch id', and so is 'Batch ID / 1'."""
    bare = re.sub(
        r"(?<=\S)\s*[(\[].*[)\]]$| / \S{1,8}$|(?<=[a-z])/(m?s|min|h|d)$",
        "",
        unicodedata.normalize("NFKC", name).strip(),
    )
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", bare).casefold().replace("é", "e")
    return " ".join(re.findall(r"[^\W_]+", spaced))


def unit_words(name: str) -> list[str]:
    """The words of a name that may be its unit, from the last to the second."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))[:0:-1] or [name]


def is_marker(tag: str) -> bool:
    """Panels log their own starts and stops under tags such as $RT_OFF$ or *** START ***."""
    return bool(re.fullmatch(r"[$*#=<!-].*[^\W\d].*[$*#=>!-]", tidy(tag)))


@cache
def rank(name: str, role: str) -> int | None:
    """How surely `name` means `role`, 0 being the surest; None if it does not."""
    return next((tier for tier, pattern in enumerate(_ROLES[role]) if re.fullmatch(pattern, words(name))), None)


def is_identifier(name: str) -> bool:
    """Whether a name such as OrderNo or Recipe ID says that its numbers are labels."""
    return bool(re.fullmatch(r".+ (id|no|nr|number|nummer|code)", words(name)))


def named(names: Iterable[str], role: str, tiers: Sequence[int] = (0, 1, 2)) -> list[str]:
    """The names that mean `role`, surest first."""
    return sorted((name for name in names if rank(name, role) in tiers), key=lambda name: (rank(name, role), name))


def match(wanted: str, names: Sequence[str]) -> str | None:
    """The one name that is meant: as typed, or but for case and spaces, or but for punctuation and a unit."""
    if wanted in names:
        return wanted
    for simplify in (fold, words):
        key = simplify(wanted)
        found = [name for name in names if simplify(name) == key]
        # 'Flow (A)' does not mean 'Flow (B)': if both have brackets, they must hold the same.
        brackets = {
            part.replace(" ", "")
            for n in (wanted, *found)
            for part in re.findall(r"(?:[(\[]| / )(.*?)[)\]]?$", fold(n))
        }
        if key and len(found) == 1 and len(brackets) < 2:
            return found[0]
    return None


def shared_stem(names: Iterable[str]) -> str | None:
    """The words of names that are numbered alike, such as 'r' for R-101 and R-102; None for other names."""
    first, *others = {re.sub(r"\d+", "#", name.strip()) for name in names}
    return words(first) if "#" in first and not others else None


def is_none(wanted: str | None, names: Sequence[str]) -> bool:
    """Whether an option says that no column has its role."""
    return wanted is not None and fold(wanted) == "none" and match(wanted, names) is None


def same_unit(one: str, other: str) -> bool:
    """Whether two units may be one: they are written alike, as °C and degC are, or one is not stated."""
    one, other = (re.sub(r"(?i)^deg(rees?)?\.? ?(?=[cfk]$)", "°", unit) for unit in (one, other))
    return not one or not other or match(one, [other]) is not None


def require(wanted: str, names: Sequence[str], what: str, option: str, exact: bool = False) -> str:
    """`match`, or an error that lists the near names."""
    if not exact and (found := match(wanted, names)) is not None:
        return found
    from difflib import get_close_matches

    folded = {fold(name): name for name in names}
    near = [folded[name] for name in get_close_matches(fold(wanted), folded)]
    others = f"The nearest: {listing(near)}." if near else f"There are: {listing(names, 12)}."
    raise DlsppError(f"The data has no {what} named '{wanted}'.", f"{others} Correct {option}, or the data.")


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Names for columns: a blank one is named by its place, and a repeated one is numbered."""
    seen: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        first = unique = tidy(name) or f"column {place}"
        copy = 1
        while unique in seen:
            copy += 1
            unique = f"{first} #{copy}"
        seen[unique] = None
    return tuple(seen)


def numbered(count: int) -> tuple[str, ...]:
    """Names for variables that have none."""
    return tuple(f"x{place}" for place in range(1, count + 1))
