from abc import abstractmethod
from dataclasses import fields
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from analysis.core.text.corpus import LabelledCorpus
from analysis.core.text.methods import DEFAULT_METHOD, FAMILY_NAMES, METHODS, Family
from analysis.core.text.reading import read_corpus
from analysis.core.text.screening import MAX_CHARACTERS
from analysis.core.text.settings import LEAVE_ONE_OUT, LIMITS, TextSettings
from analysis.text.training import LONGEST_NAME
from surveys.models import MemberRole, Study
from surveys.web.access import visible_studies
from surveys.web.uploads import UploadField, id_column_field, reading

MAX_DICTIONARY_BYTES = 5_000_000
METHOD_CHOICES = [
    (name, [(one.key, one.name) for one in METHODS.values() if one.family is family])
    for family, name in FAMILY_NAMES.items()
]


def _optional_number(name: str, label: Any, help_text: Any = "") -> forms.IntegerField:
    low, high = LIMITS[name]
    return forms.IntegerField(
        label=label, help_text=help_text, required=False, min_value=low, max_value=high
    )


class OptionsForm(forms.Form):
    """Anything left empty keeps its default."""

    method = forms.ChoiceField(
        label=_("Method"), choices=METHOD_CHOICES, initial=DEFAULT_METHOD, required=False
    )
    folds = forms.TypedChoiceField(
        label=_("Cross-validation"),
        choices=[(10, _("10 folds")), (5, _("5 folds")), (LEAVE_ONE_OUT, _("Leave one out"))],
        coerce=int,
        empty_value=None,
        required=False,
    )
    seed = _optional_number("seed", _("Seed of the folds"))
    dictionary = UploadField(
        label=_("Your own word categories"),
        help_text=_("A .dic file, as LIWC uses."),
        accept=".dic,.txt",
        limit=MAX_DICTIONARY_BYTES,
        required=False,
    )
    bins = _optional_number(
        "bins",
        _("Adjective methods: score bins"),
        _("If empty, one for every 50 texts, from 3 to 10."),
    )
    min_adjective_uses = _optional_number(
        "min_adjective_uses", _("Adjective methods: fewest uses of an adjective"), _("5 if empty.")
    )
    min_words = _optional_number("min_words", _("Adjective methods: fewest words in a text"))
    max_words = _optional_number("max_words", _("Adjective methods: most words in a text"))
    trim = forms.FloatField(
        label=_("Adjective methods: share of the scale to drop at each end"),
        required=False,
        min_value=LIMITS["trim"][0],
        max_value=LIMITS["trim"][1],
    )
    all_groups = forms.BooleanField(
        label=_("Use all linguistic feature groups, without forward selection"), required=False
    )

    def settings(self, request: HttpRequest) -> TextSettings:
        given = {one.name: self.cleaned_data.get(one.name) for one in fields(TextSettings)}
        given["select_groups"] = not self.cleaned_data["all_groups"]
        if upload := given["dictionary"]:
            with reading(request, upload) as file:
                given["dictionary"] = file.text()
        return TextSettings(**{name: value for name, value in given.items() if value is not None})


class SourceForm(forms.Form):
    name = forms.CharField(label=_("Name of the model"), max_length=LONGEST_NAME)

    @abstractmethod
    def source(self, request: HttpRequest) -> LabelledCorpus | Study:
        """What the model learns from."""


class FileSourceForm(SourceForm):
    file = UploadField(
        label=_("Table"), help_text=_("CSV, Excel or SPSS, with one text in each row.")
    )
    text = forms.CharField(label=_("Column of texts"), initial="text")
    labels = forms.CharField(
        label=_("Columns of labels"),
        help_text=_(
            "What to estimate: scores, or two classes such as y and n. "
            "Separate names with commas, or write “O:N” for the columns from O to N."
        ),
    )
    chance_of = forms.CharField(
        label=_("Class to estimate (optional)"),
        help_text=_(
            "If a label has two classes, name the one whose chance you want, such as “extravert”. "
            "For several labels, separate the classes with commas."
        ),
        required=False,
    )
    author = forms.CharField(
        label=_("Column of authors (optional)"),
        help_text=_("Needed if anyone wrote more than one text, to keep the test fair."),
        required=False,
    )

    def source(self, request: HttpRequest) -> LabelledCorpus:
        given = {key: self.cleaned_data[key] for key in ("text", "labels", "author", "chance_of")}
        with reading(request, self.cleaned_data["file"]) as file:
            return read_corpus(file, **given)


class StudySourceForm(SourceForm):
    study = forms.ModelChoiceField(
        Study.objects.none(),
        label=_("Study"),
        help_text=_(
            "The labels are the writers' own trait scores. It retrains as writing arrives."
        ),
        empty_label=None,
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        studies = visible_studies(user, MemberRole.ANALYST).order_by("name")
        self.fields["study"].queryset = studies  # type: ignore[attr-defined]

    def source(self, request: HttpRequest) -> Study:
        return self.cleaned_data["study"]


class CompareForm(forms.Form):
    families = forms.MultipleChoiceField(
        label=_("Methods to compare"),
        help_text=_("Adjective counts and feature groups can take hours on thousands of texts."),
        choices=list(FAMILY_NAMES.items()),
        initial=list(Family),
        widget=forms.CheckboxSelectMultiple,
    )


class PasteForm(forms.Form):
    text = forms.CharField(
        label=_("Text"), max_length=MAX_CHARACTERS, widget=forms.Textarea(attrs={"rows": 8})
    )


class ManyTextsForm(forms.Form):
    file = UploadField(
        label=_("Table"), help_text=_("CSV, Excel or SPSS, with one text in each row.")
    )
    column = forms.CharField(label=_("Column of texts"), initial="text")
    id_column = id_column_field()
