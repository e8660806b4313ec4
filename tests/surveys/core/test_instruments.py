import csv
import re
from collections import Counter

import numpy as np
import pytest

from surveys.core.editing import settle_inventory
from surveys.core.errors import InputError
from surveys.core.formatting import as_text
from surveys.core.instruments import TEMPLATES, load_inventory, load_template
from surveys.core.keys import key_problem
from surveys.core.question import Role
from surveys.core.scores import score_of
from surveys.editor.queries import ready_made
from surveys.studies.datasets import load_dataset
from tests.keying import keys_of
from tests.support import shared
from tests.taking import Participant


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
    assert roles.pop(Role.DEMOGRAPHIC) == 2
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
        assert question.sensitive == (question.options[-1].label == "Prefer not to say")
        assert len(question.substantive_options) >= 2


@pytest.mark.parametrize("name", TEMPLATES)
def test_whatever_the_consent_warns_of_can_be_declined(name):
    form = load_template(name)
    assert "politics, religion, sex or death" in form.consent
    touchy = re.compile(r"politic|religio|church|\bsex\b|\bdie\b|dead|\bkill|shooting", re.I)
    for question in form.questions:
        if touchy.search(" ".join([question.topic, *question.wording])):
            declined = [one.label for one in question.options if one.declines]
            assert "Prefer not to say" in declined or question.key == "time_crawls", question.key


def test_nobody_has_to_claim_a_car_a_partner_or_knowledge_that_they_lack():
    form = load_template("persense")
    assumes = re.compile(r"201\d|your partner|passcode|your religious|church service")
    asked = [one for one in form.questions if one.topic == "driving" or assumes.search(one.text)]
    assert len(asked) == 18
    for question in asked:
        assert {one.label for one in question.options if one.declines} - {"Prefer not to say"}


@pytest.mark.parametrize("name", TEMPLATES)
def test_every_required_question_is_a_choice_and_markdown_alters_no_wording(name):
    form = load_template(name)
    assert {one.kind for one in form.questions if one.required} == {"choice"}
    assert [one.key for one in form.questions if not one.required] == ["age", "gender"]
    assert all(as_text(text, True) == text for one in form.questions for text in one.wording)
    assert settle_inventory(form).inventory == TEMPLATES[name]


def test_the_default_survey_leads_in_instructs_and_scores_someone_who_declines(study, client):
    person, pages = Participant(client), []
    person.start("/s/s/")
    while "stamp" in person.page.hidden:
        pages.append(person.page.html)
        person.answer_page(neo_O3=6, neo_O10=6, age=34)
    assert '"lead-in">I …</span> Feel comfortable around people.' in pages[0]
    assert "".join(pages).count('"lead-in"') == 54
    assert all("seems best to you" in page for page in pages[6:13])
    dataset = load_dataset(study, study.responses.all())
    assert dataset.values("age").tolist() == [34]
    assert 1 <= score_of(dataset, dataset.questionnaire.scoring.scale("O"))[0] <= 5
    assert np.isnan(dataset.values("neo_O3")[0])


def test_every_bundled_key_is_a_legal_variable_name():
    for form in (*map(load_template, TEMPLATES), ready_made()):
        assert [key for key in form.positions if key_problem(key, [])] == []


def test_an_unknown_template_lists_the_known_ones():
    with pytest.raises(InputError, match="persense or persense-markers"):
        load_template("bfi")
