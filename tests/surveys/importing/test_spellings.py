"""Codes come back as they were written, and numbers are the same however they are spelt."""

import csv
import io
import random

import pytest

from tests.surveys.importing.stored import answers, export, question, rows_of

CHOSEN = "--items", "a", "--questions", "q"


def table(cells, separator=","):
    saved = io.StringIO()
    rows = [["a", "q"], *([place % 5 + 1, cell] for place, cell in enumerate(cells))]
    csv.writer(saved, delimiter=separator).writerows(rows)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("cells", "separator", "ordered"),
    [
        ("007 07 7 1e3 1000", ",", False),
        ("01 02 10 12", ",", True),
        ("1e3 5", ",", True),
        ("1,2 1,20 1,10 3", ",", False),
        ("1,2 1,20 3", ";", False),
        ("3,1 2 1,2,3", ";", False),
        ("1,2 2,4 3", "\t", False),
    ],
)
def test_codes_are_exported_as_written(bring, tmp_path, cells, separator, ordered):
    bring(table(cells.split(), separator), *CHOSEN)
    assert [row["q"] for row in rows_of(export(tmp_path, "data"))] == cells.split()
    assert question("q").ordered is ordered


@pytest.mark.parametrize(
    ("cells", "separator", "numbers"),
    [
        ("1.0 1 2.50", ",", "1 1 2.5"),
        ("1,0 2,0 3", ",", "1 2 3"),
        ("1,2 1,7 2,3", ";", "1.2 1.7 2.3"),
        ("1,20 1,75", ";", "1.2 1.75"),
        ("1,80 1,75", ",", "1.8 1.75"),
        ("1,5 2 2,5", ",", "1.5 2 2.5"),
        ("1,3 3,2", "\t", "1.3 3.2"),
    ],
)
def test_decimals_are_numbers_with_either_mark(bring, cells, separator, numbers):
    bring(table(cells.split(), separator), *CHOSEN)
    assert answers("q") == numbers.split()
    assert question("q").is_number or question("q").ordered


def test_an_items_steps_are_numbers_even_with_zeros_in_front(bring):
    bring("a\n01\n1\n02", "--items", "a")
    assert answers("a") == ["1", "1", "2"]


@pytest.mark.parametrize(
    ("first", "later", "stored"),
    [("1,2 3", "1,20 1,2", "1,20 1,2"), ("007 008", "07 007", "07 007"), ("01 02", "2 1", "02 01")],
)
def test_a_later_file_keeps_the_codes_apart(bring, first, later, stored):
    bring(table(first.split()), *CHOSEN)
    bring(table(later.split(), ";"), "--all-new")
    assert answers("q") == first.split() + stored.split()


@pytest.mark.parametrize("seed", range(8))
def test_different_lists_of_ticks_never_become_one_answer(bring, seed):
    rng = random.Random(seed)
    ticked = (sorted(rng.sample([1, 2, 3, 10, 20], rng.randint(1, 2))) for _ in range(30))
    cells = [",".join(map(str, codes)) for codes in ticked]
    bring(table(cells, rng.choice(",;\t")), *CHOSEN)
    assert answers("q") == cells
