import random

import pytest

from tests.surveys.qualtrics.files import (
    BREAK,
    Converted,
    answer,
    block,
    branch,
    checked,
    choice,
    embedded,
    field_is,
    holder,
    logic,
    matrix,
    picked,
    question,
    randomizer,
    skip,
)


def says(name, text=None, **fields):
    return block(question(name, text=text, **fields))


def test_one_of_several_is_an_assignment_whose_fields_are_piped_and_exported():
    arms = [holder("Group", embedded(frame=name), says(name)) for name in ("gain", "loss")]
    survey = Converted(randomizer("1", *arms), says("after", "It was a ${e://Field/frame}."))
    assert survey["assigned"].kind == "assignment"
    assert survey.pages(assigned=1) == ["gain", "It was a gain."]
    assert survey.pages(assigned=2) == ["loss", "It was a loss."]
    assert [option.value for option in survey["frame"].options] == ["gain", "loss"]
    assert survey.report.is_whole


@pytest.mark.parametrize(("shown", "orders"), [(3, 6), (2, 6)])
def test_several_of_several_come_in_a_random_order(shown, orders):
    survey = Converted(randomizer(shown, says("a"), says("b"), says("c")), says("end"))
    seen = {tuple(survey.pages(seed)) for seed in range(60)}
    assert len(seen) == orders
    assert {(len(pages), pages[-1]) for pages in seen} == {(shown + 1, "end")}


def test_a_field_set_in_a_drawn_arm_holds_only_for_those_who_drew_it():
    arms = [holder("Group", embedded(**{f"saw_{n}": n}), says(n)) for n in "abc"]
    saw = "".join(f"${{e://Field/saw_{n}}}" for n in "abc")
    survey = Converted(randomizer(2, *arms), says("end", saw))
    for seed in range(10):
        *seen, last = survey.pages(seed)
        assert last == "".join(sorted(seen))


@pytest.mark.parametrize("seed", range(8))
def test_a_field_has_the_value_that_was_last_set(seed):
    draw = random.Random(seed)
    settings = [(draw.choice("pq"), draw.choice((1, 2)), draw.choice("xyz")) for _ in range(6)]
    branches = [branch(picked(name, code), embedded(f=value)) for name, code, value in settings]
    read = "=${e://Field/f}"
    flow = [*branches[:3], says("half", read), *branches[3:], says("end", read)]
    survey = Converted(block(choice("p"), choice("q")), *flow)
    for given in ({"p": p, "q": q} for p in (1, 2) for q in (1, 2)):
        met = [value * (given[name] == code) for name, code, value in settings]
        expected = ["=" + "".join(met[:stop])[-1:] for stop in (3, 6)]
        assert survey.pages(**given)[1:] == expected


def test_and_binds_before_or():
    parts = [picked("a", 1), picked("b", 1, Conjuction="Or"), picked("c", 1, Conjuction="And")]
    survey = Converted(block(*map(choice, "abc"), question("d", DisplayLogic=logic(*parts))))
    shown = [len(survey.pages(a=a, b=b, c=c)) == 2 for a, b, c in ((1, 2, 2), (2, 1, 2), (2, 1, 1))]
    assert shown == [True, False, True]


def test_skips_jump_ahead_or_end_the_survey():
    survey = Converted(
        block(
            choice("consent", **skip("consent", 1, "ENDOFSURVEY", "NotSelected")),
            question("timer", "Timing", Configuration={"MinSeconds": "5"}),
            choice("car", **skip("car", 2, "bike")),
            choice("make", **skip("make", 1, "ENDOFBLOCK", "NotSelected")),
            question("bike"),
        ),
        says("end"),
    )
    assert survey.pages(consent=2) == ["consent"]
    assert survey.route(consent=2).flow.ending.ends == "screened_out"
    assert survey.outcomes["consent skip"] == "changed"
    assert (survey["consent"].least_seconds, survey["consent"].role) == (5, "record")
    assert survey.pages(consent=1, car=2) == ["consent", "car", "bike", "end"]
    assert survey.pages(consent=1, car=1, make=2) == ["consent", "car", "make", "end"]


