import pytest

from surveys.core.questionnaire import scored
from tests.surveys.qualtrics.files import (
    BREAK,
    STEPS,
    Converted,
    answer,
    block,
    checked,
    choice,
    listing,
    logic,
    matrix,
    picked,
    question,
)


def converted(*questions):
    return Converted(block(*questions))


def values(question):
    return [option.value for option in question.options]


def test_recodes_are_the_values_and_the_points():
    survey = converted(
        choice("down", *STEPS, RecodeValues={"1": "3", "2": 2, "3": "1", "4": "0"}),
        choice("quiz", "a", "b", "c", RecodeValues={"1": "0", "2": "1", "3": "0"}),
        question("typed", "MC", "SAVR", Choices={"9": "Low", "4": "High"}, ChoiceOrder=[9, "4"]),
    )
    points = {one.key: one.points for one in scored(survey.questionnaire).questions}
    assert values(survey["down"]) == ["3", "2", "1", "0"]
    assert (points["down"], points["quiz"]) == ({1: 3, 2: 2, 3: 1, 4: 0}, {1: 0, 2: 1, 3: 0})
    assert survey.outcomes["quiz"] == "changed"
    assert "as 1, 2, where Qualtrics gave 9, 4" in survey.report.entries["typed"].detail


def test_ratings_are_ordered_and_roles_are_sensible():
    survey = converted(
        matrix("bfi", "abcd", (*STEPS, "Not applicable")),
        choice("trust", "Strongly disagree", "Neither", "Strongly agree"),
        choice("pet", "Cat", "Dog", "Eel"),
        choice("q9", "Woman", "Man", "Other", text="What is your gender?"),
    )
    found = [(survey[key].role, survey[key].ordered) for key in ("bfi_1", "trust", "pet", "q9")]
    assert found == [
        ("item", True),
        ("question", True),
        ("question", False),
        ("demographic", False),
    ]
    assert list(survey["bfi_4"].points.values()) == [1, 2, 3, 4]


def test_the_ends_of_a_net_promoter_scale_keep_their_words_and_numbers():
    steps, ends = [{"Display": n} for n in range(11)], [{"Display": "No"}, {"Display": "Sure"}]
    nps = converted(question("nps", "MC", "NPS", Choices=steps, ColumnLabels=ends))["nps"]
    assert (nps.labels[1], nps.labels[11]) == ("0 – No", "10 – Sure")
    assert values(nps) == [str(n) for n in range(11)]


def test_several_choices_keep_limits_boxes_and_the_exclusive_one():
    other, none = (
        {"Display": "Other", "TextEntry": "true"},
        {"Display": "None", "ExclusiveAnswer": 1},
    )
    limits = checked("ChoiceRange", MinChoices="1", MaxChoices=2)
    survey = converted(choice("pets", "Cat", other, none, selector="MAVR", **limits))
    (group,) = survey.questionnaire.groups
    assert (group.kind, group.least, group.most) == ("several", 1, 2)
    assert (survey["pets_2_TEXT"].box_for.key, survey["pets_3"].exclusive) == ("pets_2", True)


def test_choices_are_carried_forward_to_those_who_chose_them():
    forward = {"DynamicChoices": {"Locator": "q://pets/ChoiceGroup/SelectedChoices"}}
    survey = converted(
        choice("pets", "Cat", "Dog", selector="MAVR"), BREAK, matrix("walk", [], **forward)
    )
    assert survey.pages(pets_2=2) == ["Cat Dog", "Dog"]


def test_numbers_sliders_sums_and_ranks_keep_their_limits():
    whole = {"Min": "18", "Max": "", "NumDecimals": "0"}
    ends = {"CSSliderMin": -3, "CSSliderMax": "3", "NotApplicable": True}
    survey = converted(
        question(
            "age",
            "TE",
            "SL",
            **checked("ContentType", ContentType="ValidNumber", ValidNumber=whole),
        ),
        question("stale", "TE", "ML", **checked("None", ContentType="ValidNumber", MinChars="9")),
        question("mood", "Slider", "HSLIDER", Choices=[{"Display": "&nbsp;"}], Configuration=ends),
        question(
            "pot", "CS", "VRTL", Choices=listing(*"ab"), **checked("ChoicesTotal", ChoiceTotal="10")
        ),
        question("rank", "RO", "TX", Choices=listing(*"ab")),
    )
    age, stale, mood = survey["age"], survey["stale"], survey["mood_0"]
    assert (age.kind, age.minimum, age.maximum, age.decimals) == ("number", 18, None, 0)
    assert (stale.kind, stale.min_length) == ("long_text", 0)
    assert (mood.text, mood.minimum, mood.maximum, len(mood.options)) == ("mood", -3, 3, 1)
    groups = [(one.kind, one.total) for one in survey.questionnaire.groups]
    assert groups == [("sum", 10), ("ranking", None)]


