from surveys.studies.services import create_study
from surveys.taking.snapshots import layout_of
from tests.surveys.taking.small import SMALL


def test_a_draft_is_laid_out_again_only_after_an_edit(db):
    draft = create_study(slug="draft", questionnaire=SMALL).versions.get()
    assert layout_of(draft.pk, None) is layout_of(draft.pk, None)
    draft.definition |= {"title": "Edited"}
    draft.save()
    assert layout_of(draft.pk, None).questionnaire.title == "Edited"
