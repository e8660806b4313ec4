"""Files past a limit are refused by a process that could not hold them."""

import subprocess
import sys
import zipfile

import openpyxl

from surveys.core.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MEGABYTE
from surveys.core.tables import read_table
from tests.support import ROOT, require

CAPPED_READER = """
import resource, sys
from surveys.core.errors import InputError
from surveys.core.tables import read_file, read_table

resource.setrlimit(resource.RLIMIT_DATA, (700 << 20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for path in sys.argv[1:]:
    try:
        print("read", read_table(read_file(path), path).shape)
    except InputError as error:
        print(error)
"""


def huge(path):
    with path.open("wb") as file:
        file.truncate(50 * MAX_FILE_BYTES)


def far_corner(path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active.cell(900_000, 4_000).value = "a", 1
    book.save(path)


def swelling(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/workbook.xml", "w") as part,
    ):
        for _ in range(MAX_UNPACKED_BYTES // MEGABYTE + 1):
            part.write(bytes(MEGABYTE))


def text(content):
    return lambda path: path.write_text(content)


def header(width):
    return ",".join(f"c{place}" for place in range(width)) + "\n"


def test_each_limit_is_refused_under_a_memory_cap(tmp_path):
    require(sys.platform == "linux", "needs Linux's memory limits")
    cases = [
        (huge, "larger than the limit of 200 MB"),
        (text("a,b\n" + "1,2\n" * 1_000_001), "more than 1,000,000 rows"),
        (text("a,b\n" + '"1",2\n' * 3_000_000), "more than 1,000,000 rows"),
        (text(header(5_001) + "1," * 5_000 + "1"), "more than 5,000 columns"),
        (text("a," * 20_000_000), "Row 1 is longer than"),
        (text("a,b\n" + "1,2\n" * 100 + "1," * 20_000_000), "Row 102 is longer than"),
        (text(header(5_000) + "1\n" * 900_000), "more than 120,000,000 cells"),
        (text(header(5_000) + '"1"\n' * 900_000), "more than 120,000,000 cells"),
        (far_corner, "reaches as far as cell EWV900000"),
        (swelling, "larger than the limit of 500 MB"),
        (text("a,b\n" + "1,2\n" * 1_000_000), "read (1000000, 2)"),
    ]
    paths = [tmp_path / f"{place}.xlsx" for place in range(len(cases))]
    for path, (write, _) in zip(paths, cases, strict=True):
        write(path)
    command = [sys.executable, "-c", CAPPED_READER, *paths]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for said, (_, message) in zip(done.stdout.splitlines(), cases, strict=True):
        assert message in said


def test_empty_rows_below_the_data_do_not_count():
    assert read_table(b"a,b\n1,2\n" + b",\n" * 1_048_574, "file").shape == (1, 2)
