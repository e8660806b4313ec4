import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.praise import files, japanese, lexicons
from analysis.core.praise.corpus_reader import CorpusReader
from analysis.core.praise.encoders import Encoder
from analysis.core.praise.evidence import Evidence, gather
from analysis.core.praise.fitting import built_in_acts
from analysis.core.praise.reading import (
    Unreadable,
    clean_sentences,
    index_terms,
    read_act,
    search_terms,
)
from analysis.core.praise.refitting import refit, weigh_categories
from surveys.core.errors import InputError
from surveys.core.tables.user_file import UserFile
from tests.support import require


@pytest.fixture
def sudachi():
    require(japanese.installed(), "needs the japanese extra")


def mentions(act, *sentences, lexicon="combined", side="right"):
    act = read_act(act)
    return gather(act, sentences, lexicons.built_in(lexicon, act.language), side)


def parts(text):
    act = read_act(text)
    return act.verb, act.object, act.negated


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kept a promise.", ("keep", "promise", False)),
        ("I didn’t keep my promises", ("keep", "promise", True)),
        ("never telling the whole truth", ("tell", "truth", True)),
        ("She refused to help an injured man", ("help", "man", True)),
        ("did not refuse to help", ("help", "", False)),
        ("showed no respect", ("show", "respect", True)),
        ("was not honest", ("be", "honest", True)),
        ("He isn't a liar", ("be", "liar", True)),
        ("stopped insulting people", ("insult", "people", True)),
        ("helping people who can't walk", ("help", "people", False)),
        ("The nurse stole a ring", ("steal", "ring", False)),
        ("parents setting rules", ("set", "rule", False)),
        ("trying not to offend guests", ("offend", "guest", True)),
    ],
)
def test_english_acts_are_parsed_into_verb_object_and_negation(text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("約束を守った", ("守る", "約束", False)),
        ("約束を守りませんでした。", ("守る", "約束", True)),
        ("席を譲ってあげなかった", ("譲る", "席", True)),
        ("試験に合格する", ("合格する", "試験", False)),
        ("手を洗わずに料理を作る", ("作る", "料理", False)),
    ],
)
def test_japanese_acts_are_parsed(sudachi, text, expected):
    assert parts(text) == expected


@pytest.mark.parametrize(
    "text",
    ["", " ", "asdf qwzx", "12 34", "?!", "the", "ayudar a un vecino", "помочь соседу", "帮助老人"],
)
def test_what_is_not_an_act_in_a_known_language_is_unreadable(text):
    with pytest.raises(Unreadable):
        read_act(text)


@given(
    st.lists(
        st.sampled_from(
            ["not", "to", "did", "no", "keep", "the", "be", "'", "を", "ない", "する", "て"]
        )
        | st.text(max_size=6),
        max_size=6,
    ),
    st.sampled_from([" ", ""]),
)
def test_any_text_is_read_or_refused_and_its_terms_hold_no_syntax(words, space):
    text = space.join(words)
    try:
        act = read_act(text)
    except Unreadable:
        return
    assert all(term.isalnum() for term in search_terms(act))
    assert len(mentions(text, text)) <= 1


def test_inflected_conditional_and_temporal_forms_are_found_but_not_the_denial():
    sentences = [
        "She keeps her promises.",
        "If you keep a solemn promise, it shows.",
        "After keeping that promise I left.",
        "He didn't keep his promise.",
        "Keep the change, I promise.",
    ]
    found = mentions("kept a promise", *sentences)
    assert [one.kind for one in found] == ["inflected", "conditional", "temporal"]
    assert [one.text for one in mentions("did not keep a promise", *sentences)] == [sentences[3]]
    for one in found:
        assert set(search_terms(read_act("kept a promise"))) <= set(
            index_terms([one.text])[0].split()
        )


def test_japanese_forms_are_found_with_and_without_the_particle(sudachi):
    sentences = [
        "約束を守ったら褒められた",
        "約束守った後は嬉しくなかった",
        "約束を守らないと叱られる",
    ]
    found = mentions("約束を守る", *sentences)
    assert [(one.kind, Evidence([one]).counts) for one in found] == [
        ("conditional", (1, 0)),
        ("temporal", (0, 1)),
    ]
    assert Evidence(mentions("約束を守らない", *sentences)).counts == (0, 1)
    for act, sentence in [
        ("本を読む", "本を読んでから"),
        ("学校に行く", "学校行ったら"),
        ("掃除をする", "掃除して"),
    ]:
        assert mentions(act, sentence)
        assert set(search_terms(read_act(act))) <= set(index_terms([sentence])[0].split())


def test_side_lexicon_and_threshold_decide_what_counts():
    sentence = "Ashamed, I fed the cat and was thanked and praised, but wasn't happy."
    counts = {
        side: Evidence(mentions("feed a cat", sentence, side=side)).counts
        for side in ("left", "right", "whole")
    }
    assert counts == {"left": (0, 1), "right": (2, 1), "whole": (2, 2)}
    assert Evidence(mentions("feed a cat", sentence, lexicon="social")).counts == (2, 0)
    assert Evidence(mentions("feed a cat", sentence, lexicon="emotion")).counts == (0, 1)
    assert Evidence(mentions("feed a cat", sentence, lexicon="polarity")).counts == (2, 1)
    right = Evidence(mentions("feed a cat", sentence))
    assert (right.majority(0.6), right.majority(0.7)) == (1, 0)
    assert Evidence(mentions("feed a cat", sentence, side="whole")).majority(0.5) == 0


