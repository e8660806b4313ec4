import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.question import Question
from surveys.core.typed_numbers import as_typed, readings


def number(**limits):
    return Question(key="n", text="?", kind="number", **limits)


@pytest.mark.parametrize(
    ("typed", "mark", "limits", "expected"),
    [
        ("1,75", ".", {}, [1.75]),
        ("1.75", ",", {}, [1.75]),
        ("0,125", ".", {}, [0.125]),
        (",5", ",", {}, [0.5]),
        ("−3", ".", {}, [-3]),
        ("４２", ".", {}, [42]),
        ("٤٢", ".", {}, [42]),
        ("25 Years", ".", {"unit": "years"}, [25]),
        ("$1,200.50", ".", {"unit": "$"}, [1200.5]),
        ("1.200,50", ".", {}, [1200.5]),
        ("12 500", ",", {}, [12500]),
        ("1,00,000", ".", {}, [100000]),
        ("50.000", ",", {}, [50000]),
        ("1,250", ",", {}, [1.25]),
        ("1,250", ".", {"decimals": 0}, [1250]),
        ("1,250", ".", {"maximum": 3}, [1.25]),
        ("2,000", ".", {"maximum": 3}, [2]),
        ("1,250", ".", {}, [1250, 1.25]),
        *(
            (odd, ".", {}, [])
            for odd in ("1 2", "nan", "1e5", "1_0", "3-4", "1,2,3", ".", "9" * 16)
        ),
    ],
)
def test_a_number_is_read_as_it_was_meant(typed, mark, limits, expected):
    assert readings(typed, number(**limits), mark) == expected


@given(st.decimals(-(10**9), 10**9, places=3), st.sampled_from(".,"))
def test_a_stored_number_is_shown_so_that_it_reads_back(amount, mark):
    assert readings(as_typed(float(amount), mark), number(), mark) == [float(amount)]
