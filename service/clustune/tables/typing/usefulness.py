"""Which columns say nothing about how alike two rows are."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ColumnOptions
from clustune.tables.base.cells import filled_count, sample
from clustune.tables.typing.column import TypedColumn

EMPTY = "it has no values"
CONSTANT = "it has one value throughout"
ONE_ROW = "the table has only one row"
ROW_NUMBER = "it numbers the rows"
IDENTIFIER = "it is an identifier"
FREE_TEXT = "it is free text"
NUMERIC_CODE = "its numbers are identifiers, not amounts; make it a category to use it"
SET_BY_USER = "it was set as unused"
# The other reasons are judgements, which a new version of a table does not make afresh.
FIRM_REASONS = (EMPTY, CONSTANT, ONE_ROW, SET_BY_USER)

# Whole numbers under these names are never amounts.
_ID_WORDS = {
    *("id", "uuid", "guid", "identifier", "pk", "ssn", "iban", "imei", "ean", "upc", "gtin"),
    *("isbn", "barcode", "zip", "zipcode", "postcode", "postalcode", "pincode", "plz", "cep"),
    *("postleitzahl", "fips"),
}
# Under these they may be, so the numbers must look like codes too.
_KEY_WORDS = {"key", "code", "number", "no", "nr", "num", "ref", "account", "sku", "#"}
_JOINED_KEY = re.compile(r".*(code|number|nummer|nr)|.*(invoice|order|item|serial|account)no")
_JOINED_ID = re.compile(r"(?!.*(a|ac|b|flu|gr|hum|lip|liqu|o|ov|rap|sol|val|hybr)id$).+id")
_PHONE_WORDS = {"phone", "telephone", "tel", "telefon", "mobile", "cell", "fax", "msisdn"}
_COUNTER = re.compile(r"(row|line|record|index|idx|obs|seq|rownum|rowid|column 1|unnamed.*)")
_ROW_NAMES = re.compile("row ?names?")
SMALL_TABLE = 20
_FEWEST_ROWS = 4
_LONG_RUN = 20
_FEW_CODES = 10


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+|#", name)]


def is_mostly_unique(column: TypedColumn) -> bool:
    """Whether words are too rarely repeated to be categories."""
    filled, distinct = filled_count(column.values), column.distinct
    if filled >= _FEWEST_ROWS and distinct > 0.9 * filled:
        return True
    if distinct > max(100, filled / 2):
        return True
    return distinct > max(20, filled / 20) and _mean_words(column) >= 6


def _mean_words(column: TypedColumn) -> float:
    text = sample(column.values.slice(0, 10_000).cast(pa.string()))
    return float(pc.mean(pc.count_substring(text, " ")).as_py() or 0) + 1


def reason_unused(column: TypedColumn, override: ColumnOptions) -> str | None:
    if override.used is not None:
        return None if override.used else SET_BY_USER
    if len(column.values) == 1:
        return ONE_ROW
    if column.distinct <= 1 and not (column.rule.tick_box and column.values.null_count):
        return CONSTANT if column.distinct else EMPTY
    if override.kind not in (None, "text"):
        return None
    kind = column.rule.kind
    if kind == "text" or (kind == "category" and is_mostly_unique(column)):
        return FREE_TEXT if _mean_words(column) >= 3 else IDENTIFIER
    if column.values.type == pa.int64() and not (column.rule.notation or column.rule.unit):
        return _reason_for_integers(column)
    return None


def _is_named_code(words: list[str], column: TypedColumn) -> bool:
    """Codes have about one length, or none is small, where counts and amounts run down to 0."""
    last = words[-1]
    is_phone = not _PHONE_WORDS.isdisjoint(words[-2:] if last in _KEY_WORDS else [last])
    is_joined_id = bool(_JOINED_ID.fullmatch(last))
    if not (is_phone or is_joined_id or last in _KEY_WORDS or _JOINED_KEY.fullmatch(last)):
        return False
    low, high = (bound.as_py() for bound in pc.min_max(column.values).values())
    if is_phone:
        return bool(low >= 10**6 and (low >= 10**8 or len(str(low)) == len(str(high))))
    if is_joined_id and len(last) > 5:
        return bool(low >= 0 and column.distinct > _FEW_CODES)
    return bool(low >= 1000 and high < (100 if last.endswith("code") else 10) * low)


def _reason_for_integers(column: TypedColumn) -> str | None:
    """Amounts can be all distinct too, so it takes a name or an unbroken run to be left out."""
    words = _words(column.name) or [""]
    filled = filled_count(column.values)
    is_unique = column.distinct == filled
    if words[-1] in _ID_WORDS or words[0] == "id" or words[-2:] == ["postal", "code"]:
        return IDENTIFIER if is_unique else NUMERIC_CODE
    if _is_named_code(words, column):
        return IDENTIFIER if is_unique else NUMERIC_CODE
    if not is_unique:
        return None
    if _ROW_NAMES.fullmatch(" ".join(words)):
        return ROW_NUMBER
    values = column.values.drop_null().to_numpy()
    low = int(values.min())
    is_run = int(values.max()) - low + 1 == filled
    is_rising = bool(np.all(values[1:] > values[:-1]))
    is_sampled_run = filled >= _LONG_RUN and low >= 0 and values.max() < 20 * filled
    if _COUNTER.fullmatch(" ".join(words)) and (is_run or is_rising or is_sampled_run):
        return ROW_NUMBER
    if words[-1] in _KEY_WORDS and (is_run or filled >= _LONG_RUN):
        return IDENTIFIER
    if words[-1].endswith("id") and is_run:
        return IDENTIFIER
    if is_run and filled >= (_LONG_RUN if is_rising and low in (0, 1) else 5 * _LONG_RUN):
        return ROW_NUMBER
    return None
