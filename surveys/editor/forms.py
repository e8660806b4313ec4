"""Forms that edit the questionnaire as a whole."""

from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from surveys.core.study_file.reading import MAX_BYTES, decode
from surveys.web.forms import LongText, errors_on

MAX_TEXT = 50_000


class SeenForm(forms.Form):
    """Carries a hash of the content that its author saw, to detect conflicting edits."""

    seen = forms.CharField(widget=forms.HiddenInput)

    def resend(self, **values: str) -> None:
        """Change what the form holds when it is shown again."""
        data = cast(QueryDict, self.data).copy()
        for name, value in values.items():
            data[name] = value
        self.data = data


class WordingForm(SeenForm):
    title = forms.CharField(label=_("Title that participants see"), max_length=200)
    language = forms.RegexField(
        r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$",
        label=_("Language of the questions"),
        max_length=35,
        help_text=_("A tag such as en, de, pt-BR or ar. Screen readers and text direction use it."),
        error_messages={"invalid": _("Use a language tag such as en, de or pt-BR.")},
    )
    consent = LongText(
        rows=11,
        label=_("Consent"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_("Shown first. Plain text; an empty line starts a paragraph."),
    )
    item_instructions = LongText(
        rows=2, label=_("Instructions above the statements"), required=False, max_length=MAX_TEXT
    )
    debrief = LongText(
        rows=5,
        label=_("Debrief"),
        required=False,
        max_length=MAX_TEXT,
        help_text=_("Shown after the last question."),
    )
    page_size = forms.IntegerField(label=_("Most questions on a page"), min_value=1, max_value=100)
    shuffle_items = forms.BooleanField(
        label=_("Show personality items in a different order to each person"), required=False
    )
    shuffle_options = forms.BooleanField(
        label=_("Shuffle the options of questions that are not scales"), required=False
    )


class FileForm(SeenForm):
    text = LongText(rows=26, label=_("Questionnaire as TOML"), required=False, max_length=MAX_BYTES)
    file = forms.FileField(
        label=_("Or upload a file in its place"),
        required=False,
        widget=forms.FileInput({"accept": ".toml"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["text"].widget.attrs |= {"class": "source", "spellcheck": "false", "dir": "ltr"}

    def clean(self) -> None:
        if upload := self.cleaned_data.get("file"):
            with errors_on(self, "file"):
                self.cleaned_data["text"] = decode(upload.read(MAX_BYTES + 1))
                # Shown again if it is refused, so that it can be corrected on the page.
                self.resend(text=self.cleaned_data["text"])