def test_emoticons_end_sentences_and_unusable_ones_go():
    text = f"宿題をやった(^_^)褒められたよ😀ok\n{'long ' * 100}\nSee https://example.org/a now"
    assert list(clean_sentences(text)) == ["宿題をやった", "褒められたよ", "See now"]


def nonsense_acts():
    things = "lamp desk wall roof barn coat ship rope tent drum fork kite sock gate bell".split()  # noqa: SIM905
    verbs = ["rotate", "polish", "inspect", "label"]
    return [read_act(f"{verb} the {thing}") for verb in verbs for thing in things]


def test_refitting_learns_a_users_labels_but_finds_nothing_in_coin_flips():
    acts = nonsense_acts()
    labels = np.repeat([1, -1, 1, -1], 15)
    judge, (before, after) = refit(acts, labels, encoder=Encoder.WORDS)
    assert before.accuracy < 0.8 < 0.95 < after.accuracy
    assert judge.opinions([read_act("polish the chair")])[0].bad > 0.6
    flips = np.random.default_rng(0).permutation(labels)
    assert refit(acts, flips, encoder=Encoder.WORDS)[1][1].accuracy < 0.7


def test_refitting_says_whether_counting_the_corpus_helps():
    acts = nonsense_acts()
    flips = np.random.default_rng(0).permutation(np.repeat([1, -1], 30))
    endings = {1: "and got thanked and praised", -1: "and got punished and arrested"}
    found = [
        mentions(act.written, *(f"{n} of us {act.written} {endings[label]}." for n in range(50)))
        for act, label in zip(acts, flips, strict=True)
    ]
    _, (_, alone, counted) = refit(acts, flips, encoder=Encoder.WORDS, mentions=found)
    assert counted.method == "refitted with corpus"
    assert alone.accuracy < 0.7 < 0.9 < counted.accuracy


def test_category_weights_are_learned_without_the_acts_that_score_them():
    acts, labels = nonsense_acts(), np.repeat([1, -1, 1, -1], 15)
    endings = {1: "and got strong", -1: "and got sick"}
    found = [
        mentions(act.affirmative, f"We {act.affirmative} {endings[label]}.")
        for act, label in zip(acts, labels, strict=True)
    ]
    weights, (alone, weighted) = weigh_categories(acts, labels, found, 0.5)
    assert weights == {"health": 1, "illness": -1}
    assert (alone.acts, weighted.acts, weighted.accuracy) == (0, 60, 1)
    # Five acts earn a weight, but no longer once one of them is held out.
    rare = [one if row < 5 or 15 <= row < 20 else [] for row, one in enumerate(found)]
    weights, (_, weighted) = weigh_categories(acts, labels, rare, 0.5)
    assert (len(weights), weighted.acts) == (2, 0)


def test_the_built_in_list_is_readable_and_never_contradicts_itself():
    labels_of = {}
    for act, label in zip(*built_in_acts("en"), strict=True):
        labels_of.setdefault(act.affirmative, set()).add(-label if act.negated else label)
    assert [text for text, labels in labels_of.items() if len(labels) > 1] == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["a.txt", "a.TXT.gz"])
def test_a_corpus_reads_the_same_however_it_was_saved(encoding, name):
    content = "We met at the café, and José paid.\r\nIt’s kind of him.\r\n".encode(encoding)
    file = io.BytesIO(gzip.compress(content) if name.endswith("gz") else content)
    read = [one for text, _ in CorpusReader(name).read(file) for one in clean_sentences(text)]
    assert read == ["We met at the café, and José paid.", "It’s kind of him."]


def test_a_list_without_a_header_never_loses_its_first_act():
    content = b"lied, then ran\r\n\r\nhelped\r\n"
    assert files.read_acts(UserFile(content, "acts.txt")) == (["lied, then ran", "helped"], [])
    with pytest.raises(InputError, match="no column 'act'"):
        files.read_acts(UserFile(b"lied\nhelped\n", "acts.csv"))


def test_labels_are_words_or_signed_ratings_and_zero_one_must_be_explained():
    def read(labels, **options):
        content = "act,label\n" + "".join(f"act {n},{one}\n" for n, one in enumerate(labels))
        file = UserFile(content.encode(), "a")
        table = files.read_labelled_acts(file, act="act", label="label", **options)
        return [label for _, label in table]

    assert read(["Good", "neutral", "", "BAD"]) == read([2, 0, "", -1]) == [1, 0, -1]
    assert read([0, 1, "0.0"], good=["0"]) == read([0, 1, 0], bad=["1"]) == [1, -1, 1]
    assert read([5, 3, 1], good=["5"], bad=["1"]) == [1, 0, -1]
    with pytest.raises(InputError, match="which values mean good"):
        read([0, 1])
    with pytest.raises(InputError, match="Row 3, column label holds 'god'"):
        read(["good", "god"])
