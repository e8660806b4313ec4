"""A first guess at what each question is for. The owner is told, and can change it."""

import re

from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import Asking
from surveys.core.question import ROLES_OF, Question, Role

BACKGROUND_TAG = re.compile(
    r"(?<![a-z])(age|gender|sex|race|ethnic[a-z]*|edu|educ|education|income|employment|marital"
    r"|nationality|country)(?![a-z])"
)
BACKGROUND_WORDING = re.compile(
    r"how old are you|year were you born|(level|degree) of (education|school)"
    r"|\byour (\w+ ){0,3}(age|gender|sex|race|ethnicity|nationality|income|education"
    r"|employment status|marital status|year of birth)\b"
)
CHECK_TAG = re.compile(r"consent|attention|attn|comprehension")
# A longer text only mentions age or gender in passing.
MAX_BACKGROUND_CHARACTERS = 200
LEAST_ITEMS = 4


def with_roles(asking: Asking, *, screens: bool) -> list[Question]:
    """`screens` says that some answer ends the survey, as refusing consent does."""
    role = _role(asking, screens)
    # A mere record cannot have points, so one whose recodes are points stays a question.
    if role is Role.RECORD and asking.variables and asking.given.get("RecodeValues"):
        role = Role.QUESTION
    elif role is Role.RECORD:
        asking.variables.clear()
    return [
        one.replace(role=role) if role in ROLES_OF[one.kind] else one for one in asking.questions
    ]


def _role(asking: Asking, screens: bool) -> Role:
    tag, stem, questions = asking.tag.lower(), asking.stem.lower(), asking.questions
    ratings = [one for one in questions if one.kind is Kind.CHOICE and one.ordered]
    if len(ratings) >= LEAST_ITEMS:
        # Items predict, so everyone must answer them.
        is_for_all = asking.state.path is True and asking.show_if is True
        return Role.ITEM if is_for_all and len(ratings) == len(questions) else Role.QUESTION
    is_short = len(stem) <= MAX_BACKGROUND_CHARACTERS
    if BACKGROUND_TAG.search(tag) or (is_short and BACKGROUND_WORDING.search(stem)):
        return Role.DEMOGRAPHIC
    has_one_answer = any(
        (one.valid_if and not one.is_number) or (one.kind is Kind.CHOICE and len(one.options) == 1)
        for one in questions
    )
    return Role.RECORD if screens or has_one_answer or CHECK_TAG.search(tag) else Role.QUESTION
