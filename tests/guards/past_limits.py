"""Run by test_limits.py, in a process with little memory and time: input past each stated limit.

The limits on tables are in tests/surveys/core/test_table_limits.py.
"""

import gzip
import io
import json
import resource
import struct
import zipfile

import psutil
import pytest

from analysis.core import bundle
from analysis.core.praise import files
from analysis.core.praise.corpus_reader import CorpusReader
from analysis.core.praise.reading import Unreadable, read_act
from analysis.core.text.categories import parse_dic
from analysis.core.text.reading import read_corpus
from analysis.exports.bundle_reading import import_bundle
from analysis.praise.refitting import start_refit
from surveys.core.errors import InputError
from surveys.core.limits import MEGABYTE
from surveys.core.study_file import read_questionnaire
from surveys.core.tables import select_columns
from surveys.core.tables.user_file import UserFile
from tests.guards.test_parsers import COLUMNS, MANIFEST, TOML, packed


def open_bundle(content):
    import_bundle(file=io.BytesIO(content))


def stating(size, name, content):
    """The same zip, whose directory gives another size for one member."""
    place = content.rindex(name.encode()) - 22
    return content[:place] + struct.pack("<I", size) + content[place + 4 :]


def swelling_checksums():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(bundle.MANIFEST, MANIFEST)
        with archive.open(bundle.CHECKSUMS, "w") as member:
            for _ in range(600):
                member.write(bytes(MEGABYTE))
    return stating(10, bundle.CHECKSUMS, file.getvalue())


def wide_manifest():
    manifest = json.loads(MANIFEST)
    (asked,) = manifest["questionnaires"]
    asked["questions"] = [asked["questions"][0] | {"key": f"q{n}"} for n in range(200)]
    return json.dumps(manifest)


def corpus(rows, labels):
    header = ",".join(f"l{n}" for n in range(labels))
    content = f"text,{header}\n" + f"Some words{',1' * labels}\n" * rows
    read_corpus(UserFile(content.encode(), "c.csv"), text="text", labels=f"l0:l{labels - 1}")


def unpack(name, megabytes):
    line = gzip.compress((b"word " * 19_999 + b"\n") * 11)
    for _ in CorpusReader(name).read(io.BytesIO(line * megabytes)):
        pass


CASES = [
    ("2,000 MB", lambda: open_bundle(stating(2001 * MEGABYTE, bundle.STORED_RESPONSES, packed()))),
    ("50 MB", lambda: open_bundle(stating(51 * MEGABYTE, bundle.MANIFEST, packed()))),
    ("not a whole", lambda: open_bundle(swelling_checksums())),
    ("ordinary zip", lambda: open_bundle(packed(method=zipfile.ZIP_BZIP2))),
    ("1,000,000 responses", lambda: open_bundle(packed(responses="{}\n" * 1_000_001))),
    ("120,000,000 cells", lambda: open_bundle(packed(wide_manifest(), "{}\n" * 700_000))),
    ("5,000 questions", lambda: read_questionnaire(TOML + "[[questions]]\n" * 90_000)),
    ("not valid TOML", lambda: read_questionnaire("a = " + "[" * 1_000_000)),
    ("no column", lambda: select_columns(COLUMNS, "E1:" * 100_000)),
    ("limit is 20,000", lambda: corpus(200_000, 2)),
    ("limit is 100", lambda: corpus(30, 101)),
    (
        "1,000 categories",
        lambda: parse_dic("%\n" + "".join(f"{n} c\n" for n in range(10**5)) + "%"),
    ),
    (
        "100,000 entries",
        lambda: files.read_lexicon(UserFile(b"word,polarity\n" + b"a,1\n" * 100_001, "l")),
    ),
    ("limit of 500 MB", lambda: unpack("corpus.txt.gz", 5000)),
    ("limit of 200 MB", lambda: unpack("corpus.csv.gz", 5000)),
    ("15,000 acts", lambda: start_refit(name="n", labelled=[("lied", -1)] * 15_001, user=None)),
    ("500 characters", lambda: read_act("lied " * 1_000_000)),
]


def try_each():
    allowed = psutil.Process().memory_info().data + 500 * MEGABYTE
    resource.setrlimit(resource.RLIMIT_DATA, (allowed, allowed))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    for message, attempt in CASES:
        print(message, flush=True)
        with pytest.raises((InputError, Unreadable), match=message):
            attempt()
