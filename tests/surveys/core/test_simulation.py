import numpy as np
from hypothesis import given
from scipy.stats import f_oneway

from surveys.core.checks import passes, run_checks
from surveys.core.dataset import Dataset
from surveys.core.instruments import load_template
from surveys.core.questionnaire import Role
from surveys.core.scores import keyed_points, scale_scores
from surveys.core.simulation import simulate
from tests.surveys.core.questionnaires import questionnaires

FORM = load_template("persense")


def as_dataset(drawn):
    return Dataset(FORM, np.arange(len(drawn.codes)), drawn.codes)


def keys_related_to_traits(drawn):
    dataset = as_dataset(drawn)
    scores = np.column_stack(list(scale_scores(dataset).values()))
    related = set()
    for question in FORM.with_role(Role.QUESTION):
        column = dataset.column(question.key)
        if f_oneway(*(scores[column == code] for code in np.unique(column))).pvalue.min() < 1e-6:
            related.add(question.key)
    return related


def test_a_seed_fixes_the_people():
    first, again, other = (simulate(FORM, 20, seed=seed).codes for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_scales_are_as_reliable_as_real_ones():
    dataset = as_dataset(simulate(FORM, 1000, seed=0, careless=0))
    for trait in FORM.scales:
        keyed = keyed_points(dataset, trait)
        alpha = 10 / 9 * (1 - keyed.var(axis=0).sum() / keyed.sum(axis=1).var())
        assert 0.75 < alpha < 0.92


def test_only_linked_questions_depend_on_personality_and_none_does_without_signal():
    drawn = simulate(FORM, 2000, seed=0, careless=0)
    assert keys_related_to_traits(drawn) == drawn.linked_keys
    assert 20 < len(drawn.linked_keys) < 50
    assert not keys_related_to_traits(simulate(FORM, 2000, seed=0, careless=0, signal=0))


def test_careless_people_fail_the_checks_and_diligent_ones_pass():
    drawn = simulate(FORM, 500, seed=0, careless=0.3)
    passed = np.array([passes(run_checks(FORM, row.tobytes())) for row in drawn.codes])
    assert passed[drawn.styles == ""].mean() > 0.97
    assert passed[drawn.styles != ""].mean() < 0.3


@given(questionnaires())
def test_any_questionnaire_gets_only_answers_that_a_person_could_give(questionnaire):
    drawn = simulate(questionnaire, 12, seed=0, careless=0.4)
    for question, column in zip(questionnaire.questions, drawn.codes.T, strict=True):
        assert set(column) <= {0, *question.labels}
        if condition := question.show_if:
            earlier = drawn.codes[:, questionnaire.positions[condition.key]]
            assert not column[~np.isin(earlier, condition.codes)].any()
