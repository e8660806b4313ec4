import re
from html import unescape

import pytest
from django.template import Context, Template
from django.test import Client
from django.utils.translation import gettext
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.errors import InputError
from surveys.core.phrases import (
    LANGUAGES,
    all_phrases,
    as_message,
    base_language,
    phrase_of,
    wording_problem,
)
from surveys.core.steps import declines, is_off_scale
from surveys.core.study_file import read_questionnaire, write_questionnaire
from surveys.editor.phrase_views import field_name
from surveys.editor.queries import draft_state
from surveys.editor.services import publish
from surveys.studies.services import create_study
from surveys.web.languages import in_language
from tests.phrases import participant_code, participant_messages, participant_templates
from tests.surveys.taking.small import SMALL, USUAL, small_study
from tests.taking import Participant, take_survey

PAGE = "/studies/small/questionnaire/phrases/"
POSITION = "Page {step} of {steps}"


def every_page(slug):
    person = Participant(Client())
    pages = [person.open(f"/s/{slug}/"), person.send({}), person.send({"consent": "no"})]
    pages += [person.start(f"/s/{slug}/"), person.send({})]
    while "stamp" in person.page.hidden:
        pages.append(person.answer_page(**USUAL))
    link = person.link
    pages += [person.open(link + path) for path in ("writing/", "withdraw/")]
    return unescape("".join(page.html for page in [*pages, person.send({})]))


def test_every_phrase_that_participants_see_is_listed_with_all_its_translations():
    seen = {phrase_of(message) for message in participant_messages()}
    assert sorted(seen - all_phrases().keys()) == [], "Add these to surveys/phrases/."
    assert sorted(all_phrases().keys() - seen) == [], "Nobody is shown these any more."
    for phrase, translations in all_phrases().items():
        assert tuple(translations) == LANGUAGES, phrase
        for wording in (phrase, *translations.values()):
            assert wording_problem(phrase, wording) is None, wording
            assert wording.count("**") == phrase.count("**"), wording


def test_participants_templates_have_no_words_that_escape_translation():
    for path in participant_templates():
        source = path.read_text(encoding="utf-8")
        block = r"{% blocktranslate.*?{% endblocktranslate %}"
        # `as_message` could not tell that such a block needs its percent signs doubled.
        assert all("{{" in one for one in re.findall(block, source, re.S)), path
        syntax = r"{% block class %}[a-z ]*|{%.*?%}|{{.*?}}|{#.*?#}"
        bare = re.sub(f"{block}|{syntax}", "", source, flags=re.S)
        assert not re.search("[A-Za-z]", re.sub(r'<[^>]*>|[\w-]+="[^"]*"', "", bare)), path


def test_no_participants_page_uses_djangos_own_translation_which_knows_no_study():
    for path in participant_templates():
        source = path.read_text(encoding="utf-8")
        assert "translate" not in source or re.search(r"{% load [\w ]*phrases", source), path
        assert not re.search(r"\b_\(", source), path
    for path in participant_code():
        assert not re.search(r"utils\.translation import .*gettext", path.read_text("utf-8")), path


@pytest.mark.parametrize("count", [1, 1200])
def test_the_phrase_tags_render_as_djangos_do(count):
    source = (
        '{% translate "5% <b>" as share %}{{ share }}'
        "{% blocktranslate asvar who with big=name|upper %}<i>{{ big }}{% endblocktranslate %}"
        "{% blocktranslate count n=count %}{{ who }}{% plural %}{{ n }}% {{ name }}"
        "{% endblocktranslate %}"
    )
    context = Context({"name": "<%s>", "count": count})
    with in_language("de", {}):
        ours = Template("{% load phrases %}" + source).render(context)
        assert ours == Template(source).render(context)


@pytest.mark.parametrize("language", ["de-AT", "es", "fr", "pt-BR", "ja", "zh", "zh-TW"])
def test_no_english_is_left_from_consent_to_withdrawal(db, language):
    small_study(language=language)
    html = every_page("small")
    assert all_phrases()["Do you agree to take part?"][base_language(language)] in html
    assert all_phrases()["Your results"][base_language(language)] in html
    starts = (re.split(r"[{*]", phrase)[0] for phrase in all_phrases())
    assert [one for one in starts if one.count(" ") > 1 and one in html] == []


def test_the_big_five_are_named_and_described_in_the_studys_language(db):
    for slug, name in (("english", "Openness"), ("german", "Offenheit")):
        scoring = SMALL.scoring.replace(scales=[SMALL.scales[0].replace(name=name)])
        small_study(slug=slug, language="de", scoring=scoring)
        html = take_survey(f"/s/{slug}/", Client(), **USUAL).page.html
        assert "<h2>Offenheit</h2>" in html
        assert "Lust auf Ideen" in html


