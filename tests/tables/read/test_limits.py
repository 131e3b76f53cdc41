"""Small files that unpack to huge tables."""

import gzip
import io
import subprocess
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pytest

from clustune.errors import TooLargeError
from clustune.tables import Limits, read_table
from tests.tables.helpers import file
from tests.tables.read.test_formats import FILES, parquet_file, workbook

REFUSE_ALL = """
import pathlib, sys
from clustune.errors import TooLargeError
from clustune.tables import read_table
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        read_table(path)
    except TooLargeError:
        print(path.name)
status = pathlib.Path("/proc/self/status").read_text()
print(status.split("VmHWM:")[1].split()[0])
"""


def with_parts(content, parts):
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name, part in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, part)
    return packed.getvalue()


def sheet(rows, text=""):
    parts = {
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{text}</t></si></sst>",
    }
    return with_parts(workbook(Data=[["x"]]), parts)


def bombs():
    cell = "<c><v>1</v></c>"
    one_text = pa.DictionaryArray.from_arrays(np.zeros(100_000, np.int32), ["x" * 100_000])
    attributes = "".join(f"@attribute a{i} real\n" for i in range(4000))
    return {
        "gzip": gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n" * 2**22) * 64,
        "gzip-one-line": gzip.compress(b"a" * 2**24) * 8,
        "xlsx-far-cell": sheet(f'<row>{cell}</row><row><c r="XFD1048576"><v>1</v></c></row>'),
        "xlsx-unnumbered": sheet(f"<row>{cell * 16_000}</row>" + f"<row>{cell}</row>" * 50_000),
        "xlsx-one-text": sheet('<row><c t="s"><v>0</v></c></row>' * 100_000, "x" * 32_000),
        "parquet-rows": parquet_file(pa.table({"x": pa.nulls(20_000_000)})),
        "parquet-one-text": parquet_file(pa.table({"x": one_text}), store_schema=False),
        "arff-sparse": f"@relation r\n{attributes}@data\n".encode() + b"{}\n" * 100_000,
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads peak memory from /proc")
def test_bombs_are_refused_in_bounded_memory(tmp_path):
    for name, content in bombs().items():
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", REFUSE_ALL, str(tmp_path)]
    *refused, peak_kilobytes = subprocess.check_output(command, text=True, timeout=120).split()
    assert refused == sorted(path.name for path in tmp_path.iterdir())
    assert int(peak_kilobytes) < 400_000


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_limits_hold_exactly_in_every_format(content):
    assert read_table(file(content), limits=Limits(rows=2, columns=5)).row_count == 2
    for limits in (Limits(rows=1), Limits(columns=4), Limits(unpacked_bytes=50)):
        with pytest.raises(TooLargeError, match="more than"):
            read_table(file(content), limits=limits)
