import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.editing.converting import converted
from surveys.core.errors import InputError
from surveys.core.formatting import as_html, as_markdown
from surveys.core.history import History
from surveys.core.instruments import load_template
from surveys.core.paging import page_slots, shuffled_positions
from surveys.core.piping import piped_keys
from surveys.core.study_file import read_questionnaire, write_questionnaire
from tests.surveys.core.questionnaires import questionnaires

PIECES = [
    *"*_`#>-+=|[]()<&\\~:!a \n",
    "1. ",
    "    ",
    "{{a}}",
    "&amp;",
    "---",
    " https://a.org/b_c_d ",
]


def test_the_papers_survey_keeps_its_words_and_its_instructions():
    form = load_template("persense")
    questions = [one.replace(section="") for one in form.questions]
    plain = {"sections": (), "markdown": False, "item_instructions": "How accurate is each?"}
    before = form.replace(questions=questions, **plain)
    after = converted(before)
    assert [one.replace(section="") for one in after.questions] == list(before.questions)
    assert (after.consent, after.sections[0].instructions) == (
        before.consent,
        before.item_instructions,
    )


@given(questionnaires())
def test_pages_and_published_meanings_stay(before):
    after = converted(before)
    assert page_slots(after) == page_slots(before)
    assert set(shuffled_positions(after)) >= set(shuffled_positions(before))
    assert History([before]).rewordings(after) == []


@pytest.mark.parametrize("inline", [False, True])
@given(text=st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_plain_text_looks_the_same_as_markdown(text, inline):
    html = as_html(as_markdown(text, inline=inline), True, inline=inline)
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "br", "a"}
    assert not piped_keys(html)
    seen = unescape(re.sub(r"<[^>]*>|\u2060", "", html))
    assert "".join(seen.split()) == "".join(text.split())


def test_the_settings_for_items_are_never_ignored_in_a_file_with_sections():
    text = write_questionnaire(converted(load_template("persense")))
    shuffled = read_questionnaire(text.replace("shuffle_items = false", "shuffle_items = true"))
    assert len(shuffled_positions(shuffled)) == 50
    with pytest.raises(InputError, match="Give each section its `instructions`"):
        read_questionnaire(f'item_instructions = "Rate these."\n{text}')
