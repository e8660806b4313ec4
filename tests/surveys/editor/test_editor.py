import threading

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse

from surveys.core.editing import fingerprint
from surveys.core.instruments import INVENTORIES, load_template
from surveys.core.norms import bundled_form
from surveys.core.question import Role
from surveys.core.starting_points import starting_point
from surveys.editor.queries import draft_state
from surveys.editor.question_services import add_questions
from surveys.models import MemberRole
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.scoring import store_scoring
from surveys.studies.services import create_study
from tests.surveys.core.questionnaires import PETS, pets
from tests.surveys.editor.browser_forms import BASE, address, edit, lines, untouched


def drafted(study):
    return draft_state(study).questionnaire


def seen(study):
    return {"seen": fingerprint(drafted(study))}


def question_form(client, key):
    return untouched(client, address("question", key=key))


def publish(client, study, **extra):
    return client.post(BASE + "versions/", seen(study) | extra, follow=True)


@pytest.mark.parametrize("key", ["talk", "pet", "walks"])
def test_saving_a_question_untouched_starts_no_draft(owner_client, study, key):
    assert edit(owner_client, key).status_code == 302
    assert draft_state(study).draft is None


def test_editing_a_live_study_makes_a_version_that_pools_with_the_old(owner_client, study, respond):
    first = respond(answers=bytes([1, 3, 0, 1]))
    rows = {"option_code": ["2", "", "1"], "option_label": ["Dog", "Bird", "Cat"]}
    edit(owner_client, "pet", **rows)
    assert draft_state(study).current.questionnaire.as_stored() == pets().as_stored()
    assert "4. Bird" in owner_client.get(BASE + "versions/").text

    assert "Version 2 is published" in publish(owner_client, study).text
    respond(version=draft_state(study).current, answers=bytes([1, 4, 0, 1]))
    dataset = load_dataset(study, responses.included(study))
    assert [dataset.questionnaire.question("pet").labels[c] for c in dataset.column("pet")] == [
        "Fish",
        "Bird",
    ]
    study.refresh_from_db()
    first.refresh_from_db()
    assert (study.revision, first.version.number) == (1, 1)
    assert [event.action for event in study.events.all()] == ["publish", "edit", "create"]


def test_new_wording_is_published_only_once_it_is_said_to_mean_the_same(owner_client, study):
    edit(owner_client, "pet", text="Which animal?")
    assert "Confirm that the new wording of pet" in publish(owner_client, study).text
    assert draft_state(study).current.number == 1
    publish(owner_client, study, same_meaning="on")
    assert draft_state(study).current.number == 2


def test_swapping_labels_is_refused_but_works_as_a_new_question(owner_client, study):
    swapped = ["Dog", "Cat", "Fish"]
    assert "do not retype" in edit(owner_client, "pet", option_label=swapped).text
    assert draft_state(study).draft is None
    edit(owner_client, "pet", option_label=swapped, as_new="")
    assert list(drafted(study).positions) == ["talk", "pet_2", "walks", "talk_again"]
    assert drafted(study).question("walks").show_if.key == "pet_2"


def test_the_review_says_who_would_lose_a_trait_score(owner_client, study):
    owner_client.post(BASE, seen(study) | {"drop": "", "selected": "talk"})
    assert "Extraversion, for those who take version 2" in owner_client.get(BASE + "versions/").text


def test_a_repeat_copies_the_question_as_saved_with_its_condition(owner_client, study):
    rows = {"option_code": ["2", ""], "option_label": ["Rarely", "Never"]}
    edit(owner_client, "walks", **rows, repeat="")
    original, repeat = drafted(study).question("walks"), drafted(study).question("walks_again")
    assert (repeat.labels, repeat.show_if) == ({2: "Rarely", 3: "Never"}, original.show_if)


def test_a_new_question_can_depend_on_an_answer_and_screen_out(owner_client, study):
    sent = {"seen": "new", "text": "Status?", "show_if": 'pet in ["Cat", "Fish"]'}
    owner_client.post(BASE + "question/", sent | lines("option", "In", "", "Out", screens_out=[2]))
    added = drafted(study).questions[-1]
    assert (added.key, added.show_if.codes) == ("status_2", (1, 3))
    assert [(option.code, option.screens_out) for option in added.options] == [
        (1, False),
        (2, True),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"key": "included"}, "Exports already have"),
        ({"key": "Pet"}, "belongs to another question"),
        ({"option_label": ["A", "A"]}, "Two options"),
        ({"option_label": ["A\0"]}, "Null characters"),
        ({"option_label": [str(n) for n in range(256)]}, "1 to 255"),
        ({"role": "attention", "option_code": ["+0"]}, "exactly one right answer"),
    ],
)
def test_a_refused_question_stays_in_the_form(owner_client, study, change, message):
    sent = {"seen": "new", "text": "Typed with care", "role": "question", "option_label": ["A"]}
    page = owner_client.post(BASE + "question/", sent | change).text
    assert message in page
    assert "Typed with care" in page
    assert draft_state(study).draft is None