def test_a_field_set_before_an_ending_is_recorded_for_those_who_end_there():
    ending = branch(picked("a", 2), embedded(failed="1"), holder("EndSurvey"))
    survey = Converted(block(choice("a")), ending, embedded(last="1"), says("b"))
    assert survey.route(a=2).flow.answer_to("failed").text == "1"


def test_logic_finds_whichever_copy_of_a_block_was_shown():
    twice = block(choice("a"))
    survey = Converted(
        randomizer(1, twice, twice),
        branch(picked("a", 1), says("b", "${q://a/ChoiceGroup/SelectedChoices}")),
    )
    assert survey.pages(assigned=1, a=1) == survey.pages(assigned=2, a_v2=1) == ["a", "Yes"]
    assert survey.pages(assigned=2, a_v2=2) == ["a"]
    assert survey.outcomes["FL_3"] == "changed"


def test_a_loop_repeats_its_block_for_each_ticked_choice():
    looping = {"Locator": "q://pets/ChoiceGroup/SelectedChoices", "Static": {"2": {"2": "big "}}}
    survey = Converted(
        block(choice("pets", "cat", "dog", selector="MAVR")),
        block(
            choice("like", text="${lm://Field/2}${lm://Field/1}?"),
            question("why", DisplayLogic=logic(picked("like", 1))),
            Looping="Question",
            LoopingOptions=looping,
        ),
    )
    assert survey.pages(pets_2=2, like_L2=1)[1:] == ["big dog?", "why"]
    assert survey.pages(pets_1=2, pets_2=2, like_L1=1, like_L2=2)[1:] == ["cat?", "why", "big dog?"]


def test_a_loop_names_choices_that_were_carried_forward():
    carried = {"Locator": "q://pets/ChoiceGroup/SelectedChoices"}
    survey = Converted(
        block(choice("pets", "cat", "dog", selector="MAVR")),
        block(question("fed", "MC", "MAVR", DynamicChoices=carried)),
        block(
            question("why", text="Why the ${lm://Field/1}?"),
            Looping="Question",
            LoopingOptions={"Locator": "q://fed/ChoiceGroup/SelectedChoices"},
        ),
    )
    assert survey.pages(pets_2=2, fed_x2=2)[-1] == "Why the dog?"


def test_a_loop_may_count_to_an_answer_or_draw_its_turns():
    counted = {"Locator": "q://n/LoopAndMerge/MergeOnNumericResponse?v=3"}
    drawn = {"Static": [{"1": "x"}, {"1": "y"}], "Randomization": "Subset", "TotalRandSubset": "1"}
    survey = Converted(
        block(question("n", "TE", "SL", **checked("ContentType", ContentType="ValidNumber"))),
        block(
            question("a", text="${lm://CurrentLoopNumber}"),
            Looping="Question",
            LoopingOptions=counted,
        ),
        block(question("b", text="${lm://Field/1}"), Looping="Static", LoopingOptions=drawn),
    )
    assert {"".join(survey.pages(seed, n=2)) for seed in range(12)} == {"n12x", "n12y"}


def test_a_shuffled_block_keeps_its_fixed_questions_and_drops_its_breaks():
    slots = ["c", "{~Randomized~}", "{~Randomized~}"]
    advanced = {"FixedOrder": slots, "RandomizeAll": ["a", "b"], "Undisplayed": ["d"]}
    order = {"RandomizeQuestions": "Advanced", "Randomization": {"Advanced": advanced}}
    survey = Converted(block(question("a"), BREAK, *map(question, "bcd"), **order))
    assert {tuple(survey.pages(seed)) for seed in range(12)} == {("c a b",), ("c b a",)}


