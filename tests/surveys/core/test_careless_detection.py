import numpy as np
import pytest
from scipy.stats import mannwhitneyu

from benchmarks.careless_people import Design, draw_sample
from surveys.core.careless.reasons import FLAG_SCORE
from surveys.core.careless.screening import Fieldwork, screen
from surveys.core.checks import judge, passes, run_checks
from surveys.core.dataset import Dataset
from surveys.core.instruments import TEMPLATES, load_template, numbered_options
from surveys.core.paging import shown_order
from surveys.core.question import Question, Role
from surveys.core.simulation import simulate
from tests.inventories import careless_set


def auc(careless, others):
    return mannwhitneyu(careless, others).statistic / len(careless) / len(others)


@pytest.fixture(scope="module")
def sample():
    return draw_sample(Design(people=4000), seed=7)


@pytest.fixture(scope="module")
def scores(sample):
    return screen(Fieldwork.of(sample.dataset, sample.page_seconds))["careless_score"]


def test_the_score_keeps_its_floor_on_real_people():
    dataset, seconds, careless = careless_set()
    scores = screen(Fieldwork.of(dataset, seconds))["careless_score"]
    assert auc(scores[careless], scores[~careless]) >= 0.68


@pytest.mark.parametrize(
    ("style", "least"),
    [("random", 0.93), ("straight", 0.99), ("pattern", 0.99), ("halfway", 0.87), ("skimming", 0.8)],
)
def test_the_score_finds_each_simulated_style(sample, scores, style, least):
    assert auc(scores[sample.styles == style], scores[sample.styles == ""]) > least


def test_the_score_flags_few_diligent_people(sample, scores):
    assert (scores[sample.styles == ""] >= FLAG_SCORE).mean() < 0.015


def test_an_item_on_a_longer_scale_does_not_take_over_the_score(sample, scores):
    first, *others = sample.dataset.questionnaire.questions
    stretched = [option.replace(source_value=str(25 * option.code)) for option in first.options]
    items = (first.replace(options=stretched), *others)
    mixed = sample.dataset.questionnaire.replace(questions=items)
    dataset = Dataset(mixed, sample.dataset.response_ids, sample.dataset.codes)
    found = screen(Fieldwork.of(dataset, sample.page_seconds))["careless_score"]
    assert np.corrcoef(found, scores)[0, 1] > 0.995


@pytest.mark.parametrize("name", TEMPLATES)
def test_the_checks_exclude_under_two_in_a_hundred_diligent_people(name):
    template = load_template(name)
    drawn = simulate(template, 3000, seed=1, careless=0.2)
    failed = np.array([not passes(run_checks(template, bytes(row))) for row in drawn.codes])
    diligent = drawn.styles == ""
    for repeat in template.with_role(Role.REPEAT):
        both = drawn.codes[diligent][
            :, [template.positions[k] for k in (repeat.key, repeat.repeats)]
        ]
        assert np.corrcoef(both.T)[0, 1] < 0.8, "these people would be steadier than real ones"
    assert failed[diligent].mean() < 0.02
    assert failed[~diligent].mean() > 0.75


@pytest.mark.parametrize("name", TEMPLATES)
def test_repeats_come_far_after_their_originals_in_any_order(name):
    template = load_template(name).replace(shuffle_items=True)
    for seed in range(20):
        shown = [template.questions[position].key for position in shown_order(template, seed)]
        for repeat in template.with_role(Role.REPEAT):
            assert shown.index(repeat.key) - shown.index(repeat.repeats) > 60


@pytest.mark.parametrize(
    ("points", "first", "second", "passed"),
    [(5, 2, 4, True), (5, 1, 4, False), (7, 2, 6, True), (7, 7, 2, False), (2, 1, 2, False)],
)
def test_a_repeat_fails_only_across_most_of_its_scale(points, first, second, passed):
    options = numbered_options([str(point) for point in range(points)], may_decline=True)
    repeat = Question(key="r", text="r", role=Role.REPEAT, options=options, ordered=True)
    assert judge(repeat, second, first).passed is passed
    assert judge(repeat, points + 1, first) is judge(repeat, second, 0) is None
