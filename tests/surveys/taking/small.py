"""A short study with one of everything that changes a participant's way through it."""

from surveys.core.codes import number_at
from surveys.core.instruments import numbered_options
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study
from surveys.studies.services import create_study
from tests.keying import keyed
from tests.taking import Participant

SCALE = numbered_options(["Never", "Rarely", "Sometimes", "Often", "Always"])
YES_NO = numbered_options(["Yes", "No"])
AGES = (Option(code=1, label="Adult"), Option(code=2, label="Child", screens_out=True))


def statement(key, **fields):
    fields = {"text": f"Statement {key}.", "role": "item"} | fields
    return Question(key=key, options=SCALE, ordered=True, **fields)


def attention(key):
    return statement(key, text=f"{key}: choose “Often”.", role="attention", expected=4)


# The pages are: age; statements; pet; pet_kind and toy, if there is a pet; story.
SMALL = Questionnaire(
    title="A small study",
    consent="You may stop at any time.",
    debrief="It was about pets.",
    questions=(
        Question(key="age", text="How old are you?", role="demographic", options=AGES),
        statement("w1"),
        statement("w2"),
        attention("check1"),
        attention("check2"),
        Question(key="pet", text="Have you a pet?", options=YES_NO),
        Question(
            key="pet_kind",
            text="Which kind?",
            options=numbered_options(["Cat", "Dog", "Fish", "Bird"], may_decline=True),
            show_if={"key": "pet", "codes": [1]},
        ),
        Question(
            key="toy",
            text="Has it a toy?",
            options=YES_NO,
            required=False,
            show_if={"key": "pet", "codes": [1]},
        ),
        Question(key="story", text="Tell us about your day.", role="text"),
    ),
)
SMALL = keyed(SMALL, "W", ["w1", "w2"], ["w2"], name="Warmth")
USUAL = {"age": 1, "pet": 1}


def small_study(owner=None, slug="small", **changes):
    questionnaire = SMALL.replace(**changes)
    return create_study(slug=slug, questionnaire=questionnaire, owner=owner, state=Study.State.OPEN)


def go_to_page(person, number, **by_key):
    while not person.page.url.endswith(f"/{number}/"):
        assert "another look" not in person.answer_page(**USUAL | by_key).html
    return person.page


def response_of(person):
    return Response.objects.get(token=person.link.split("/")[-2])


def stored(person):
    """The answered questions' codes, by key."""
    response = response_of(person)
    keys = response.version.questionnaire.positions
    return {key: code for key, code in zip(keys, bytes(response.answers), strict=False) if code}


def held(person):
    """Every stored code, number and text, by key."""
    response = response_of(person)
    questionnaire, answers = response.version.questionnaire, bytes(response.answers)
    numbers = {
        key: number
        for key, at in questionnaire.positions.items()
        if (number := number_at(answers, questionnaire.number_offsets, at)) is not None
    }
    return stored(person) | numbers | dict(response.texts.values_list("question_key", "text"))


def open_study(questionnaire, slug="e"):
    return create_study(slug=slug, questionnaire=questionnaire, owner=None, state=Study.State.OPEN)


def start(*questions, client, query="", **parts):
    """Someone who has just agreed to a study of these questions, given as `asked` gives them."""
    open_study(Questionnaire(title="Kinds", questions=questions, **parts))
    person = Participant(client)
    person.start(f"/s/e/{query}")
    return person


def autosave(person, fields):
    url = person.page.url.partition("?")[0]
    return person.request(url + "save/", person.page.hidden | fields)[0]


def everything_stored():
    return list(Response.objects.values(*(f.attname for f in Response._meta.fields), "texts__text"))


def change(study, **fields):
    Study.objects.filter(pk=study.pk).update(**fields)
    study.refresh_from_db()
