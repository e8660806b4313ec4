import json

import numpy as np
import pandas as pd
import pytest

from analysis.core.arrays import unpack
from analysis.core.text import storage
from analysis.core.text.reading import read_label
from analysis.core.text.screening import MAX_CHARACTERS, Screen
from analysis.core.text.settings import TextSettings
from analysis.core.text.training import folds_of
from surveys.core.errors import InputError
from tests.analysis.text import planted


@pytest.mark.parametrize(
    "cells",
    [
        ["y", "N", "NA"],
        ["1.0", "0", ""],
        ["TRUE", "false", ""],
        ["High", "low", ""],
        ["2", "1", ""],
        ["1", "-1", ""],
        ["10", "9", ""],
    ],
)
def test_two_classes_put_the_high_one_at_1(cells):
    label, values = read_label(pd.Series(cells, name="E"))
    assert label.classes
    np.testing.assert_array_equal(values, [1, 0, np.nan])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["y", "y", "n", "maybe"], "Row 3, column E holds “maybe”"),
        (["1.5", "1.5", "2", "high"], "Row 3, column E"),
        (["4", "4", ""], "two different values"),
        (["1", "2", "1e300"], "too large"),
    ],
)
def test_a_bad_label_names_its_cause(cells, cause):
    with pytest.raises(InputError, match=cause):
        read_label(pd.Series(cells, name="E"))


def test_unusable_texts_are_left_out_and_counted():
    frame = planted.table(40)
    frame.loc[:2, "text"] = ["hi", planted.GERMAN, "word " * MAX_CHARACTERS]
    frame.loc[3, ["E", "N"]] = np.nan
    corpus = planted.corpus(frame)
    assert corpus.rows.tolist() == list(range(4, 40))
    assert set(corpus.left_out) == {
        *("too short", "not in the corpus's language (en)", "too long", "no label")
    }
    with pytest.raises(InputError, match="from 20 authors, and there are 16"):
        planted.corpus(frame[:20])


@pytest.mark.parametrize("totals", [[180.5, 30], ["sum", "sum"]])
def test_a_row_that_is_left_out_does_not_shape_the_labels(totals):
    frame = planted.table(30).replace({"y": "1", "n": "0"})
    with_totals = pd.concat([frame, pd.DataFrame([["Total", *totals]], columns=frame.columns)])
    assert planted.corpus(with_totals).truth.labels == planted.corpus(frame).truth.labels


def test_the_minimum_length_and_language_follow_the_corpus():
    posts = Screen.learn(["I had a very good day with my friends"] * 30)
    assert posts.reasons(["what a lovely day", "Quarterly results exceeded forecasts"]) == ["", ""]
    german = Screen.learn([planted.GERMAN] * 30)
    assert german.reasons([planted.GERMAN])[0] == ""
    assert "looks like en" in german.reasons([planted.OUTGOING])[0]


def test_folds_keep_authors_and_copies_together():
    frame = planted.table(60).assign(who=np.arange(60) // 2)
    frame.loc[59, "text"] = frame.text[0].upper()
    folds = folds_of(planted.corpus(frame, author="who").truth, TextSettings())
    assert (folds[::2] == folds[1::2]).all()
    assert folds[0] == folds[59]
    assert len(set(folds_of(planted.corpus(frame).truth, TextSettings(folds=0)))) == 59


def test_a_corpus_is_stored_under_the_class_names_that_databases_hold():
    corpus = planted.corpus(planted.table(25))
    packed = storage.dump(corpus)
    layout = json.loads(unpack(packed)["layout"].tobytes())
    assert (layout["$class"], layout["truth"]["$class"]) == ("Corpus", "Truth")
    assert storage.load(packed).texts == corpus.texts
