from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from analysis.core.fusion.groups import MAX_NAME_LENGTH, merged
from analysis.core.prediction.targets import Group, complete_groups
from analysis.fusion.services import MAX_REASON_LENGTH
from surveys.core.question import Question

# With more, a menu of every group beside every option would make the page huge.
MOST_OPTIONS_WITH_MENUS = 30


def layout_of(question: Question, groups: Sequence[Group]) -> dict[str, Any]:
    """The form's values for these groups. A name that is just the options' labels stays blank."""
    values: dict[str, Any] = {}
    for number, group in enumerate(complete_groups(question, groups), start=1):
        values |= {f"option_{code}": number for code in group.codes}
        labels = " / ".join(question.labels[code] for code in group.codes)
        unnamed = group.name in (labels, merged(question, group.codes).name)
        values[f"name_{number}"] = "" if unnamed else group.name
    return values


class FusionForm(forms.Form):
    """A group number for each option, and a name for each number."""

    reason = forms.CharField(
        label=_("Reason"),
        required=False,
        max_length=MAX_REASON_LENGTH,
        help_text=_("Kept in the history, with your name."),
    )
    planned = forms.BooleanField(
        label=_("I chose these groups before seeing any answers"),
        required=False,
        help_text=_("Otherwise the question’s verdict is marked as exploratory."),
    )

    def __init__(self, question: Question, groups: Sequence[Group], data: Any = None) -> None:
        super().__init__(data, initial=layout_of(question, groups))
        self.question = question
        self.options = question.substantive_options
        self.numbers = range(1, len(self.options) + 1)
        for number, option in zip(self.numbers, self.options, strict=True):
            self.fields[f"option_{option.code}"] = forms.IntegerField(
                label=option.label, min_value=1, max_value=len(self.options), widget=self._chooser()
            )
            self.fields[f"name_{number}"] = forms.CharField(
                label=gettext("Group %d") % number,
                required=False,
                max_length=MAX_NAME_LENGTH,
                widget=forms.TextInput({"placeholder": gettext("Name (optional)")}),
            )

    def _chooser(self) -> forms.Widget:
        if len(self.options) > MOST_OPTIONS_WITH_MENUS:
            return forms.NumberInput()
        return forms.Select(choices=[(n, gettext("Group %d") % n) for n in self.numbers])

    def boxes(self) -> list[dict[str, Any]]:
        """Every group, even an empty one, with its name field and its options' fields."""
        members: dict[str, list[forms.BoundField]] = {str(number): [] for number in self.numbers}
        for option in self.options:
            field = self[f"option_{option.code}"]
            members.get(str(field.value()), members["1"]).append(field)
        return [
            {"number": number, "name": self[f"name_{number}"], "options": fields}
            for number, fields in members.items()
        ]

    def groups(self) -> list[Group]:
        codes = defaultdict(list)
        for option in self.options:
            codes[self.cleaned_data[f"option_{option.code}"]].append(option.code)
        names = {number: self.cleaned_data[f"name_{number}"] for number in codes}
        return [
            merged(self.question, members, names[number])
            for number, members in codes.items()
            if len(members) > 1 or names[number]
        ]

    def problems(self) -> list[str]:
        return [
            f"{self.fields[name].label}: {error}" if name in self.fields else str(error)
            for name, errors in self.errors.items()
            for error in errors
        ]
