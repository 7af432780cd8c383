"""Which columns are measurements. The others would make groups that say nothing of the rows."""

import re
from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist

import numpy as np

from ...data.tables import Table
from ...model.arrays import Vector

_IDENTIFIER = re.compile(
    r"\b(id|uid|uuid|sku|serial|zip|zipcode|postcode|postal|plz)\b|\b(code|key)$"
    r"|(user|cust|customer|client|order|product|item|member|account|store|session)id$"
    r"|^(subject|participant|respondent|patient)$"
    r"|^(index|idx|row|phone|tel|telefon)$|编号|序号|学号|工号|单号|账号|代码|编码|邮编|手机号|电话$"
)
_NUMBERED = re.compile(r"\b(no|num|number)$|(nr|nummer)$|^(account|invoice|customer|konto)$|号$")
_DATE = re.compile(
    r"\b(date|timestamp|dob|birthday)\b|datum$|^(month|day|weekday|quarter)$|日期|月份|季度"
)
_MOMENT = re.compile(
    r"\b(time|datetime|at|on|since|first|last|created|updated|joined|signup|start|end"
    r"|am|seit)\b|时间|日$"
)
# From 1990 to 2036 as a spreadsheet's days, and from 2001 to 2033 as Unix seconds or milliseconds.
_SERIAL_DATES = ((32_874, 50_000), (1e9, 2e9), (1e12, 2e12))
_YEAR = re.compile(r"\b(year|yr|jahr)\b|年")
_CATEGORY = re.compile(
    r"\b(label|class|cluster|group|segment|target|category|type|species|region|cultivar)( new)?$"
    r"|^(branch|department|dept)$|^(门店|部门)$|类别|类型|标签|分组|组别|地区"
)
_RESULT = re.compile(r"^(probability \d+|log density)( new| \d+)?$")
_COUNT = re.compile(r"^(n|count|counts|freq|frequency|频数|人数|个数|次数)$")
_COUNTED = re.compile(
    r"\b(n|num|number|counts?|freq|frequency|people|respondents|cases)\b|[频人个次]数"
)
_SHARE = re.compile(rf"{_COUNT.pattern}|^(proportion|share|频率|比例)$")
_QUANTITY = re.compile(
    r"\b(bytes?|bits|octets|bps|hz|usd|eur|gbp|cny|rmb|jpy)\b|字节|[(（ ]元"
    r"|\b(size|memory|mem|ram|heap|rss|disk|space|free|usage|capacity|traffic|count"
    r"|total|amount|balance|revenue|sales|turnover|income|profit|cost|price|assets|cap|volume|gdp"
    r"|population|distance|duration|latency|frequency)$|(额|量|收入|市值|资产|人口|内存|大小)$"
)
_TALLY = re.compile(  # as in "lines of code", "orders per id" and "sales to date"
    r"^(lines|number|days|weeks|months|years) (of|since|until|to) | per | to date\b"
)
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\x00-\x7f])(?=[A-Za-z])|[\W_]+")


def _words(name: str) -> str:
    return _WORD_BREAK.sub(" ", re.sub(r"(?<=\w) ?#$", " no", name)).lower().strip()


def is_named_as_counts(name: str) -> bool:
    return _COUNTED.search(_words(name)) is not None


class _Evidence:
    """What the rules look at in a number column."""

    def __init__(self, name: str, cells: Vector) -> None:
        self.words = _words(name)
        self.values = cells[~np.isnan(cells)]
        self.filled = len(self.values) / len(cells)
        self.distinct = np.unique(self.values)

    @cached_property
    def whole(self) -> bool:
        return bool((self.distinct == np.round(self.distinct)).all())

    @cached_property
    def even_steps(self) -> float:
        """The share of rows that lie one and the same step after the row above."""
        steps = np.diff(self.values[:10_000])
        step = np.median(steps) if len(steps) else 0
        return float(np.isclose(steps, step, rtol=1e-6, atol=0).mean()) if step else 0.0

    @property
    def serial_dates(self) -> bool:
        values = self.distinct
        return any(low <= values[0] and values[-1] <= high for low, high in _SERIAL_DATES)

    @property
    def bell_shaped(self) -> bool:
        """As measurements often are. Numbers that are handed out lie evenly, or in blocks."""
        if len(self.values) < 100:  # on fewer, an even spread can look like a bell
            return False
        shares = np.linspace(0.005, 0.995, 100)
        bell = [NormalDist().inv_cdf(share) for share in shares]
        return bool(np.corrcoef(np.quantile(self.values, shares), bell)[0, 1] > 0.993)

    def named(self, pattern: re.Pattern[str]) -> bool:
        return self.whole and pattern.search(self.words) is not None

    def is_called(self, pattern: re.Pattern[str]) -> bool:
        return self.named(pattern) and not self.named(_TALLY)

    def within(self, low: float, high: float) -> bool:
        return self.whole and low <= self.distinct[0] and self.distinct[-1] <= high


