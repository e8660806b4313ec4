import pytest

from surveys.core.describing import describe
from surveys.core.expressions import read_condition
from tests.experiment import EXPERIMENT


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ('job in ["Study", "Work", "Other"]', "job is “Study”, “Work” or “Other”"),
        ("not age < 18", "age is not below 18"),
        (
            "not ticked(pets_cat) or risk > anchor",
            "pets_cat is not ticked or risk is above the answer to anchor",
        ),
        (
            'answered(job) and (frame != "Loss" or contains(referrer, "ad"))',
            "job is answered and (frame is not “Loss” or referrer contains “ad”)",
        ),
        ("not (shown(regret) and age == -1.5)", "not (regret was shown and age equals -1.5)"),
    ],
)
def test_a_condition_reads_as_a_clause(typed, words):
    questions = {question.key: question for question in EXPERIMENT.questions}
    assert describe(read_condition(typed, questions), EXPERIMENT) == words
