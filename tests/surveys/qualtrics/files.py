"""Small Qualtrics survey files, and a person who goes through their conversion."""

import json
from itertools import count

from surveys.core.codes import with_answers, with_numbers
from surveys.core.qualtrics.conversion import convert
from surveys.core.route import Route, VersionLayout
from surveys.core.study_file import read_questionnaire, write_questionnaire

BREAK = {"Type": "Page Break"}
STEPS = ("Never", "Seldom", "Often", "Always")


def listing(*labels):
    return {
        str(n): one if isinstance(one, dict) else {"Display": one}
        for n, one in enumerate(labels, 1)
    }


def question(name, kind="DB", selector="TB", text=None, **fields):
    """Its ID is its export tag too."""
    given = {"QuestionID": name, "DataExportTag": name, "QuestionText": text or name}
    return given | {"QuestionType": kind, "Selector": selector, **fields}


def choice(name, *labels, selector="SAVR", **fields):
    return question(name, "MC", selector, Choices=listing(*labels or ("Yes", "No")), **fields)


def matrix(name, rows, columns=STEPS, selector="Likert", **fields):
    grid = {"Choices": listing(*rows), "Answers": listing(*columns)}
    return question(name, "Matrix", selector, **grid | fields)


def checked(rule, **settings):
    return {"Validation": {"Settings": {"ForceResponse": "ON", "Type": rule, **settings}}}


def block(*elements, **options):
    return {"Type": "Standard", "elements": elements, "options": options}


def holder(kind, *flow, **fields):
    return {"Type": kind, "Flow": list(flow), **fields}


def branch(condition, *flow):
    return holder("Branch", *flow, BranchLogic=logic(condition))


def randomizer(shown, *flow):
    return holder("BlockRandomizer", *flow, SubSet=shown, EvenPresentation=True)


def embedded(**values):
    fields = [{"Field": name, "Value": value} for name, value in values.items()]
    return {"Type": "EmbeddedData", "EmbeddedData": fields}


def logic(*expressions):
    return {"0": {**dict(enumerate(expressions)), "Type": "If"}, "Type": "BooleanExpression"}


def answer(locator, operator="Selected", value="", **fields):
    sides = {"LeftOperand": f"q://{locator}", "RightOperand": value}
    return {"LogicType": "Question", "Operator": operator, **sides, **fields}


def picked(name, choice_id, operator="Selected", **fields):
    return answer(f"{name}/SelectableChoice/{choice_id}", operator, **fields)


def field_is(name, value):
    return answer("", "EqualTo", value, LogicType="EmbeddedField", LeftOperand=name)


def skip(name, choice_id, target, condition="Selected"):
    locator = f"q://{name}/SelectableChoice/{choice_id}"
    return {
        "SkipLogic": [{"Locator": locator, "Condition": condition, "SkipToDestination": target}]
    }


def survey(*flow, extra=()):
    blocks, questions, numbers = {}, {}, count(1)

    def written(element):
        element = element | {"FlowID": f"FL_{next(numbers)}"}
        if "elements" not in element:
            return element | {"Flow": [written(one) for one in element.get("Flow", ())]}
        elements = element["elements"]
        questions.update({one["QuestionID"]: one for one in elements if one is not BREAK})
        name = f"BL_{list(questions).index(elements[0]['QuestionID'])}"
        listed = [{k: one.get(k) for k in ("QuestionID", "SkipLogic")} for one in elements]
        blocks[name] = {"ID": name, "BlockElements": listed, "Options": element["options"]}
        return {"Type": "Standard", "ID": name, "FlowID": element["FlowID"]}

    payloads = [("FL", {"Flow": [written(one) for one in flow]}), ("BL", list(blocks.values()))]
    payloads += [*(("SQ", one) for one in questions.values()), *extra]
    elements = [{"Element": kind, "Payload": payload} for kind, payload in payloads]
    return json.dumps({"SurveyEntry": {"SurveyName": "Trust"}, "SurveyElements": elements}).encode()


class Converted:
    def __init__(self, *flow, extra=()):
        conversion = convert(survey(*flow, extra=extra))
        self.questionnaire, self.report = conversion.questionnaire, conversion.report
        self.outcomes = {row.source: row.outcome for row in self.report.rows()}
        assert read_questionnaire(write_questionnaire(self.questionnaire)) == self.questionnaire

    def __getitem__(self, key):
        return self.questionnaire.question(key)

    def route(self, seed=1, **given):
        """Answers are codes, numbers or texts."""
        form = self.questionnaire
        at = {form.positions[key]: value for key, value in given.items()}
        texts = {place: value for place, value in at.items() if isinstance(value, str)}
        numbers = {place: at[place] for place in at.keys() & form.number_offsets.keys()}
        codes = {place: at[place] for place in at.keys() - texts.keys() - numbers.keys()}
        answers = with_answers(bytes(form.answer_bytes), codes)
        answers = with_numbers(answers, form.number_offsets, numbers)
        return Route(VersionLayout(form), seed, answers, texts)

    def pages(self, seed=1, **given):
        """The wording on each page, as one person reads it."""
        route, questions = self.route(seed, **given), self.questionnaire.questions
        return [
            " ".join(route.flow.piped(questions[place].text) for place in route.pages[page])
            for page in route.shown
        ]