def test_declared_fields_come_from_the_link_but_panel_ids_stay_apart():
    survey = Converted(
        embedded(site="", PROLIFIC_PID=""), branch(field_is("site", "x"), says("a")), says("b")
    )
    assert [one.key for one in survey.questionnaire.questions if not one.on_page] == ["site"]
    assert (survey.pages(site="x"), survey.pages(site="y")) == (["a", "b"], ["b"])


def test_qualtrics_own_random_numbers_are_drawn_here_and_other_services_are_left_out():
    own = {
        "URL": "http://reporting.qualtrics.com/projects/randomNumGen.php",
        "RequestParams": [{"key": "min", "value": "10"}, {"key": "max", "value": "99"}],
        "ResponseMap": [{"key": "random", "value": "code"}],
    }
    other = {"URL": "https://example.org/quote", "ResponseMap": {"price": "price"}}
    services = [holder("WebService", **one) for one in (own, other)]
    survey = Converted(*services, says("a", "${e://Field/code} ${e://Field/price}"))
    code, price = survey.pages()[0].split()
    assert (10 <= int(code) <= 99, price) == (True, "[…]")
    outcomes = [survey.outcomes[source] for source in ("FL_1", "FL_2", "a", "a piping")]
    assert outcomes == ["carried", "left out", "changed", "left out"]


def test_the_response_id_is_one_random_code_wherever_it_is_piped():
    first, second = Converted(*(says(name, "${e://Field/ResponseID}") for name in "ab")).pages()
    assert (first, len(first)) == (second, 9)


def test_what_a_lost_condition_guards_stays_in_the_draft_but_is_shown_to_nobody():
    script = question("a", QuestionJS="Qualtrics.SurveyEngine.setEmbeddedData('won', 1);")
    regex = answer("a/ChoiceTextEntryValue", "MatchesRegex", "(a+)+$")
    survey = Converted(
        embedded(won=""),
        block(script),
        branch(field_is("won", "1"), says("b")),
        branch(regex, says("c")),
    )
    assert (survey.pages(), survey["b"].text) == (["a"], "b")
    lost = {source for source, outcome in survey.outcomes.items() if outcome == "left out"}
    assert lost == {"a script", "FL_3 logic", "FL_5 logic"}


def test_a_matrix_cell_may_be_named_by_its_answer():
    shown_if = logic(answer("m/SelectableAnswer/2/3"))
    converted = Converted(block(matrix("m", "ab"), question("c", DisplayLogic=shown_if)))
    assert [converted.pages(m_2=code)[-1] for code in (3, 2)] == ["c", "a b"]


def test_nobody_is_assigned_to_a_branch_that_they_do_not_meet():
    arms = [branch(picked("a", code), block(question(f"b{code}"))) for code in (1, 2)]
    converted = Converted(block(choice("a")), randomizer(1, *arms, block(question("c"))))
    position = converted.questionnaire.positions["assigned"]
    assert converted.route(a=2).flow.offered(position) == [2, 3]


def test_logic_that_cannot_look_ahead_is_reported():
    looking = question("a", DisplayLogic=logic(picked("b", 1, "NotSelected")))
    assert Converted(block(looking), block(choice("b"))).outcomes["a"] == "carried"
    assert Converted(randomizer(2, block(looking), block(choice("b")))).outcomes["a"] == "changed"

    either = logic(picked("a", 1), picked("b", 1, Conjuction="Or"))
    check = checked("CustomValidation", CustomValidation={"Logic": either})
    converted = Converted(block(choice("a", **check), choice("b")))
    assert (converted["a"].valid_if, converted.outcomes["a"]) == (None, "changed")


def test_a_skip_to_nowhere_is_reported():
    converted = Converted(block(choice("a", **skip("a", 1, "gone")), question("b")))
    assert converted.outcomes["FL_1"] == "changed"


def test_braces_in_a_field_pipe_nothing():
    arms = [embedded(**{"a{{b}}": value}) for value in ("{{{x}}}", "y\r\nz")]
    converted = Converted(randomizer(1, *arms), block(question("q", text="${e://Field/c}!")))
    assert converted.pages(assigned=1) == ["!"]
