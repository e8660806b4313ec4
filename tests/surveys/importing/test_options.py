"""What becomes of a column's values, and how items are scored."""

import numpy as np
import pytest
from django.core.management import CommandError

from surveys.core.instruments import load_inventory
from surveys.models import Study
from tests.keying import keys_of
from tests.surveys.importing.stored import (
    answers,
    dataset,
    export,
    options,
    people,
    question,
    ratings,
    rows_of,
    scores,
)

MARKERS = load_inventory("ipip-markers-50").items
MARKER_KEYS = list(map(keys_of(load_inventory("ipip-markers-50")).get, (i.key for i in MARKERS)))
ITEM_KEYS = [item.key for item in MARKERS]
AS_MARKERS = "--items", "E1:O10", "--inventory", "ipip-markers-50"
KEYS = "id,trait,key\na,T,+\nb,T,-"


def extraversion(rows, ends):
    signed = [(at, reverse) for at, (trait, reverse) in enumerate(MARKER_KEYS) if trait == "E"]
    return [np.mean([ends - row[at] if turn else row[at] for at, turn in signed]) for row in rows]


def test_values_come_back_out_as_they_went_in(bring, tmp_path):
    text = 'a,"Hiphop, Rap",say,n\n0,-2,=1+1,300\n2,0,None,2.5\n1,,Zoë,\n'
    bring(text, "--items", "a", "--questions", "Hiphop, Rap:n", "--name", "Wave 1")
    back = [
        [row[key] for key in ("a", "Hiphop, Rap", "say", "n")]
        for row in rows_of(export(tmp_path, "data"))
    ]
    assert back == [["0", "-2", "'=1+1", "300"], ["2", "0", "None", "2.5"], ["1", "", "Zoë", ""]]
    assert [question(key).ordered for key in ("a", "say", "n")] == [True, False, True]
    study = Study.objects.get()
    assert (study.name, study.state, study.revision) == ("Wave 1", "closed", 1)
    assert "Added 0" in bring(export(tmp_path, "data"))


def test_spellings_of_one_answer_are_one_option(bring):
    bring("a;q\n4;Yes\n4.0; yes\n4,0;Yes\n2;NO\nNA;n/a", "--items", "A", "--questions", "Q")
    assert (answers("a"), options("q")) == (["4", "4", "4", "2", ""], ["NO", "Yes"])


@pytest.mark.parametrize(("low", "high"), [(1, 5), (0, 4), (1, 6), (1, 7), (0, 6)])
def test_an_inventory_is_keyed_on_the_scale_that_was_used(bring, low, high):
    rows = ratings(6, 50, low=low, high=high)
    bring([[key.lower() for key in ITEM_KEYS], *rows], *AS_MARKERS)
    assert scores("E") == pytest.approx(extraversion(rows, low + high))
    assert question("e1").text == "Am the life of the party."
    assert dataset().questionnaire.inventory == ("ipip-markers-50" if high == 5 else None)


@pytest.mark.parametrize("stray", ["7", "6", "0", "-99", "“x”"])
def test_a_stray_value_in_an_inventory_is_refused_until_it_is_called_missing(bring, stray):
    rows = ratings(20, 50)
    rows[12][10] = stray.strip("“”")
    message = f"Row 14, column E3 holds {stray}, but this inventory runs from 1 to 5. If"
    with pytest.raises(CommandError, match=message):
        bring([ITEM_KEYS, *rows], *AS_MARKERS)
    assert not Study.objects.exists()
    bring([ITEM_KEYS, *rows], *AS_MARKERS, "--missing", rows[12][10])
    assert (answers("E3")[12], people()[12].included) == ("", True)


def test_unnamed_columns_are_matched_by_position_unless_the_answers_say_otherwise(bring):
    rng = np.random.default_rng(0)
    levels = dict(zip("EACNO", rng.normal(size=(5, 60)), strict=True))
    noisy = np.array([levels[trait] + rng.normal(size=60) for trait, _ in MARKER_KEYS]).T
    rows = np.clip(np.round(noisy + 3), 1, 5).astype(int)
    names, options = [f"Q{n}" for n in range(50)], ("--items", "Q0:Q49", *AS_MARKERS[2:])
    grouped = rows[:, np.argsort([trait for trait, _ in MARKER_KEYS], kind="stable")]
    with pytest.raises(CommandError, match="do not seem to be in the form's order"):
        bring([names, *grouped.tolist()], *options)
    assert "by position" in bring([names, *rows.tolist()], *options)
    assert scores("E") == pytest.approx(extraversion(rows, 6))


