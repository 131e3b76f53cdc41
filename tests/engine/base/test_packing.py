import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from clustune.engine.base.packing import pack, unpack
from clustune.errors import ConflictError

ANY_ARRAY = arrays.arrays(
    st.sampled_from(["?", "u1", "i4", "i8", "u8", "f4", ">f8", "U3"]),
    arrays.array_shapes(min_dims=0, min_side=0),
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.dictionaries(st.text(), ANY_ARRAY | ANY_ARRAY.map(np.transpose), max_size=4))
def test_arrays_come_back_as_they_were_and_fit_the_kernels(named):
    found = unpack(pack(named))
    assert list(found) == list(named)
    for name, array in found.items():
        np.testing.assert_array_equal(array, named[name], strict=True)
        assert array.flags.carray


def test_format_1_still_opens_and_a_newer_one_is_refused():
    stored = b'{"format": 1, "arrays": [["ids", "<i2", [2]]]}\n\x01\x00\x0a\x00'
    assert unpack(stored)["ids"].tolist() == [1, 10]
    with pytest.raises(ConflictError, match="Upgrade"):
        unpack(stored.replace(b"1,", b"3,"))


def test_objects_are_not_stored():
    with pytest.raises(TypeError, match="huge"):
        pack({"huge": 2**70})
