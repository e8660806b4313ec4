import numpy as np
import pandas as pd
import pytest

from analysis.core.prediction import verdicts
from analysis.core.prediction.explanations import explain
from analysis.core.prediction.frames import verdict_table
from surveys.core.errors import InputError
from tests.analysis.prediction.people import driven_by, sample, target_of


@pytest.mark.parametrize(
    ("people", "shares"),
    [(35, [0.5, 0.5]), (120, [0.97, 0.03]), (120, [0.6, 0.3, 0.08, 0.02]), (1200, [0.5, 0.4, 0.1])],
)
def test_p_values_are_uniform_when_there_is_no_link(people, shares):
    items, traits, rng = sample(people)
    targets = []
    for number in range(300):
        codes = rng.choice(len(shares), people, p=shares) + 1
        codes[: len(shares)] = np.arange(len(shares)) + 1
        codes = rng.permutation(codes)
        # Who answers may depend on personality without what they answer doing so.
        codes[traits[:, 0] > 1.5] = 0
        targets.append(target_of(codes, ordered=number % 2 == 0, options=len(shares)))
    tested = [p for p in verdicts.p_values(items, targets, seed=0, questions=1) if p]
    assert len(tested) > 250
    assert 0.01 < np.mean(np.array(tested) <= 0.05) < 0.09
    assert 0.38 < np.mean(np.array(tested) <= 0.5) < 0.62


@pytest.mark.parametrize("people", [250, 1200])
def test_planted_links_are_found_and_nothing_else(people):
    items, traits, rng = sample(people)
    planted = [driven_by(traits[:, 0], 0.45, rng), driven_by(items[:, 7], 0.4, rng)]
    few = np.where(np.arange(people) < 29, planted[0], 0)
    alike = np.ones(people)
    noise = [rng.integers(1, 4, people) for _ in range(6)]
    findings = verdicts.judge(items, [*map(target_of, [*planted, few, alike, *noise])], seed=0)
    expected = ["predictable"] * 2 + ["too few"] * 2 + ["no evidence"] * 6
    assert [finding.verdict for finding in findings] == expected
    assert findings[0].p_adjusted == pytest.approx(8 * findings[0].p_value)
    assert findings[2].scores is None


def test_a_verdict_needs_both_the_corrected_test_and_skill():
    decided = verdicts.decide([0.001, 0.001, 0.03, 0.9, None], [0.02, 0.0, 0.02, 0.1, None])
    expected = ["predictable", "no evidence", "no evidence", "no evidence", "too few"]
    assert [verdict for verdict, _ in decided] == expected


def test_frames_whose_rows_do_not_line_up_are_refused():
    frame = pd.DataFrame({"a": range(40)})
    with pytest.raises(InputError, match="same index"):
        verdict_table(frame, frame[::-1])


def test_explanations_name_what_was_planted():
    items, traits, rng = sample(400)
    scores = np.stack([items[:, :6].mean(axis=1), items[:, 6:].mean(axis=1)], axis=1)
    targets = [
        target_of(driven_by(traits[:, 0], 0.7, rng)),
        target_of(driven_by(items[:, 9], 0.7, rng)),
        target_of(rng.integers(1, 4, 400)),
    ]
    by_trait, by_item, by_nothing = explain(items, scores, targets, seed=0)

    assert all(feature.column < 6 for feature in by_trait.importances[:4])
    assert not by_trait.one_item_does_the_work
    first, second = by_trait.by_trait
    assert first.gaps[0] < -0.15 < 0.15 < first.gaps[4]
    assert abs(second.gaps).max() < 0.15
    assert np.sum(first.counts, axis=1) == pytest.approx(400 / 3, rel=0.2)
    assert by_trait.curve.people == [72, 144, 252, 360]
    assert by_trait.curve.skills[0].value < by_trait.skill.value

    leader = by_item.importances[0]
    assert (leader.column, leader.stable_in) == (9, 10)
    assert leader.favours >= 3
    assert by_item.one_item_does_the_work
    assert by_item.items_advantage.low > 0

    assert by_nothing.curve.added.value < 0.002
