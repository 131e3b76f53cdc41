"""Numbers with a unit, a currency or a multiple: 72.4 kg, PLN 1413.54, €79.9M."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ColumnRule
from clustune.tables.base.cells import Cells, share_matching
from clustune.tables.typing.numbers import SPACE, Numbers, read_numbers

_CURRENCY = (
    r"[A-Z]{0,3}[$¢£¥₠-⃀฿]|[Kk]r\.?|zł|Kč|Ft|lei|Rs\.?|Rp\.?|RM|Fr\.|円|元|"
    "AED|ARS|AUD|BDT|BGN|BHD|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|DZD|EGP|ETB|EUR|GBP|GHS|HKD|HRK|HUF|"
    "IDR|ILS|INR|ISK|JOD|JPY|KES|KRW|KWD|KZT|LKR|MAD|MXN|MYR|NGN|NOK|NPR|NZD|OMR|PEN|PHP|PKR|PLN|"
    "QAR|RMB|RON|RSD|RUB|SAR|SEK|SGD|THB|TND|TRY|TWD|TZS|UAH|UGX|USD|UYU|VND|XAF|XOF|ZAR"
)
_MULTIPLES = {
    **dict.fromkeys(("k", "K", "thousand"), 1e3),
    **dict.fromkeys(("m", "M", "MM", "mn", "Mio", "million", "Million"), 1e6),
    **dict.fromkeys(("b", "B", "bn", "Mrd", "billion", "Billion"), 1e9),
    **dict.fromkeys(("T", "tn", "trillion"), 1e12),
    "DR": 1.0,
    "CR": -1.0,  # A ledger's debits and credits.
}
# Metres, seat rows and tonnes, unless a currency or another multiple stands in the column.
_DOUBTFUL_MULTIPLES = {"m", "MM", "b", "B", "T"}
# Units of one family are converted to the column's commonest.
_FAMILIES: tuple[dict[str, float], ...] = (
    {"mg": 1e-3, "g": 1, "kg": 1e3, "t": 1e6, "oz": 28.349523125, "lb": 453.59237},
    {"mm": 1e-3, "cm": 0.01, "m": 1, "km": 1e3, "in": 0.0254, "ft": 0.3048, "mi": 1609.344},
    {"ml": 1e-3, "cl": 0.01, "l": 1},
    {"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12},
    {"ms": 1e-3, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60}
    | {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400, "week": 604800}
    | {"month": 2629800, "yr": 31557600, "year": 31557600},
)
# Letters that touch the digits are a unit only if they are known as one: 12A is a seat.
_OTHER_UNITS = "°[cf]?|%|‰|x|m[2²3³]|km/h|[km]ph|sqft|sqm|cc|[km]?wh?|[kmg]?hz|kcal|[bh]p|bpm|px"

_GAP = f"[{SPACE}]*"
_MEASURE = (
    rf"^(?P<sign>[-+(−]?){_GAP}(?P<before>{_CURRENCY})?{_GAP}"
    rf"(?P<digits>[-+(−]?[.,]?\d(?:[\d.,'’{SPACE}]*\d)?|-)(?P<close>\)?)(?P<gap>{_GAP})"
    rf"(?:(?P<multiple>{'|'.join(_MULTIPLES)})\b{_GAP})?"
    r"(?P<after>[\pL\p{Sc}°%‰][\pL\p{Sc}°²³/.]{0,14}[23]?|sq\.? ?(?:ft|m)\.?)?(?P<end>\)?)$"
)


def may_be_measures(text: Cells) -> bool:
    marked = text.filter(pc.match_substring_regex(text, r"[^-+.,\d]"))
    return 3 * len(marked) * share_matching(marked, _MEASURE) >= len(text)


def read_measures(text: Cells, rule: ColumnRule) -> Numbers:
    """Values in the rule's unit, or else in the commonest. Other currencies are only reported."""
    encoded = pc.dictionary_encode(text.combine_chunks())
    found = pc.extract_regex(encoded.dictionary, _MEASURE)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))
    is_nil = pc.and_(pc.equal(parts["digits"], "-"), pc.not_equal(parts["before"], ""))  # "$ -"
    digits = pc.if_else(is_nil, "0", parts["digits"])
    bare = pc.binary_join_element_wise(parts["sign"], digits, parts["close"], parts["end"], "")
    read = read_numbers(rule.name, pa.chunked_array([bare]), rule.decimal)

    around = [parts[part] for part in ("before", "gap", "multiple", "after")]
    forms = pc.dictionary_encode(pc.binary_join_element_wise(*around, "|"))
    spelled = [form.split("|") for form in forms.dictionary.to_pylist()]
    multiplies = _has_multiples(spelled, rule.unit)
    meanings = [_meaning(form, multiplies) for form in spelled]
    counts = np.bincount(forms.indices.take(encoded.indices).drop_null(), minlength=len(spelled))
    unit = rule.unit or _commonest([name for name, _ in meanings], counts.tolist())
    factors = pa.array([by * _size(name, unit) for name, by in meanings], "f8", from_pandas=True)
    values = _scaled(read.values, factors.take(forms.indices))
    units = {name for name, _ in meanings if _is_currency(name)} | {unit} - {""}
    return Numbers(values.take(encoded.indices), read.decimal, tuple(sorted(units)))