def test_pages_without_a_published_study_are_translated_too(client, db):
    create_study(slug="soon", questionnaire=SMALL.replace(language="de"))
    assert "noch nicht begonnen" in client.get("/s/soon/").text
    french = {"Accept-Language": "nl, fr-BE;q=0.8, en;q=0.5"}
    for wrong in ("/s/none/", "/r/cut-short/"):
        assert "Cette page n’existe pas" in client.get(wrong, headers=french).text
    for tag, words in (("zh-HK", "頁面不存在"), ("zh-CN", "页面不存在")):
        assert words in client.get("/s/none/", headers={"Accept-Language": tag}).text
    assert gettext("Continue") == "Continue"


def test_one_studys_wording_never_shows_in_another(db):
    own = {"Continue": "Los!", "Saved": '"> 100%', "Choose an answer.": "A & B, 5%"}
    own["Page {step} of about {steps}"] = "{steps} Teile, 100% bei {step}"
    small_study(slug="own", language="de", phrases=own)
    small_study(slug="usual", language="de")
    ours, theirs = every_page("own"), every_page("usual")
    for words in (">Los!<", "Teile, 100% bei 1<", 'data-saved="“> 100%"', ">A & B, 5%<"):
        assert (words in ours, words in theirs) == (True, False), words
    assert (">Weiter<" in ours, ">Weiter<" in theirs) == (False, True)


@given(st.lists(st.sampled_from(['"', "<", ">", "%", "s", " ", "{", "}", "**", "{code}", "(a)"])))
def test_an_accepted_wording_always_formats_and_adds_no_markup(parts):
    message, wording = "Enter <strong>%(code)s</strong>.", "".join(parts) + "{code}"
    if not wording_problem(phrase_of(message), wording):
        shown = re.sub("</?strong>", "", as_message(wording, message) % {"code": "X"})
        assert (shown.count("X"), shown.count("%")) == (1, wording.count("%"))
        assert not re.search(r'"|<[^< ]', shown)


def test_owners_reword_in_the_browser_without_undoing_each_other(owner, owner_client):
    study = small_study(owner, language="fr")
    assert "model-translated" in owner_client.get(PAGE).text
    refused = owner_client.post(PAGE, {field_name(POSITION): "Étape {page}"})
    assert "Keep {step} and {steps}" in refused.text
    owner_client.post(PAGE, {field_name("Continue"): "Suivant"})
    # From a page that was opened before that.
    owner_client.post(PAGE, {field_name("Back"): "Avant", field_name("Continue"): ""})
    assert draft_state(study).questionnaire.phrases == {"Back": "Avant", "Continue": "Suivant"}
    assert "Continue → Suivant" in owner_client.get("/studies/small/questionnaire/versions/").text
    assert "Suivant" not in Client().get("/s/small/").text
    publish(study=study, user=owner)
    assert ">Suivant<" in Client().get("/s/small/").text
    owner_client.post(PAGE, {f"initial-{field_name('Back')}": "Avant", field_name("Back"): ""})
    assert draft_state(study).questionnaire.phrases == {"Continue": "Suivant"}


def test_the_file_holds_phrases_and_names_what_is_wrong_with_one():
    text = write_questionnaire(SMALL.replace(phrases={POSITION: "{step}/{steps}"}))
    assert read_questionnaire(text).phrases == {POSITION: "{step}/{steps}"}
    for old, new, why in (
        ("{step}/", "", "Keep {step} and {steps}"),
        ("{step}/", "<b>{step}", "cannot hold HTML"),
        ("Page {step}", "page {step}", "Did you mean “Page {step} of {steps}”"),
    ):
        with pytest.raises(InputError, match=re.escape(why)):
            read_questionnaire(text.replace(old, new))


def test_ways_to_give_no_answer_are_known_in_every_language():
    refusals = ("Keine Angabe", "Möchte ich nicht sagen", "Prefiero no decirlo", "答えたくない")
    refusals += ("Je préfère ne pas répondre", "Prefiro não dizer", "回答しない", "不愿透露。")
    assert all(map(declines, refusals))
    for label in ("Weiß nicht", "No sé", "Je ne sais pas", "Não sei", "わからない", "不知道"):
        assert is_off_scale(label)
        assert not declines(label)
    assert not is_off_scale("Trifft nicht zu")
    assert not is_off_scale("わからない", ["わからない", "少しわかる", "よくわかる"])
