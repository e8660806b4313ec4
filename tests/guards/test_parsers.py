"""Damaged copies of good input are read or refused in plain words, and never crash a parser.

The round trips, and the properties of scoring, answer codes and fusion, are tested beside their
features.
"""

import hashlib
import io
import zipfile
from contextlib import suppress

import pandas as pd
import pytest
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.core import bundle
from analysis.core.fusion.groups import checked_groups, parse_groups
from analysis.core.praise.files import read_labelled_acts, read_lexicon
from analysis.core.praise.reading import Unreadable, read_act, search_terms
from analysis.core.text.categories import parse_dic
from analysis.exports.bundle_reading import import_bundle
from surveys.core.errors import InputError
from surveys.core.importing.keys import read_keys
from surveys.core.importing.plan import parse_scale
from surveys.core.study_file import read_questionnaire
from surveys.core.tables import select_columns
from surveys.core.tables.user_file import UserFile
from tests.guards.world import questionnaire, undone

TOML = """title = "T"
page_size = 5
[traits]
E = "Extraversion"
[scales]
two = ["No", { label = "Yes", code = 7 }]
[[questions]]
key = "a"
text = "A"
trait = "E"
scale = "two"
[[questions]]
key = "b"
repeats = "a"
show_if = "a"
show_if_answers = ["Yes"]
"""
COLUMNS = pd.DataFrame(columns=["E1", "E2", "Hiphop, Rap", "Q: why"])
QUESTION = questionnaire().question("..")
PARSERS = {
    "questionnaire": (TOML, read_questionnaire),
    "COLS": ("e1:E2,Hiphop, Rap:Q: why", lambda text: select_columns(COLUMNS, text)),
    "GROUPS": ("1+3,2+4", lambda text: checked_groups(QUESTION, parse_groups(QUESTION, text))),
    "scale": ("-3 to 3", parse_scale),
    "keys": ("id,trait,key\nE1,E,+\nE2,E,-1\n", lambda text: read_keys(text.encode(), "k.csv")),
    "dic": ("%\n1\tglad\n2\tsad\n%\nhapp*\t1\ncry\t02 1\n", parse_dic),
    "lexicon": (
        "word,polarity\nglad,1\nsad,-2.5\n",
        lambda text: read_lexicon(UserFile(text.encode(), "l")),
    ),
    "labels": (
        "act,label\nlied,bad\nhelped,good\n",
        lambda text: read_labelled_acts(UserFile(text.encode(), "l"), act="act", label="label"),
    ),
    "act": ("didn't keep her friend's promises", lambda text: search_terms(read_act(text))),
}
PIECES = [
    *"\0\n\r\t \"'\\,;:+-*%=[]{}.0²٣é\ufeff",
    "",
    "9" * 30,
    "9" * 5000,
    "nan",
    "1e999",
    "約束",
]
EDITS = st.lists(
    st.tuples(st.integers(0, 9999), st.integers(0, 3), st.sampled_from(PIECES)),
    min_size=1,
    max_size=3,
)
MANIFEST = bundle.Manifest(
    made_at=timezone.now(),
    slug="packed",
    name="Packed",
    seed=0,
    models="live",
    libraries={},
    exclusion_rules={},
    rules_locked_at=None,
    fusions=(),
    previewed=(),
    questionnaires=(read_questionnaire(TOML),),
    scorings=({"definition": {}, "note": "", "created_at": timezone.now()},),
).model_dump_json()
RESPONSE = (
    '{"id":1,"version":1,"source":"survey","status":"complete","answers":"0707","page_seconds":"",'
    '"order_seed":1,"pages_done":1,"started_at":"2024-01-01T00:00:00Z","finished_at":null,'
    '"included":true,"review":"","review_note":""}\n'
)


def damaged(whole, edits):
    for place, length, piece in edits:
        place %= len(whole) + 1
        piece = piece.encode() if isinstance(whole, bytes) else piece
        whole = whole[:place] + piece + whole[place + length :]
    return whole


def packed(manifest=MANIFEST, responses=RESPONSE, method=zipfile.ZIP_DEFLATED):
    members, file = {bundle.MANIFEST: manifest, bundle.STORED_RESPONSES: responses}, io.BytesIO()
    sums = [f"{hashlib.sha256(text.encode()).hexdigest()}  {n}\n" for n, text in members.items()]
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, text in (members | {bundle.CHECKSUMS: "".join(sums)}).items():
            archive.writestr(zipfile.ZipInfo(name), text, method)
    return file.getvalue()


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_text_is_read_or_refused(name):
    good, parse = PARSERS[name]
    assert parse(good)

    @settings(max_examples=100)
    @given(EDITS)
    def run(edits):
        with suppress(InputError, Unreadable):
            parse(damaged(good, edits))

    run()


def test_a_damaged_bundle_is_read_or_refused(db):
    with undone():
        assert import_bundle(file=io.BytesIO(packed()))[0].responses.get().included

    @settings(max_examples=150)
    @given(EDITS)
    def run(edits):
        for content in (
            damaged(packed(), edits),
            packed(manifest=damaged(MANIFEST, edits)),
            packed(responses=damaged(RESPONSE, edits)),
        ):
            with undone(), suppress(InputError):
                import_bundle(file=io.BytesIO(content))

    run()


def test_a_bundle_with_a_nul_in_its_questionnaire_is_refused(db):
    with pytest.raises(InputError, match="NUL"):
        import_bundle(file=io.BytesIO(packed(MANIFEST.replace("Extraversion", r"\u0000"))))
