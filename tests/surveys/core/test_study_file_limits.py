"""A small questionnaire file that would take gigabytes is refused before it does."""

import json

import pytest

from surveys.core.errors import InputError
from surveys.core.study_file import limits, read_questionnaire


def sharing(questions, labels):
    entries = (f'[[questions]]\nkey = "q{n}"\ntext = "Q"\nscale = "s"\n' for n in range(questions))
    return f'title = "T"\n[scales]\ns = {json.dumps(labels)}\n{"".join(entries)}'


@pytest.mark.parametrize("place", ["{} = 1", "[{}]", "[[ {} ]]", "x = {{ y = 1, {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", '"a\\"" ', " 'a'"])
def test_a_long_dotted_key_is_refused_with_its_line(place, part):
    with pytest.raises(InputError, match="Line 2 has a key with more than 16 parts"):
        read_questionnaire('title = "T"\n' + place.format(".".join([part] * 500)))


@pytest.mark.parametrize("line", ["[t{}]", "t{} = []", "t{}.a.b = 1"])
def test_very_many_tables_are_refused(line):
    with pytest.raises(InputError, match="up to 100,000 tables"):
        read_questionnaire("\n".join(map(line.format, range(100_001))))


def test_dots_in_wording_are_not_keys():
    label = "Well, " + "no. " * 5 + "." * 100
    assert read_questionnaire(sharing(1, [label, "b"])).questions[0].options[0].label == label


def test_shared_options_count_for_each_question(monkeypatch):
    with pytest.raises(InputError, match=r"question 50 .* 5,000,000 characters"):
        read_questionnaire(sharing(60, ["a" * 100_000, "b"]))
    monkeypatch.setattr(limits, "MAX_OPTIONS", 30)
    assert len(read_questionnaire(sharing(10, list("abc"))).questions) == 10
    with pytest.raises(InputError, match=r"question 11 .* more than 30 options"):
        read_questionnaire(sharing(11, list("abc")))


@pytest.mark.parametrize(
    "shared", ['text = "{}"', 'invalid_message = "{}"', """valid_if = 'a == "{}"'"""]
)
def test_what_rows_share_counts_for_each(shared, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 2500)
    lines = ['title = "T"', "[[questions]]", 'key = "g"', 'row_kind = "short_text"']
    lines += ['rows = { a = "A", b = "B", c = "C" }', shared.format("x" * 1000)]
    with pytest.raises(InputError, match="2,500 characters"):
        read_questionnaire("\n".join(lines))
