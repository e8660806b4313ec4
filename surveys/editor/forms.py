"""What the editor's forms share, and those that edit the questionnaire as a whole."""

from collections.abc import Iterable
from typing import Any, cast

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from surveys.core.expressions import MAX_CHARACTERS
from surveys.core.frozen import Frozen
from surveys.core.questionnaire import Questionnaire
from surveys.core.study_file.reading import MAX_BYTES, decode
from surveys.editor.conditions import Conditions
from surveys.web.forms import LongText, errors_on

MAX_TEXT = 50_000
MAX_PASTED = 500_000


def switch(label: Any, help_text: Any = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def whole_number(label: Any, low: int, high: int, help_text: Any = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, required=False, min_value=low, max_value=high, help_text=help_text
    )


class ConditionText(LongText):
    def __init__(self, *, label: Any) -> None:
        super().__init__(rows=2, label=label, required=False, max_length=MAX_CHARACTERS)


class SeenForm(forms.Form):
    """Carries a hash of the content that its author saw, to detect conflicting edits."""

    seen = forms.CharField(widget=forms.HiddenInput)

    def resend(self, **values: str) -> None:
        """Change what the form holds when it is shown again."""
        data = cast(QueryDict, self.data).copy()
        for name, value in values.items():
            data[name] = value
        self.data = data


class PartForm(SeenForm):
    """Edits one part of a questionnaire, and says what was changed in it."""

    conditions: Conditions

    def trees(self) -> dict[str, str]:
        """Each of its conditions, for the builder."""
        typed = (field for field in self if isinstance(field.field, ConditionText))
        return {field.name: self.conditions.tree(field.value() or "") for field in typed}

    def is_as_shown(self, name: str) -> bool:
        """Browsers change line ends, and fields strip spaces. Neither is an edit."""
        field = self.fields[name]
        pair: list[Any] = [field.to_python(self.initial.get(name)), self.cleaned_data[name]]
        if isinstance(field, forms.CharField):
            line_end = "\n" if isinstance(field, LongText) else ""
            pair = [line_end.join(text.splitlines()) for text in pair]
        return bool(pair[0] == pair[1])

    def changes(
        self, model: type[Frozen], names: Iterable[str], *, everything: bool
    ) -> dict[str, Any]:
        """The edited fields among `names`, or all. An empty one gives the model's default."""
        edited = (name for name in names if everything or not self.is_as_shown(name))
        return {
            name: model.model_fields[name].default if value in (None, "") else value
            for name in edited
            for value in [self.cleaned_data[name]]
        }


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
        help_text=_("Shown first. An empty line starts a paragraph."),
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
    markdown = switch(
        _("Turn on formatting and piping"),
        _("What is written now keeps its look. The questionnaire also gets sections."),
    )

    def __init__(self, questionnaire: Questionnaire, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if questionnaire.markdown:
            del self.fields["markdown"]
        if questionnaire.sections:
            del self.fields["item_instructions"]
            if not questionnaire.shuffle_items:
                del self.fields["shuffle_items"]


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