def test_two_editors_of_one_question_are_told_and_lose_nothing(owner_client, study):
    mine, elsewhere = question_form(owner_client, "pet"), question_form(owner_client, "walks")
    edit(owner_client, "pet", text="Their words")
    page = owner_client.post(BASE + "question/?key=pet", mine | {"text": "My words"})
    assert all(words in page.text for words in ("Someone else", "Their words", "My words"))
    assert drafted(study).question("pet").text == "Their words"

    owner_client.post(BASE + "question/?key=walks", elsewhere | {"topic": "dogs"})
    again = mine | {"text": "My words", "seen": page.context["form"]["seen"].value()}
    owner_client.post(BASE + "question/?key=pet", again)
    assert (drafted(study).question("pet").text, drafted(study).question("walks").topic) == (
        "My words",
        "dogs",
    )


def test_an_edit_to_a_question_dropped_meanwhile_can_be_saved_as_new(owner_client, study):
    mine = question_form(owner_client, "walks") | {"text": "My words"}
    owner_client.post(BASE, seen(study) | {"drop": "", "selected": "walks"})
    page = owner_client.post(BASE + "question/?key=walks", mine)
    assert all(words in page.text for words in ("has been dropped", "My words"))
    owner_client.post(BASE + "question/?key=walks", mine | {"seen": "new", "key": ""})
    assert drafted(study).questions[-1].text == "My words"


@pytest.mark.parametrize(
    ("page", "sent"),
    [
        ("versions/", {}),
        ("versions/", {"discard": ""}),
        ("file/", {"text": PETS}),
        ("", {"drop": "", "selected": "walks"}),
    ],
)
def test_nobody_publishes_or_overwrites_changes_they_have_not_seen(owner_client, study, page, sent):
    edit(owner_client, "pet", topic="first")
    stale = seen(study)
    edit(owner_client, "walks", topic="second")
    assert "Someone else" in owner_client.post(BASE + page, sent | stale, follow=True).text
    assert draft_state(study).draft.questionnaire.question("walks").topic == "second"


@pytest.mark.django_db(transaction=True)
def test_edits_made_at_the_same_moment_all_land(study):
    def add(text):
        question = pets().question("pet").replace(text=text)
        add_questions(study=type(study)(pk=study.pk), questions=[question], user=None)
        connection.close()

    threads = [threading.Thread(target=add, args=[text]) for text in "abcde"]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert len(drafted(study).questions) == 9


def test_changing_a_draft_deletes_only_its_own_test_runs(owner_client, study, respond):
    kept = {respond(), respond(source="test")}
    edit(owner_client, "pet", topic="one")
    respond(source="test", version=draft_state(study).draft)
    edit(owner_client, "pet", topic="two")
    assert set(study.responses.all()) == kept
    owner_client.post(BASE + "versions/", seen(study) | {"discard": ""})
    assert study.versions.count() == 1


def test_consent_is_edited_with_the_same_care(owner_client, study):
    sent = owner_client.get(BASE + "wording/").context["form"].initial
    owner_client.post(BASE + "wording/", sent | {"consent": "نعم\r\n\r\nلا", "language": "ar"})
    assert (drafted(study).consent, drafted(study).language) == ("نعم\n\nلا", "ar")
    page = owner_client.post(BASE + "wording/", sent | {"consent": "Mine"}).text
    assert all(words in page for words in ("Someone else", "نعم", "Mine"))


def test_questions_move_and_ready_made_ones_are_added(owner_client, study):
    owner_client.post(BASE, {"dragged": "talk", "before": "walks"})
    owner_client.post(BASE, {"move": "", "selected": ["talk_again"], "place": "3"})
    owner_client.post(BASE + "ready-made/", {"keys": ["about_you", "adult", "gender"]})
    order = ["adult", "pet", "talk", "talk_again", "walks", "gender", "about_you"]
    assert list(drafted(study).positions) == order
    assert drafted(study).question("about_you").role is Role.TEXT


