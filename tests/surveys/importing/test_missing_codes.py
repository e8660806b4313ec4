"""Missing codes belong to columns, are remembered, and can be undone."""

import io

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from analysis.prediction.predicting import profiles_in_records
from surveys.core.question import Role
from surveys.core.rescoring import with_points
from surveys.core.scale_editing import sharing_no_answers
from surveys.core.study_file.reading import read_questionnaire
from surveys.core.study_file.writing import write_questionnaire
from surveys.models import Study
from surveys.scoring.queries import scoring_state
from surveys.studies.queries import current_scoring, current_version
from surveys.studies.scoring import rescoring_since_answers, store_scoring
from surveys.taking.preview import preview_html, preview_route
from tests.experiment import EXPERIMENT
from tests.surveys.importing.stored import answers, people, question, scores
from tests.surveys.taking.small import open_study

TABLE = "a,knows\n1,0\n0,1\n5,0"
OPTIONS = "--items", "a", "--questions", "knows", "--missing", "a=0"


def test_a_code_holds_for_its_columns_in_later_files_too(bring):
    bring(TABLE, *OPTIONS, "--missing", "9")
    bring("a,knows\n0,0\n9,9")
    assert answers("a") == ["1", "", "5", "", ""]
    assert answers("knows") == ["0", "1", "0", "0", ""]
    assert (people().last().status, Study.objects.get().versions.count()) == ("partial", 1)


def test_a_reopened_bundle_remembers_the_codes(bring, tmp_path):
    bring(TABLE, *OPTIONS)
    path, quiet = tmp_path / "study.zip", {"stdout": io.StringIO(), "stderr": io.StringIO()}
    call_command("bundle", "data", "--output", path, **quiet)
    call_command("import_bundle", path, "--study", "again", **quiet)
    bring("a,knows\n0,0", study="again")
    assert (answers("a", "again"), answers("knows", "again")[-1]) == (["1", "", "5", ""], "0")


def test_a_fielded_study_remembers_the_codes(bring, study):
    bring("neo_E1,neo_E2\n0,2", "--missing", "neo_E1=0", study="s")
    bring("neo_E1,neo_E2\n0,3", study="s")
    assert answers("neo_E1", "s") == ["", ""]
    with pytest.raises(CommandError, match="column neo_E2 holds 0"):
        bring("neo_E1,neo_E2\n1,0", study="s")


def test_a_code_is_undone_for_stored_people_later_files_and_predictions(bring):
    bring(TABLE, *OPTIONS)
    study = Study.objects.get()
    assert np.isnan(profiles_in_records(study=study, records=[{"a": 0}]).values[0, 0])
    points = {"a": {option.code: float(option.value) for option in question("a").options}}
    store_scoring(study=study, scoring=with_points(current_scoring(study), (), points), user=None)
    bring("a,knows\n0,0")
    assert answers("a") == ["1", "0", "5", "0"]
    assert profiles_in_records(study=study, records=[{"a": 0}]).values[0, 0] == 0


def test_na_is_kept_as_an_answer_on_the_users_word(bring):
    table, options = "a,region\n1,NA\nNA,EU", ("--items", "a", "--questions", "region")
    assert "pass `--answer region=NA`" in bring(table, *options, study="blank")
    assert answers("region", "blank") == ["", "EU"]
    with pytest.raises(CommandError, match="The study reads NA in region as no answer"):
        bring("a,region\n2,NA", "--answer", "region=NA", study="blank")
    bring(table, *options, "--answer", "region=NA")
    bring("a,region\n2,NA")
    assert (answers("region"), answers("a")) == (["NA", "EU", "NA"], ["1", "", "2"])


def test_a_built_study_keeps_a_code_so_that_it_can_be_undone(bring):
    study = open_study(EXPERIMENT, "data")
    bring("job,age\n9,0\n1,30", "--missing", "job=9", "--missing", "age=0")
    assert (answers("job"), answers("age")) == (["", "1"], ["", "30"])
    points = {"job": {question("job").options[-1].code: 9}}
    store_scoring(study=study, scoring=with_points(current_scoring(study), (), points), user=None)
    assert answers("job") == ["9", "1"]


def test_kept_codes_change_nothing_that_participants_see_or_the_report_says(bring, study):
    for asked in (open_study(EXPERIMENT), study):
        before = current_version(asked).questionnaire
        keys = [one.key for one in before.questions if one.on_page]
        keys = [key for key in keys if before.question(key).role not in (Role.TEXT, Role.DISPLAY)]
        bring([keys[-1:], [""], [1]], "--all-new", study=asked.slug)
        bring([keys, [-99] * len(keys)], "--missing=-99", study=asked.slug)
        after = current_version(asked).questionnaire
        assert all(after.question(key).blank_codes for key in keys)
        assert pages_of(after) == pages_of(before)
        assert rescoring_since_answers(asked, before.positions) == ""
        written = after.with_scoring(current_scoring(asked))
        assert read_questionnaire(write_questionnaire(written)).questions == after.questions


def pages_of(questionnaire):
    route = preview_route(questionnaire, {}, seed=3)
    return [line for page in route.shown for line in preview_html(route, page).splitlines()]


def test_a_code_cannot_erase_one_of_the_studys_answers(bring):
    bring(TABLE, *OPTIONS)
    with pytest.raises(CommandError, match=r"In knows, 0 is one of .* `--answer knows=0`"):
        bring("a,knows\n0,0", "--missing", "0")
    bring("a,knows\n0,0", "--missing", "0", "--answer", "knows=0")
    assert (answers("a")[-1], answers("knows")[-1]) == ("", "0")


def test_items_still_share_no_answer_choices_when_only_one_has_a_code(bring):
    bring("a,b\n1,1\n2,2\n9,2", "--items", "a,b", "--missing", "a=9")
    study = scoring_state(Study.objects.get()).pooled
    shared = sharing_no_answers(study, study.question("b"), {1: 1, 2: None})
    assert shared.variable("a").points[2] is None


def test_a_middle_step_that_is_a_code_is_kept_as_one(bring, keys):
    options = "--items", "a", "--keys", keys("id,trait,key\na,T,-"), "--scale", "1:5"
    bring("a\n3\n2", *options, "--missing", "3")
    assert (answers("a"), scores("T")[1]) == (["", "2"], 4)
    assert list(bytes(people().first().answers)) == question("a").blank_codes
