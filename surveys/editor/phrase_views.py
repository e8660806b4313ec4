"""Rewording the buttons, errors and notices of one study."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from surveys.core.phrases import (
    GROUPS,
    all_phrases,
    base_language,
    phrases_in,
    shipped,
    wording_problem,
)
from surveys.core.questionnaire import Questionnaire
from surveys.editor.queries import draft_state
from surveys.editor.services import reword_phrases
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_on

GROUP_NAMES = {
    "consent": gettext_lazy("The consent page"),
    "questions": gettext_lazy("Pages of questions, and their errors"),
    "closing": gettext_lazy("Breaks, closing pages and panels"),
    "privacy": gettext_lazy("Privacy and withdrawal"),
    "notices": gettext_lazy("Notices"),
    "results": gettext_lazy("Results"),
}


def field_name(phrase: str) -> str:
    return f"phrase-{sha256(phrase.encode()).hexdigest()[:12]}"


class PhraseField(forms.CharField):
    def __init__(self, phrase: str, questionnaire: Questionnaire) -> None:
        self.phrase = phrase
        super().__init__(
            required=False,
            initial=questionnaire.phrases.get(phrase, ""),
            # Only what the owner changed is saved, so two people can work on the list at once.
            show_hidden_initial=True,
            widget=forms.Textarea({"rows": 1, "dir": "auto", "lang": questionnaire.language}),
        )

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").splitlines())

    def validate(self, value: str) -> None:
        if value and (problem := wording_problem(self.phrase, value)):
            raise forms.ValidationError(problem)


class PhrasesForm(forms.Form):
    def __init__(self, data: Any, questionnaire: Questionnaire) -> None:
        super().__init__(data)
        self.shipped = shipped(questionnaire.language)
        self.fields = {field_name(one): PhraseField(one, questionnaire) for one in all_phrases()}

    def groups(self) -> Iterator[dict[str, Any]]:
        for group in GROUPS:
            rows = [
                (one, self.shipped.get(one), self[field_name(one)]) for one in phrases_in(group)
            ]
            yield {
                "name": GROUP_NAMES[group],
                "rows": rows,
                "reworded": sum(bool(field.value()) for *_, field in rows),
                "has_errors": any(field.errors for *_, field in rows),
            }

    def changes(self) -> dict[str, str]:
        names, changed = {one: field_name(one) for one in all_phrases()}, set(self.changed_data)
        return {one: self.cleaned_data[name] for one, name in names.items() if name in changed}


@study_view(MemberRole.OWNER)
def phrases(request: StudyRequest, study: Study) -> HttpResponse:
    state = draft_state(study)
    form = PhrasesForm(request.POST or None, state.questionnaire)
    if form.is_valid():
        with errors_on(form):
            reword_phrases(study=study, changes=form.changes(), user=request.user)
            messages.success(request, _("Saved to the draft."))
            return redirect("editor_phrases", study.slug)
    is_english = base_language(state.questionnaire.language) == "en"
    context = {"state": state, "form": form, "is_english": is_english}
    return render(request, "editor/phrases.html", context)
