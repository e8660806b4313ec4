from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.text import descriptors, embeddings, tokens
from analysis.core.text.categories import parse_dic
from analysis.core.text.documents import READ_FROM_TEXT, Documents
from analysis.core.text.methods import METHODS
from analysis.core.text.pretrained import MINILM, SPACY_ENGLISH
from surveys.core.errors import InputError
from tests.support import require

BASE_GROUPS = sorted({g for one in METHODS.values() for g in one.groups} - {"embedding"})


def row(bag, at=0):
    values = bag.values.toarray()[at].tolist()
    return {name: value for name, value in zip(bag.names, values, strict=True) if value}


@given(st.text(max_size=60) | st.text("I'm not shy, a-b.’\n", max_size=60))
def test_any_text_has_finite_features_that_ignore_the_texts_beside_it(text):
    alone, among = Documents([text]), Documents(["We love our quiet garden!", text])
    for group in BASE_GROUPS:
        assert np.isfinite(alone[group].values.data).all()
        assert row(alone[group]) == pytest.approx(row(among[group], 1))


def test_a_text_is_read_once_however_many_methods_ask(monkeypatch):
    read = []
    monkeypatch.setitem(READ_FROM_TEXT, "tokens", lambda t: read.append(t) or Counter(t.split()))
    documents = Documents(["a happy dog", "a sad cat"])
    for method in METHODS.values():
        documents.features(set(method.groups) - {"embedding"})
    assert read == ["a happy dog", "a sad cat"]


def test_scripts_without_spaces_or_with_marks_have_words():
    assert tokens.words("今日は good") == ["今", "日", "は", "good"]
    assert tokens.words("हिंदी भाषा") == ["हिंदी", "भाषा"]


def test_categories_are_shares_of_the_words():
    shares = row(Documents(["I worried about my mother."])["categories"])
    assert (shares["i"], shares["anxiety"], shares["family"]) == pytest.approx((0.4, 0.2, 0.2))


def test_an_own_dictionary_replaces_the_open_one():
    dic = "%\r\n1\tpets\r\n2\twild\r\n%\r\ncat*\t1\r\ncatfish\t2\r\nkind of\t1\r\n"
    shares = row(Documents(["Cats and a catfish"], dictionary=dic)["categories"])
    assert (shares["pets"], shares["wild"]) == (0.25, 0.25)
    assert "article" not in shares


@pytest.mark.parametrize(
    ("dic", "cause"),
    [("cat 1", "two lines"), ("%\npets\n%", "Line 2"), ("%\n1 pets\n%\ncat 7", "category, 7")],
)
def test_a_broken_dictionary_names_the_cause(dic, cause):
    with pytest.raises(InputError, match=cause):
        parse_dic(dic)


def test_there_are_112_descriptors():
    counts = Counter(trait for trait, _ in descriptors.DESCRIPTORS.values())
    assert counts == {"E": 21, "A": 28, "C": 20, "N": 18, "O": 25}


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("I am shy, quiet and very organised.", ["shy", "quiet", "organized"]),
        ("I’m not shy and quite talkative", ["not shy", "talkative"]),
        ("I am neither calm nor careless.", ["not calm", "not careless"]),
        ("I have never been reliable.", ["not reliable"]),
        ("I don't think I am cruel.", ["not cruel"]),
        ("I am not only kind but also wise.", ["kind", "wise"]),
        ("I am a soft hearted person.", ["soft-hearted"]),
        ("People call me bossy.", ["bossy"]),
        ("I worry a lot. I have wide interests.", ["worrying", "wide-interests"]),
        ("I'm kind of shy.", ["shy"]),
        ("My sister is very talkative. She is kind.", []),
        ("I think he was cruel, and I know that was stingy.", []),
        ("I have a kind mother and I like quiet rooms.", []),
        ("I wish I was more outgoing. Am I shy?", []),
        ("It is cold outside.", []),
    ],
)
def test_descriptors_count_only_what_writers_say_of_themselves(text, evidence):
    assert [one.evidence for one in descriptors.mentions(text)] == evidence


def test_descriptor_levels_span_the_scale():
    low, high = (words.split() for words in descriptors.TABLE["E"])
    assert descriptors.score(high, "E").paper_index == 1
    assert descriptors.score(low, "E").paper_index == 0
    assert descriptors.score([], "E").paper_index == 6 / 21
    found = descriptors.mentions("I am talkative and not shy. I am careless.")
    levels = {one["trait"]: one["level"] for one in descriptors.profile(found)}
    assert levels == {"E": "high", "C": "medium-low", "O": None, "A": None, "N": None}


def test_embeddings_follow_meaning_and_not_their_neighbours(extras):
    require(MINILM.available, "needs the embeddings extra and persense fetch_models")
    texts = ["I love parties", "I enjoy celebrations", "Tax forms are due. " * 60]
    vectors = embeddings.embed(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert np.array_equal(embeddings.embed(texts[:1])[0], vectors[0])
    assert METHODS["ensemble"].usable_groups()[-1] == "embedding"


def test_parsing_finds_entities_and_trees(extras):
    require(SPACY_ENGLISH.available, "needs the parsing extra and persense fetch_models")
    documents = Documents(["She visited New York."])
    assert row(documents["entity_streaks"])["GPE"] == 2
    assert row(documents["relations"])["nsubj"] == 1
    shape = row(documents["tree_shape"])
    assert (shape["most depth"], shape["most breadth 1"]) == (3, 3)
    assert "relations" in METHODS["groups_arow"].usable_groups()
