"""How people spell numbers, dates and "missing" in a cell. Patterns are RE2, run by Arrow."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .grid import Cells, flags, matches

# In a text column, "none" or "unknown" may well be a category, so fewer words mean missing.
MISSING_TEXT = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", r"\N"]
MISSING = (
    r"(?i)^(|#?n[./]?a\.?|-?nan|nat|null|\(null\)|none|nil|missing|unknown|\(blank\)|<na>|\\n"
    r"|n[./]?d\.?|k\.? ?a\.?|not (available|applicable)|[-–—.?/_*]+|无|暂无|空|空值|缺|缺失|未知)$"
)
NO, YES = ("0", "false", "no", "n", "否"), ("1", "true", "yes", "y", "是")
SPREADSHEET_ERROR = r"(?i)^(#[a-z/0]+[!?]|#+|[+-]?(inf|infinity|∞))$"
CODE = r"^\s*(0\d+|\d{16,}|\+\d{8,})\s*$"  # digits that a number would not give back
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?"
DATE = (
    r"(?i)^((\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|\d{4}[-/]\d\d?"
    rf"|\d{{4}}年\d\d?月(\d\d?日)?|(\d\d?[- ])?{_MONTH}[- ](\d\d?,? )?\d{{2,4}})([t ]{_TIME})?"
    rf"|{_TIME}|-?\d{{1,6}}:\d\d:\d\d([.,]\d+)?)$"
)

CURRENCY = r"(?:US|HK|NT|[ACRS])?\$|[€£¥₹₩₽₺₫฿₪₴₱]|USD|EUR|GBP|CNY|RMB|JPY|CHF|INR|kr\.?|zł|Kč|元"
UNIT = (
    r"[%‰]|°[CF]?|(?i:[kmμ]?g|[kcmμn]?m(?:\^[23]|/[sh])?|[mμ]?[ls]|lbs?|oz|in|ft|mi|mph|min|h"
    r"|hrs?|sec|(?:day|week|month|year|yr|hour|minute|second)s?|[kmg]b|k?wh?|k?hz|[hk]?pa|kcal"
    r"|ppm|mmhg|bpm|pcs|stk\.?|stück|std\.?|tage?|jahre?|euros?|pts?|points?|units?|orders?|visits?|times)"
    r"|[千毫]?克|公斤|斤|吨|[千厘毫]?米|公里|平方?米|岁|天|小时|分钟?|秒"
    r"|[次个人件单笔台户份箱张]|个月|美元|度"
)
_MYRIADS, _MYRIAD = {"万": 4, "亿": 8}, "(?: ?[万亿])"  # the zeros that each stands for
_THOUSANDS, _THOUSAND = {"K": 3, "k": 3, "M": 6, "B": 9}, "(?: ?[KkMB])"  # of money only
_UNIT_IN_CELL = re.compile(rf"^[-+( ]*({CURRENCY})|[\d)]{_MYRIAD}? ?({CURRENCY}|{UNIT})[-) ]*$")

_DIGITS = {
    ".": r"((\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}|[1-9]\d{0,2}([ ']\d{3})+)(\.\d*)?"
    r"|\.\d+)([eE][+-]?\d+)?",
    ",": r"((\d+|[1-9]\d{0,2}(\.\d{3})+|[1-9]\d{0,2}([ ']\d{3})+)(,\d+)?|,\d+)([eE][+-]?\d+)?",
}
OTHER_MARK = {".": ",", ",": "."}
EITHER_WAY = r"^\D*[1-9]\d{0,2}[.,]\d{3}\D*$"  # 1.234 and 1,234


@dataclass(frozen=True)
class Style:
    """How one column writes its numbers."""

    mark: str = "."
    unit: str = ""


def tidy(text: pa.Array) -> pa.Array:
    """Trim, and bring full-width digits, odd spaces and typographic signs to ASCII."""
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pc.replace_substring_regex(text, r"\p{No}", r"^\0")  # 10² must not become 102
        text = pc.utf8_normalize(text, "NFKC")
        text = pc.replace_substring_regex(text, r"[−–‐]", "-")
        text = pc.replace_substring_regex(text, r"\p{Cf}", "")
        text = pc.replace_substring(text, "’", "'")
        text = pc.replace_substring(text, "Ԫ", "元")  # UTF-8 and GBK write these two alike
    return pc.utf8_trim_whitespace(text)


def _signed(digits: str, before: str, after: str) -> str:
    amount = rf"{before} *{digits} *{after}"
    bracketed = rf"{before} *\( *{amount} *\) *{after}"
    return rf"^({before} *[+-]? *{amount}|{bracketed}|{amount} *- *{after})$"


# Only a currency stands before its number: m1, s2 and H3 are names.
_ANY_NUMBER = _signed(
    f"({_DIGITS['.']}|{_DIGITS[',']}){_MYRIAD}?", f"({CURRENCY})?", f"({CURRENCY}|{UNIT})?"
)
_ANY_NUMBER += rf"|^[-(]?({CURRENCY}) *[-(]?[\d.,]+{_THOUSAND}\)?$"


def look_like_numbers(tidied: pa.Array) -> np.ndarray:
    """Which cells are numbers in some style."""
    found = matches(tidied, r"^-?\d+([.,]\d+)?$")
    # Arrow compiles a pattern on every call, which for this one takes milliseconds.
    if (unsure := matches(tidied, r"\d") & ~found).any():
        found[unsure] = matches(tidied.filter(unsure), _ANY_NUMBER)
    return found


def usual_unit(tidied: pa.Array) -> str:
    """The unit that most of these numbers carry; a currency sign needs no majority."""
    carrying = tidied.filter(matches(tidied, r"[^-+\d.,eE ]")).to_pylist()
    found = Counter(hit[1] or hit[2] for cell in carrying if (hit := _UNIT_IN_CELL.search(cell)))
    unit, count = found.most_common(1)[0] if found else ("", 0)
    return unit if 2 * count > len(tidied) or re.fullmatch(CURRENCY, unit) else ""


def parse_numbers(cells: Cells, style: Style) -> tuple[np.ndarray, np.ndarray]:
    """The values, with NaN for all that is no finite number, and which cells did not parse."""
    if cells.stored is None:
        values, unparsed = _parse_text(cells.text, style)
    else:
        values, unparsed = cells.stored.copy(), np.zeros(len(cells.stored), bool)
        if (rows := np.flatnonzero(np.isnan(values))).size:
            values[rows], unparsed[rows] = _parse_text(cells.text.take(rows), style)
    infinite = np.isinf(values)
    values[infinite] = np.nan
    return values, unparsed | infinite


def plain_numbers(text: pa.Array, mark: str = ".") -> np.ndarray | None:
    """The values if every cell is a bare number or missing, which one cast can tell."""
    if mark == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    missing = pc.is_in(text, pa.array(MISSING_TEXT))
    if missing.true_count:
        text = pc.if_else(missing, None, text)
    try:
        text.slice(0, 50).cast(pa.float64())  # a cast is slow to fail on many cells
        return flags(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parse_text(text: pa.Array, style: Style) -> tuple[np.ndarray, np.ndarray]:
    values, unparsed = np.full(len(text), np.nan), np.zeros(len(text), bool)
    rest = np.arange(len(text))
    if not style.unit:
        if (plain := plain_numbers(text, style.mark)) is not None:
            return plain, unparsed
        text = pc.ascii_trim_whitespace(text)
        bare = matches(text, rf"^-?\d+([{style.mark}]\d+)?([eE][+-]?\d+)?$")
        values[bare] = plain_numbers(text.filter(bare), style.mark)
        rest, text = rest[~bare], text.filter(~bare)
    if len(rest):
        text = tidy(text)
        values[rest] = _dressed_numbers(text, style)
        unparsed[rest] = np.isnan(values[rest]) & ~matches(text, MISSING)
    return values, unparsed


def _dressed_numbers(tidied: pa.Array, style: Style) -> np.ndarray:
    """Numbers with grouped digits, an accountant's sign, or the column's unit."""
    text = pc.replace_substring(tidied, style.unit, "¤") if style.unit else tidied
    valid = matches(text, _signed(f"{_DIGITS[style.mark]}{_MYRIAD}?", "¤?", "¤?"))
    values = np.full(len(text), np.nan)
    if re.fullmatch(CURRENCY, style.unit):
        values[matches(text, r"^(¤ *-+|-\?* *¤)$")] = 0.0  # the accounting format's zero
        valid |= matches(text, _signed(f"{_DIGITS[style.mark]}{_THOUSAND}", "¤?", ""))
    elif style.unit:
        valid &= matches(text, r"¤|^[0.,]+$")  # beside 12%, a bare 0.5 could be either
    text = text.filter(valid)
    digits = pc.utf8_trim(text, "¤()+- ")
    for group in (OTHER_MARK[style.mark], " ", "'"):
        digits = pc.replace_substring(digits, group, "")
    if matches(digits, r"\D$").any():
        for sign, zeros in (_MYRIADS | _THOUSANDS).items():
            digits = pc.replace_substring(digits, sign, f"e{zeros}")
        digits = pc.if_else(pc.match_substring_regex(digits, "[eE].*e"), None, digits)
    size = flags(pc.replace_substring(digits, ",", ".").cast(pa.float64()))
    values[valid] = np.where(matches(text, r"^[¤ ]*[-(]|-[¤ ]*$"), -size, size)
    return values
