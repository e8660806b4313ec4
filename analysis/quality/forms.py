"""Exclusion rules and reviewers' decisions."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from surveys.core.careless.reasons import FLAG_SCORE
from surveys.core.careless.rules import Rules
from surveys.core.checks import SLIPS_TO_FAIL
from surveys.core.conditions import Condition
from surveys.core.questionnaire import MAX_QUESTIONS
from surveys.models import Response

DECISIONS = {
    "include": Response.Review.INCLUDE,
    "exclude": Response.Review.EXCLUDE,
    "undo": Response.Review.NONE,
}
LARGEST_ID = 2**63 - 1


class RulesForm(forms.Form):
    failed_checks = forms.IntegerField(
        label=_("Failed checks, at least"),
        help_text=_("Attention checks and repeated items both count. The lowest limit is 2."),
        min_value=SLIPS_TO_FAIL,
        max_value=MAX_QUESTIONS,
        required=False,
    )
    answered_percent = forms.IntegerField(
        label=_("Percentage of items answered, below"), min_value=1, max_value=100, required=False
    )
    seconds_per_answer = forms.FloatField(
        label=_("Seconds per answer, below"),
        help_text=_("Two seconds is a common cut-off."),
        min_value=0.01,
        required=False,
    )
    longstring = forms.IntegerField(
        label=_("Longest run of one answer, at least"),
        help_text=_("Half of the items is a cautious cut-off."),
        min_value=2,
        max_value=MAX_QUESTIONS,
        required=False,
    )
    careless_score = forms.FloatField(
        label=_("Careless score, at least"),
        help_text=_("People are flagged from %g. Scores move a little as more people finish.")
        % FLAG_SCORE,
        min_value=0.01,
        required=False,
    )
    duplicates = forms.BooleanField(
        label=_("Exclude exact copies of an earlier person's answers"), required=False
    )

    def rules(self, answers: Sequence[Condition]) -> Rules:
        return Rules(**self.cleaned_data, answers=tuple(answers))


class ResponseIdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        one_id = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
        return [one_id.clean(each) for each in value or ()]


class ReviewForm(forms.Form):
    people = ResponseIdsField(required=False)
    # The digest of who was in the whole list when it was shown.
    whole_list = forms.CharField(required=False)
    decision = forms.ChoiceField(choices=[(name, name) for name in DECISIONS])
    # Its length is checked by the service, since several notes together may be past the limit.
    note = forms.CharField(required=False)
    replacing = forms.CharField(required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("note") == self.cleaned_data.get("replacing"):
            self.cleaned_data.update(note="", replacing="")