def _is_currency(unit: str | None) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit or ""))


def _has_multiples(forms: list[list[str]], unit: str | None) -> bool:
    if unit:
        return unit not in _DOUBTFUL_MULTIPLES and _family(unit) is not _FAMILIES[1]
    return any(
        before or _is_currency(after) or (multiple and multiple not in _DOUBTFUL_MULTIPLES)
        for before, _, multiple, after in forms
    )


def _meaning(form: list[str], multiplies: bool) -> tuple[str, float]:
    """A cell's unit, and what its digits are multiplied by: NaN if it is no measure."""
    before, gap, multiple, after = form
    if multiple and not multiplies:
        multiple, after = "", multiple + after
    is_known = _is_currency(after) or _family(after) or re.fullmatch(_OTHER_UNITS, after.lower())
    if after and not (gap or multiple or is_known):
        return "", np.nan
    return before or after, _MULTIPLES.get(multiple, 1.0)


def _commonest(units: list[str], counts: list[int]) -> str:
    """A word is the unit only if most cells have it: `4 plus` is no measure beside 1, 2 and 3."""
    cells = Counter[str]()
    for unit, count in zip(units, counts, strict=True):
        cells[unit] += count
    unit = max(filter(None, cells), key=cells.__getitem__, default="")
    kin = sum(count for other, count in cells.items() if other and _size(other, unit) > 0)
    return unit if _is_currency(unit) or 2 * kin > cells.total() else ""


def _stem(unit: str) -> str:
    unit = unit.lower().removesuffix(".")
    return unit.removesuffix("s") if len(unit) > 2 else unit


def _family(unit: str) -> dict[str, float] | None:
    is_letter_code = len(unit) == 1 and unit.isupper() and unit != "L"
    return None if is_letter_code else next((f for f in _FAMILIES if _stem(unit) in f), None)


def _size(unit: str, wanted: str) -> float:
    """Of one `unit`, in the `wanted` one; NaN if they measure different things."""
    if not unit or _stem(unit) == _stem(wanted) or _is_currency(unit):
        return 1.0
    family = _family(wanted)
    if family is None or family is not _family(unit):
        return np.nan
    return family[_stem(unit)] / family[_stem(wanted)]


def _scaled(values: Cells, factors: pa.Array) -> Cells:
    """Rounded to a float's decimal digits, so that 79.9M is a whole number."""
    products = pc.multiply(values, factors).to_numpy().copy()
    changed = np.asarray(pc.fill_null(pc.not_equal(factors, 1), False))
    products[changed] = [float(f"{product:.14g}") for product in products[changed].tolist()]
    return pa.chunked_array([pa.array(products, mask=~np.isfinite(products))])
