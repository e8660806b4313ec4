import numpy as np
import pytest
from django.core.management import CommandError

from tests.surveys.importing.stored import dataset, options, people, question, ratings

ITEMS = ("--items", "a,b", "--questions", "x")


def table(values, **columns):
    columns = {"x": values, **columns}
    rows = zip(ratings(len(values), 2), *columns.values(), strict=True)
    return [["a", "b", *columns], *([*items, *rest] for items, *rest in rows)]


def numbers(key="x"):
    return [None if np.isnan(value) else value for value in dataset().values(key).tolist()]


@pytest.mark.parametrize(
    ("values", "is_number"),
    [
        (range(400), True),
        ([3.25, 4.1, 2], True),
        ([*range(13), 99], False),
        ([1, 1.5, 2], False),
        ([f"{code:03}" for code in range(30)], False),
        ([*range(13), *"abcdef"], False),
    ],
)
def test_quantities_are_numbers_and_ratings_are_choices(bring, values, is_number):
    said = bring(table(list(values)), *ITEMS)
    assert question("x").is_number == ("Read as numbers: x" in said) == is_number
    if is_number:
        assert numbers() == list(values)


def test_the_user_has_the_last_word(bring):
    rows = table(list(range(20, 40)), y=[1, 2] * 10, age=[19, 20] * 10)
    bring(rows, *ITEMS, "--demographics", "y,age", "--choices", "x", "--numbers", "y")
    assert (len(options("x")), numbers("y")[:2], numbers("age")[:2]) == (20, [1, 2], [19, 20])
    with pytest.raises(CommandError, match="holds x as choices"):
        bring(rows, "--numbers", "x")
    with pytest.raises(CommandError, match="cannot be a predictor"):
        bring(rows, *ITEMS, "--numbers", "a", study="other")


def test_no_answer_is_never_a_number(bring):
    values = [1, -99, "NA", "", "Prefer not to say", '"1,234.5"', *range(20, 50)]
    said = bring(table(values, y=[-99, *range(35)]), *ITEMS, "--demographics=y", "--missing=x=-99")
    assert numbers()[:6] == [1, None, None, None, None, 1234.5]
    assert numbers("y")[0] == -99
    assert "-99 is kept as an answer in y" in said
    bring(table([1, 2, "-99.0", "prefer not to say"]), "--all-new")
    assert numbers()[-4:] == [1, 2, None, None]
    assert people().values("version").distinct().order_by().count() == 1


def test_a_word_among_numbers_is_refused_with_its_row(bring):
    with pytest.raises(CommandError, match=r"Row 32, column x holds “65\+”.*--choices x"):
        bring(table([*range(18, 48), "65+"]), *ITEMS)


def test_a_number_that_could_be_read_in_two_ways_is_refused(bring):
    with pytest.raises(CommandError, match=r"holds “\(1\)”, but a number is needed"):
        bring(table([*range(20, 30), *(f"({n})" for n in range(1, 5))]), *ITEMS)
    with pytest.raises(CommandError, match=r"Row 2, .* could mark decimals or thousands"):
        bring("a;b;x\n1;2;1.200\n2;3;950", *ITEMS)
    bring("a;b;x\n1;2;1.200\n2;3;2,25", *ITEMS)
    assert numbers() == [1200, 2.25]


def test_numbers_tell_people_apart_and_survive_a_finished_partial(bring):
    bring(table([1.25, 2.25, 3.25]), *ITEMS)
    assert "Added 3" in bring(table([4.25, 5.25, 6.25]))
    assert "Added 0" in bring(table([4.25, 5.25, 6.25]))
    bring("id,a,b,x,status\n7,1,,9.75,partial", "--id", "id")
    bring("id,a,b,x,y,status\n7,1,2,,0.125,complete", "--id", "id", "--questions", "y")
    assert (numbers()[-1], numbers("y")[-1], people().last().status) == (9.75, 0.125, "complete")
