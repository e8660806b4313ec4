import json
import random

import pytest

from surveys.core.errors import InputError
from surveys.core.qualtrics.conversion import convert
from surveys.core.rescoring import check_scoring
from tests.surveys.qualtrics.files import (
    block,
    branch,
    checked,
    choice,
    embedded,
    holder,
    logic,
    matrix,
    picked,
    question,
    randomizer,
    skip,
    survey,
)

VARIED = survey(
    embedded(pid="", n="${rand://int/1:6}"),
    block(
        choice("a", **skip("a", 2, "ENDOFSURVEY"), RecodeValues={"1": 0}), question("t", "Timing")
    ),
    randomizer(1, embedded(f="x"), block(matrix("m", "abcd"))),
    randomizer(
        2, block(question("b", "TE", **checked("MinChar", MinChars=2))), block(question("c"))
    ),
    branch(picked("a", 1), block(question("d", text="${e://Field/f}")), holder("EndSurvey")),
    block(choice("e", selector="MAVR", DisplayLogic=logic(picked("m", "1/1")))),
    extra=[("SO", {"Header": "x"}), ("QO", {"Name": "Women"})],
)
ODD = (None, "", "x\0\ud800", -1, 1e30, True, [], [None, ["a"]], {}, {"0": {"0": 1}})


def places(value):
    for name in value if isinstance(value, dict) else range(len(value)):
        yield value, name
        if isinstance(value[name], dict | list):
            yield from places(value[name])


def test_values_of_any_type_never_sink_a_file():
    for seed in range(150):
        draw, document = random.Random(seed), json.loads(VARIED)
        # Each element keeps its own type and payload, so that there is a survey left.
        payloads = [one["Payload"] for one in document["SurveyElements"]]
        found = [place for payload in payloads[2:] for place in places(payload)]
        for holding, name in draw.sample([*found, *list(places(payloads[:2]))[3:]], 4):
            holding[name] = draw.choice(ODD)
        conversion = convert(json.dumps(document).encode())
        check_scoring(conversion.questionnaire)
        assert not conversion.questionnaire.holds_nul()
        assert not [row for row in conversion.report.rows() if "Error." in row.detail], seed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_an_editor_gives_the_same(encoding):
    saved = json.dumps(json.loads(VARIED), indent=2).replace("\n", "\r\n").encode(encoding)
    assert convert(saved).questionnaire == convert(VARIED).questionnaire


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (VARIED[:-9], "not a Qualtrics survey file"),
        (b"[" * 5000, "not a Qualtrics survey file"),
        (b"[]", "holds no Qualtrics questions"),
        (b"{" * 400_000, "may have up to"),
        (survey(block(question("a", "Draw"))), "nothing like a signature"),
    ],
    ids=range(5),
)
def test_another_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        convert(content)


def test_past_the_limit_on_variables_the_rest_is_reported(monkeypatch):
    monkeypatch.setattr("surveys.core.qualtrics.draft.MAX_QUESTIONS", 3)
    later = choice("c", DisplayLogic=logic(picked("m", "1/1")))
    conversion = convert(survey(block(choice("a"), matrix("m", "abc"), later)))
    assert {"a", "c"} <= conversion.questionnaire.positions.keys()
    assert "up to 3 variables" in conversion.report.entries["m"].detail
