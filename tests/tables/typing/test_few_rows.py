"""The shortcut for a few rows gives what the full reader gives."""

from contextlib import ExitStack
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from clustune.engine.base.columns import NumberColumn
from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule
from clustune.tables import read_columns
from clustune.tables.typing import few_rows
from tests.tables.helpers import words

PLAIN = st.sampled_from(["1", "-20", "0.5", "12.345", "1.10", "", "123456789012345"])
ODD = st.sampled_from(["1,5", "1,234", "007", "NA", "1e3", " 2", "$3", "x", "?"])
MARKS = st.tuples(*[st.sampled_from([".", ".", ",", None])] * 2)


def reading(marks, source, shortcut):
    rules = [
        ColumnRule(name="a", kind="number", decimal=marks[0]),
        ColumnRule(name="b", kind="number", decimal=marks[1]),
        ColumnRule(name="c", kind="category"),
    ]
    with ExitStack() as stack:
        if not shortcut:
            stack.enter_context(patch.object(few_rows, "_MOST_ROWS", 0))
        try:
            columns = read_columns(rules, source)
        except InvalidInputError as error:
            return str(error)
    return [repr(c.values.tolist()) if isinstance(c, NumberColumn) else words(c) for c in columns]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    MARKS,
    st.lists(
        st.fixed_dictionaries(
            {
                "a": st.none() | st.integers(-9, 9) | st.floats(0.001, 1e9),
                "b": st.integers(-9, 9) | PLAIN | ODD,
                "c": st.none() | ODD,
            }
        ),
        min_size=1,
        max_size=2,
    ),
)
def test_json_rows(marks, rows):
    assert reading(marks, rows, shortcut=True) == reading(marks, rows, shortcut=False)