def test_one_form_is_not_scored_as_the_other(bring):
    with pytest.raises(CommandError, match="match the items of ipip-markers-50 better"):
        bring([ITEM_KEYS, *ratings(3, 50)], *AS_MARKERS[:3], "ipip-neo-50")


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("1,4\n5,3\n" * 5, [1.5, 4] * 5),
        ("0,3\n4,2\n" * 5, [0.5, 3] * 5),
        ("-3,2\n2,1", [-2.5, 0.5]),
        ("Strongly agree,Disagree\nNeutral,agree", [4.5, 2.5]),
        ("Always,Rarely\nSometimes,Often", [4.5, 2.5]),
        ("5 - Always,2\n3,1 - Never\n" * 5, [4.5, 4] * 5),
    ],
)
def test_a_reversed_item_turns_on_the_whole_scale_though_it_never_reached_the_ends(
    bring, keys, rows, expected
):
    bring(f"a,b\n{rows}", "--items", "a:b", "--keys", keys(KEYS))
    assert scores("T") == expected


@pytest.mark.parametrize("stray", [99, 9, 0, -1, 6])
def test_a_missing_code_does_not_stretch_a_keyed_scale(bring, keys, stray):
    table = [["a", "b"], *ratings(100, 2), [3, stray]]
    with pytest.raises(CommandError, match=f"Row 102, column b holds {stray}, but .* 1 to 5"):
        bring(table, "--items", "a:b", "--keys", keys(KEYS))
    bring(table, "--items", "a:b", "--keys", keys(KEYS), "--scale=-1:99")
    assert scores("T")[-1] == (3 + 98 - stray) / 2


def test_a_keys_file_is_read_as_it_is_typed(bring, keys):
    typed = keys("My keys\n\nItem;Trait;Key\nA;Grit;1.0\n b ;grit.;−1\nage;;")
    bring("a,b\n1,4\n5,3", "--items", "a:b", "--keys", typed, "--scale", "1:5")
    assert scores("Grit") == [1.5, 4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,trait,key\na,T,0", "Row 2, column key holds 0, but a key is"),
        ("id,trait,key\na,T,+\nA,T,-", "Row 3 lists a again"),
        ("id,trait,key\na,,+", "Row 2 needs an id, a trait and a key"),
        ("id,trait\na,T", "no column 'key'"),
        ("id,trait,key\nz,T,+", "lists z, but the items are a"),
    ],
)
def test_a_faulty_keys_file_is_named(bring, keys, text, message):
    with pytest.raises(CommandError, match=message):
        bring("a\n1", "--items", "a", "--keys", keys(text))


def test_words_of_unknown_order_are_not_scored_until_the_order_is_given(bring, keys):
    text = "a,b\nlate,early\nearly,on time\non time,Prefer not to say"
    assert "order of the words in a, b is not known" in bring(text, "--items", "a:b", study="raw")
    scored = "--items", "a:b", "--keys", keys(KEYS)
    with pytest.raises(CommandError, match="its place on the scale is not known"):
        bring(text, *scored)
    bring(text, *scored, "--order", "a:b=Early|on time|late")
    bring("a,b\nearly,late")
    np.testing.assert_equal(scores("T"), [3, 1.5, np.nan, 1])


def test_not_knowing_is_an_answer_beside_yes_and_no_but_not_on_a_scale(bring):
    text = "a,b,q\nAgree,Don't know,Yes\nDon't know,,No\nDisagree,,Don't know"
    assert "nobody answered them: b" in bring(text, "--items", "a,b", "--questions", "q")
    assert [len(question(key).substantive_options) for key in "aq"] == [2, 3]


def test_doubts_about_missing_codes_in_questions_are_said(bring):
    table = [["a", "q", "yes"], *([*row, row[0] % 2] for row in ratings(60, 2)), [1, 99, 1]]
    said = bring(table, "--items", "a", "--questions", "q,yes", "--missing", "0,-1")
    assert "99 is kept as an answer in q" in said
    assert "In yes, many cells hold a value that is read as no answer" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,q\n1,x\nfour,y\n2,x", "Row 3, column a holds “four”"),
        ("a,q\n1,x\n2,#REF!", "Row 3, column q .* spreadsheet's error"),
        ("n,a,q\nx,1,1\ny,2,1\nTotal,3,2", "Row 4, .* row of totals"),
        ("a,q\n" + "".join(f"1,x{n}\n" for n in range(256)), "Column q has 256 different answers"),
        ("a,z\n1,2", "no column 'q'"),
    ],
    ids=["word", "error", "total", "too many", "no column"],
)
def test_bad_input_changes_nothing(bring, text, message):
    with pytest.raises(CommandError, match=message):
        bring(text, "--items", "a", "--questions", "q")
    assert not Study.objects.exists()
