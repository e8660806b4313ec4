import csv
from collections import Counter

import pytest

from surveys.core.errors import InputError
from surveys.core.instruments import TEMPLATES, load_inventory, load_template
from surveys.core.keys import key_problem
from surveys.core.questionnaire import Role
from surveys.editor.queries import ready_made
from tests.keying import keys_of
from tests.support import shared


@pytest.mark.parametrize(
    ("name", "file"), [("ipip-neo-50", "neo50.csv"), ("ipip-markers-50", "markers50.csv")]
)
def test_items_have_the_published_wording_and_keys(name, file):
    with shared(f"ipip/{file}").open(encoding="utf-8") as stream:
        published = {tuple(row) for row in list(csv.reader(stream))[1:]}
    items, keys = load_inventory(name).items, keys_of(load_inventory(name))
    assert {
        (i.key, i.text, keys[i.key][0], "-" if keys[i.key][1] else "+") for i in items
    } == published
    assert Counter(trait for trait, _ in keys.values()) == dict.fromkeys("OCEAN", 10)


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_has_117_questions_and_checks_far_from_their_originals(name):
    form = load_template(name)
    roles = Counter(question.role for question in form.questions)
    assert roles == {Role.ITEM: 50, Role.QUESTION: 67, Role.ATTENTION: 3, Role.REPEAT: 4}
    for repeat in form.with_role(Role.REPEAT):
        assert form.positions[repeat.key] - form.positions[repeat.repeats] > 100
    for check in form.with_role(Role.ATTENTION):
        assert f"“{check.labels[check.expected]}”" in check.text


def test_commonsense_questions_are_distinct_sourced_and_declinable_where_sensitive():
    questions = load_template("persense").with_role(Role.QUESTION)
    assert len({question.text for question in questions}) == 67
    for question in questions:
        assert question.origin
        assert question.sensitive == (question.topic in ("politics", "religion"))
        assert question.sensitive == question.options[-1].declines
        assert len(question.substantive_options) >= 2


def test_every_bundled_key_is_a_legal_variable_name():
    for form in (*map(load_template, TEMPLATES), ready_made()):
        assert [key for key in form.positions if key_problem(key, [])] == []


def test_an_unknown_template_lists_the_known_ones():
    with pytest.raises(InputError, match="persense or persense-markers"):
        load_template("bfi")