def _is_date(column: _Evidence) -> bool:
    values = column.distinct
    if column.within(1800, 2100):
        return column.named(_YEAR) or (column.within(1990, 2050) and len(values) <= 40)
    if column.within(190001, 210012):
        return bool(((values - 1) % 100 < 12).all()) or column.named(_DATE)
    if column.within(19000101, 21001231):
        return bool((values % 100 <= 31).all() and (values // 100 % 100 <= 12).all())
    if column.serial_dates and (_DATE.search(column.words) or _MOMENT.search(column.words)):
        return True
    return column.is_called(_DATE)


def _is_identifier(column: _Evidence) -> bool:
    count, values = len(column.values), column.distinct
    if column.is_called(_IDENTIFIER) or (column.named(_NUMBERED) and len(values) > 0.3 * count):
        return True
    if count >= 8 and column.even_steps >= 0.8:
        return True
    if not (column.whole and len(values) == count >= 20):
        return False
    if values[-1] - values[0] < 1.5 * count:  # a shuffled counter
        return True
    # Phone numbers and timestamps are long and never repeat, but so is a count of bytes.
    if values[0] < 1e9 or values[-1] >= 2 * values[0] or column.named(_QUANTITY):
        return False
    return column.serial_dates or not column.bell_shaped


def _is_category(column: _Evidence) -> bool:
    kinds = len(column.distinct)
    if kinds > 30 or not column.whole:
        return False
    # A file that lists 0, 0, … 1, 1, … 2, 2, … is sorted by a code.
    in_runs = np.count_nonzero(np.diff(column.values)) < kinds <= 4 < len(column.values) / 5
    return column.named(_CATEGORY) or bool(in_runs) or _is_numbered_in_blocks(column)


def _is_numbered_in_blocks(column: _Evidence) -> bool:
    """Nothing that is measured takes just the values 101, 102, 205 and 310, over and over."""
    gaps = np.diff(column.distinct)
    if not (column.distinct[0] >= 100 and gaps.min() == 1 and (gaps >= 50).sum() >= 2):
        return False
    like_prices = column.named(_QUANTITY) or np.isin(column.distinct % 10, (0, 9)).mean() >= 0.5
    return not like_prices and bool(np.unique(column.values, return_counts=True)[1].min() >= 5)


_RULES: dict[str, Callable[[_Evidence], bool]] = {
    "empty": lambda column: not len(column.values),
    "constant": lambda column: len(column.distinct) == 1,
    "result": lambda column: _RESULT.match(column.words) is not None,
    "sparse": lambda column: column.filled < 0.2,
    "flag": lambda column: len(column.distinct) == 2 < len(column.values),
    "date": _is_date,
    "identifier": _is_identifier,
    "category": _is_category,
}
REASONS = (*_RULES, "text", "dependent", "weights", "labels", "unchosen")


def reasons_to_set_aside(table: Table) -> dict[str, str]:
    """For each column that is no measurement, one of REASONS."""
    reasons, row_names = {}, _row_names(table)
    for column in table.columns:
        cells = table.frame[column.name]
        if column.name == row_names:
            reason: str | None = "identifier"
        elif column.kind == "number":
            evidence = _Evidence(column.name, cells.to_numpy(np.float64))
            reason = next((name for name, rule in _RULES.items() if rule(evidence)), None)
        elif column.kind == "text":
            first = cells.iloc[:2000].dropna()
            coded = first.is_unique and first.str.contains(r"^\S*\d\S*$").all()
            reason = "identifier" if len(first) and coded else "text"
        else:
            reason = column.kind
        if reason:
            reasons[column.name] = reason
    return reasons


def count_column(table: Table) -> str | None:
    """In a frequency table, whose rows are evenly spaced values and their counts, the counts."""
    names = value_columns(table)
    if len(names) != 2:
        return None
    first, second = names
    values, counts = (_Evidence(n, table.frame[n].to_numpy(np.float64)) for n in (first, second))
    if values.filled == counts.filled == 1 and (np.diff(counts.values) <= 0).all():
        # pandas lists the commonest first. Unlike stores' numbers, near values have like counts,
        # and those at an end are rare.
        in_order = counts.values[np.argsort(values.values)]
        is_smooth = (np.diff(in_order) ** 2).sum() < in_order.var() * len(in_order)
        if is_smooth and in_order[[0, -1]].min() < 0.1 * in_order.max():
            values = _Evidence(first, np.sort(values.values))
    are_shares = abs(counts.values.sum() - 1) < 0.02 and _SHARE.match(counts.words) is not None
    is_tally = (
        (counts.named(_COUNT) or are_shares)
        and counts.filled == 1
        and counts.distinct[0] >= 0
        and values.even_steps >= 0.6
        and not (values.named(_IDENTIFIER) or values.named(_NUMBERED))
    )
    return second if is_tally else None


def value_columns(table: Table) -> list[str]:
    row_names = _row_names(table)
    return [name for name in table.number_columns if name != row_names]


def _row_names(table: Table) -> str | None:
    """The unnamed first column in which R and pandas number the rows, even those of a subset."""
    first, names = table.columns[0], table.header
    if first.kind != "number" or len(names) < 2 or names[0] != "column 1" or "column 2" in names:
        return None
    cells = table.frame[first.name]
    if len(names) == 2 and cells.min() > 1:  # as in the value counts of an unnamed series
        return None
    return first.name if cells.is_unique and (cells % 1 == 0).all() else None