def test_a_custom_check_goes_to_the_row_that_it_looks_at():
    sums = [answer(f"sums/ChoiceTextEntryValue/{n}", "EqualTo", 5 * n) for n in (1, 2)]
    check = checked("CustomValidation", CustomValidation={"Logic": logic(*sums)})
    survey = converted(question("sums", "TE", "FORM", Choices=listing(*"ab"), **check))
    flow = survey.route(sums_1=5, sums_2=9).flow
    assert [flow.holds(survey[f"sums_{n}"].valid_if) for n in (1, 2)] == [True, False]


def test_an_optional_question_that_must_be_right_must_be_answered():
    settings = {"ForceResponse": "OFF", "CustomValidation": {"Logic": logic(picked("quiz", 1))}}
    assert converted(choice("quiz", **checked("CustomValidation", **settings)))["quiz"].required


def test_a_timer_sets_the_times_of_its_own_page_even_an_empty_one():
    timers = [
        question(name, "Timing", Configuration={"MinSeconds": 2, "MaxSeconds": "9"})
        for name in "st"
    ]
    survey = converted(choice("a"), BREAK, timers[0], question("b"), BREAK, timers[1])
    route = survey.route()
    times = [(route.least_seconds(page), route.most_seconds(page)) for page in route.shown]
    assert times == [(0, 0), (2, 9), (2, 9)]


def test_every_form_of_grid_gives_its_variables():
    columns = {"1": matrix("c", []), "2": matrix("c", [], ["Why"], "TE")}
    paths = listing("UK", "UK ~ Leeds", "UK ~ York")
    survey = converted(
        matrix("poles", ["Cold:Warm"], "   ", "Bipolar"),
        matrix("own", "ab", selector="Profile", Answers={"1": listing(*"xy"), "2": listing(*"pq")}),
        matrix("ticks", "ab", "xy", SubSelector="MultipleAnswer"),
        question("side", "SBS", Choices=listing("a"), AdditionalQuestions=columns),
        question("town", "DD", "DL", Answers=paths),
        question("then", DisplayLogic=logic(picked("side%231", "1/2"))),
    )
    labels = [list(survey[key].labels.values()) for key in ("poles_1", "own_2", "town")]
    assert labels == [["1 – Cold", "2", "3 – Warm"], ["p", "q"], ["UK ~ Leeds", "UK ~ York"]]
    assert (survey["ticks_2_1"].kind, survey["side_2_1_1"].kind) == ("tick", "short_text")
    assert survey["then"].show_if.key == "side_1_1"


@pytest.mark.parametrize(
    ("odd", "source", "outcome"),
    [
        (question("x", "HeatMap"), "x", "left out"),
        (question("x", "Matrix", Choices="?"), "x", "left out"),
        (question("x", "Captcha"), "x", "changed"),
        (question("x", "Timing", Configuration={"ShowTimer": True}), "x", "changed"),
        (question("x", QuestionJS="go();"), "x script", "left out"),
        (question("x", text="<script>go()</script>Hi"), "x script", "left out"),
        (
            question("x", QuestionJS="Qualtrics.SurveyEngine.addOnload(function(){/*a*/});"),
            "x",
            "carried",
        ),
        (question("x", text="$e{ 2 * ${q://a/ChoiceTextEntryValue} }"), "x piping", "left out"),
        (question("x", text='<img src="data:image/png;base64,AAAA">'), "x", "changed"),
        (question("x", Language={"DE": {"QuestionText": "Ja"}}), "Translations", "left out"),
        (choice("x", *map(str, range(300))), "x", "changed"),
    ],
)
def test_an_odd_question_is_reported_and_costs_no_other(odd, source, outcome):
    survey = converted(choice("a"), odd, choice("b"))
    assert [survey.outcomes[one] for one in ("a", source, "b")] == ["carried", outcome, "carried"]
    assert survey.report.is_whole == (outcome != "left out")


def test_a_slider_keeps_where_each_handle_starts():
    starts = {"CustomStart": True, "SliderStartPositions": {"1": 0.4988, "2": 0}}
    settings = {"CSSliderMin": -10, "CSSliderMax": 10, **starts}
    rows = listing("a", "b", "c")
    converted = Converted(
        block(question("s", "Slider", "HSLIDER", Choices=rows, Configuration=settings))
    )
    assert [converted[f"s_{row}"].start for row in rows] == [0, -10, None]
    assert converted.outcomes["s"] == "carried"


def test_a_profile_without_answers_is_left_out_for_that_reason():
    converted = Converted(block(matrix("m", "ab", (), "Profile"), choice("c")))
    assert converted.report.entries["m"].detail.endswith("It has no choices.")