@pytest.mark.parametrize("name", INVENTORIES)
def test_an_inventory_is_added_once_with_its_scales(owner_client, owner, name):
    study = create_study(slug="s", questionnaire=starting_point("blank"), owner=owner)
    for _ in range(2):
        page = owner_client.post(BASE + "inventory/", {"inventory": name}, follow=True)
    assert f"already has the inventory {name}" in page.text
    added = drafted(study)
    assert (added.inventory, len(added.questions)) == (name, 51)
    assert [bundled_form(added, scale) for scale in added.scales] == [(name, k) for k in "OCEAN"]


def test_an_inventory_never_takes_over_a_scale(owner_client, owner):
    form = starting_point("big-five")
    shortened = form.replace(questions=form.questions[:20], inventory=None)
    study = create_study(slug="s", questionnaire=shortened, owner=owner)
    for name in INVENTORIES:
        assert "needs the key" in owner_client.post(BASE + "inventory/", {"inventory": name}).text
    assert len(drafted(study).questions) == 20


def test_all_sensitive_questions_drop_at_once_and_the_inventory_stands(owner_client, owner):
    study = create_study(slug="s", questionnaire=load_template("persense"), owner=owner)
    page = owner_client.post(BASE, seen(study) | {"drop_sensitive": ""}, follow=True)
    assert "Dropped 19 questions" in page.text
    assert not any(question.sensitive for question in drafted(study).questions)
    assert drafted(study).inventory == "ipip-neo-50"
    owner_client.post(BASE, seen(study) | {"drop": "", "selected": "neo_O2"})
    assert (drafted(study).inventory, study.versions.get().number) == (None, 1)


def test_an_uploaded_file_becomes_the_draft_or_stays_on_the_page(owner_client, study):
    def upload(text):
        sent = seen(study) | {"file": SimpleUploadedFile("q.toml", text.encode())}
        return owner_client.post(BASE + "file/", sent).text

    page = upload(PETS.replace('["Dog"]', '["Hound"]'))
    assert "Line 17, question 3 (walks)" in page
    assert "[&quot;Hound&quot;]" in page
    upload(owner_client.get(BASE + "newest.toml").text)
    assert draft_state(study).draft is None
    upload(PETS.replace('"Cat"', '"Bird"').replace("traits", 'inventory = "ipip-neo-50"\ntraits'))
    assert drafted(study).question("pet").labels == {4: "Bird", 2: "Dog", 3: "Fish"}
    assert drafted(study).inventory is None
    assert "Bird" not in owner_client.get(BASE + "1.toml").text


READABLE = ["editor", "editor_review", "editor_download", "field"]
FOR_OWNERS = """editor_question editor_section editor_ready_made editor_wording editor_file
    editor_inventory settings study_delete team audit_log""".split()  # noqa: SIM905
ACTIONS = ["editor", "editor_review", "field_state", "settings_simulated", "team_member"]


def test_only_owners_change_anything_and_strangers_see_nothing(client, study, member):
    def statuses(method, names):
        return {method(reverse(name, args=["s"])).status_code for name in names}

    client.force_login(member(study, MemberRole.ANALYST))
    assert statuses(client.get, READABLE) == {200}
    assert statuses(client.get, FOR_OWNERS) == statuses(client.post, FOR_OWNERS + ACTIONS) == {403}
    client.force_login(member(create_study(slug="t", questionnaire=pets()), MemberRole.OWNER))
    assert statuses(client.get, READABLE + FOR_OWNERS) == statuses(client.post, ACTIONS) == {404}
    assert "/studies/s/" not in client.get("/").text


def test_a_conflict_shows_every_field_that_saving_again_would_undo(owner_client, study):
    mine = question_form(owner_client, "pet") | {"text": "My words"}
    edit(owner_client, "pet", topic="their topic")
    invalid = owner_client.post(BASE + "question/?key=pet", mine | {"text": ""})
    assert invalid.context["form"]["seen"].value() == mine["seen"][0]
    assert "their topic" in owner_client.post(BASE + "question/?key=pet", mine).text


def test_a_stale_file_names_the_keying_that_it_would_undo(owner_client, owner):
    create_study(slug="s", questionnaire=load_template("persense"), owner=owner)
    mine = owner_client.get(BASE + "file/").context["form"].initial
    study = owner.memberships.get().study
    first, *others = (scoring := draft_state(study).scoring).scales
    turned = first.replace(reversed=first.reversed[1:])
    store_scoring(study=study, scoring=scoring.replace(scales=[turned, *others]), user=None)
    page = owner_client.post(BASE + "file/", mine)
    assert page.context["rescoring"] == f"{first.key}: reversed {first.reversed[0]}"
    assert page.context["rescoring"] in page.text
