from collections import Counter

import numpy as np
from hypothesis import given
from scipy.stats import f_oneway

from surveys.core.checks import passes, run_checks
from surveys.core.conditions import Condition
from surveys.core.dataset import Dataset, read_answers
from surveys.core.instruments import load_template
from surveys.core.question import Option, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route, VersionLayout
from surveys.core.scores import keyed_points, scale_scores
from surveys.core.sections import Group
from surveys.core.simulation import simulate
from tests.experiment import EXPERIMENT, asked, within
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


def test_simulated_people_take_an_experiment_as_real_ones_must():
    drawn = simulate(EXPERIMENT, 600, seed=0, careless=0.2)
    rows = [[row.tobytes() for row in matrix] for matrix in (drawn.answers, drawn.not_shown)]
    data = read_answers(EXPERIMENT, np.arange(600), *rows)
    assert np.array_equal(drawn.screened_out, data.values("age") < 18)
    assert drawn.screened_out.any()
    adults = data.take(~drawn.screened_out)
    cells = Counter(zip(adults.column("frame"), adults.column("stakes"), strict=True))
    assert len(cells) == 6
    assert max(cells.values()) - min(cells.values()) <= 1
    assert set(adults.column("gist")) == {1}
    assert set(adults.values("anchor")) == {1, 2, 3, 4, 5, 6}
    assert set(adults.values("split_1") + adults.values("split_2")) == {10}
    places = np.sort([adults.values(f"rank_{n}") for n in (1, 2, 3)], axis=0)
    assert (places.T == [1, 2, 3]).all()
    pets = np.array([data.values(f"pets_{pet}") for pet in ("cat", "dog", "none")]).T
    assert set(map(tuple, pets)) == {(1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1)}
    assert np.array_equal(np.array(drawn.texts["job_other"]) != "", data.column("job") == 3)
    layout = VersionLayout(EXPERIMENT)
    for answers, hidden, seed, seconds in zip(
        *rows, drawn.order_seeds.tolist(), drawn.page_seconds, strict=True
    ):
        route = Route(layout, seed, answers)
        assert (route.shown_answers(), route.not_shown()) == (answers, hidden)
        assert {route.page_ids[page] for page in route.shown} == {*np.flatnonzero(seconds > 0)}


def test_simulated_answers_keep_to_limits_and_take_every_branch():
    from_mail = Condition(key="link", operator="equals", value="mail")
    offered = [Option(code=1, label="Always"), Option(code=2, label="By mail", when=from_mail)]
    is_blue = Condition(key="sky", operator="equals", value="blue")
    is_large = Condition(key="large", operator="above", value="500")
    form = Questionnaire(
        title="Limits",
        groups=[
            Group(key="t", kind="several", least=2, most=3),
            Group(key="s", kind="sum", total=9),
        ],
        questions=within(
            "",
            asked("link", "Link", "parameter"),
            asked("way", "How?", options=offered),
            asked("sky", "Colour?", "short_text", valid_if=is_blue),
            asked("essay", "Write.", "long_text", min_length=200, max_length=200),
            asked("large", "Number?", "number", valid_if=is_large),
            asked("narrow", "Number?", "number", minimum=0.11, maximum=0.39, decimals=1),
            *(asked(f"t{n}", "Tick", "tick", group="t") for n in range(5)),
            *(asked(f"s{n}", "Share", "number", group="s", minimum=1, maximum=4) for n in range(3)),
        ),
    )
    drawn = simulate(form, 100, seed=0)
    data = read_answers(form, np.arange(100), list(map(bytes, drawn.answers)), [b""] * 100)
    ways = set(zip(drawn.texts["link"], data.column("way"), strict=True))
    assert ways == {("mail", 1), ("mail", 2), ("simulated", 1)}
    assert set(drawn.texts["sky"]) == {"blue"}
    assert {len(text.strip()) for text in drawn.texts["essay"]} == {200}
    assert (data.values("large") > 500).all()
    assert set(data.values("narrow")) == {0.2, 0.3}
    assert set(sum(data.values(f"t{n}") for n in range(5))) == {2, 3}
    shares = np.array([data.values(f"s{n}") for n in range(3)])
    assert (set(shares.sum(axis=0)), shares.min() >= 1, shares.max() <= 4) == ({9}, True, True)
