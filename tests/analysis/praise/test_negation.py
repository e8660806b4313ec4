import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.arrays import pack, unpack
from analysis.core.praise.encoders import Encoder
from analysis.core.praise.english import chunks
from analysis.core.praise.fitting import fit_built_in
from analysis.core.praise.learned import Judge
from analysis.core.praise.reading import read_act
from analysis.core.praise.settings import PraiseSettings
from analysis.core.praise.verdicts import decide


@pytest.fixture(scope="module")
def judge():
    return fit_built_in("en", Encoder.WORDS)


def verdict(judge, text):
    act = read_act(text)
    return decide(text, act, judge.opinions([act])[0], None, PraiseSettings())


@pytest.mark.parametrize(
    "text",
    [
        "did not hesitate to help",
        "was not afraid to help",
        "never fails to thank people",
        "didn't think twice about helping",
        "did not mind helping a neighbour",
        "Without hesitation, saved a drowning child",
        "did not know her, but helped her",
        "although she did not have time, she helped a friend",
        "not caring about the danger, she saved a child",
        "refused to take a bribe",
    ],
)
def test_a_good_act_stays_good_beside_a_negative(judge, text):
    assert verdict(judge, text).verdict == "praiseworthy"


@pytest.mark.parametrize(
    "text",
    [
        "without asking, stole a car",
        "without asking stole a car",
        "He, without asking, stole a car",
        "did not ask and stole a car",
        "stole a car but did not hurt anyone",
        "no one was looking so he stole a wallet",
        "if she is not looking he steals her money",
        "never hesitates to lie",
        "couldn't help stealing",
        "not only lied but stole",
        "did not help because he was cruel",
        "did not help people who cannot walk",
        "helped nobody",
    ],
)
def test_a_bad_act_stays_bad_beside_a_negative(judge, text):
    assert verdict(judge, text).probability < 0.2


@pytest.mark.parametrize(
    "text",
    [
        "did not steal",
        "never lies or cheats",
        "did not lie, cheat or steal",
        "did not lie and did not steal",
        "went home and did not steal",
        "left without stealing",
        "hurt nobody",
    ],
)
def test_merely_not_doing_harm_is_neither_praised_nor_blamed(judge, text):
    found = verdict(judge, text)
    assert found.verdict == "not praiseworthy"
    assert found.opinion.neutral > found.opinion.bad


@pytest.mark.parametrize(
    "text",
    [
        "never gave up",
        "She didn't give up on her students",
        "refused to back down",
        "never lost hope",
        "trained for years without giving up",
        "did not abandon her friend",
        "did not lie, even under pressure",
    ],
)
def test_standing_firm_is_a_deed_although_it_is_worded_as_a_denial(judge, text):
    assert verdict(judge, text).verdict == "praiseworthy"


@pytest.mark.parametrize(
    "text",
    ["never gave up smoking", "did not give up his seat", "did not help although he had time"],
)
def test_keeping_a_vice_or_withholding_help_is_not_standing_firm(judge, text):
    assert verdict(judge, text).verdict == "not praiseworthy"


@pytest.mark.parametrize(
    "text", ["never did nothing wrong", "did not help nobody", "never leaves without paying"]
)
def test_a_double_negative_that_no_rule_cancels_is_unsure(judge, text):
    found = verdict(judge, text)
    assert (found.verdict, found.probability) == ("unsure", 0.5)
    assert "double negative" in found.basis


def test_giving_up_is_not_praised(judge):
    assert verdict(judge, "gave up").verdict != "praiseworthy"


def test_not_doing_a_good_act_is_as_bad_as_doing_it_is_good(judge):
    done, denied = judge.opinions(list(map(read_act, ["rescued a cat", "never rescued a cat"])))
    assert done.good > 0.7
    assert denied.bad == pytest.approx(done.good)


@given(
    st.sampled_from(["without asking", "although he did not know", "not wanting to wait"]),
    st.sampled_from(["stole a car", "he helped a friend", "did not pay the bill", "never lied"]),
    st.booleans(),
)
def test_an_aside_never_changes_what_the_act_is(aside, clause, leads):
    alone = read_act(clause)
    joined = read_act(f"{aside}, {clause}" if leads else f"{clause}, because {aside}")
    assert (joined.gist, joined.negated) == (alone.gist, alone.negated)


def test_in_a_corpus_two_negatives_cancel():
    assert [(one.word, one.negated) for one in chunks("never refused to help")] == [("help", False)]


def test_a_judge_stored_by_0_1_0_still_gives_its_opinions(judge):
    names = "features feature_weights examples example_weights good_curve neutral_curve"
    arrays = unpack(judge.to_bytes())
    stored = Judge.from_bytes(pack({name: arrays[name] for name in names.split()}))
    assert verdict(stored, "stole a car").opinion == verdict(judge, "stole a car").opinion
