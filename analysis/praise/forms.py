from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from analysis.core.praise.reading import LONGEST_ACT
from analysis.core.praise.settings import LONGEST_NAME, PraiseSettings
from analysis.models.praise import Corpus, PraiseJudge, PraiseLexicon
from analysis.praise.queries import searchable_corpora, visible
from surveys.core.limits import MEGABYTE
from surveys.models import MemberRole, Study
from surveys.web.access import visible_studies
from surveys.web.uploads import TABLE_TYPES, UploadField, id_column_field

# Lists, labels and lexicons are read while the request waits.
SMALL_FILE = 10 * MEGABYTE
METHODS = {
    "learned": _("Learned judge alone"),
    "both": _("Learned judge and corpus"),
    "corpus": _("Corpus alone"),
}
LEXICONS = {
    "combined": _("Combined"),
    "social": _("Social consequences"),
    "emotion": _("Emotions"),
    "polarity": _("Polarity"),
}
SIDES = {"right": _("After the act"), "left": _("Before the act"), "whole": _("Whole sentence")}


def _corpus_field(**options: Any) -> "forms.ModelChoiceField[Corpus]":
    return forms.ModelChoiceField(
        Corpus.objects.none(), label=_("Corpus"), required=False, empty_label=_("None"), **options
    )


def _limit_choices(field: forms.Field, things: Any) -> None:
    assert isinstance(field, forms.ModelChoiceField)
    field.queryset = things


class ChoicesForm(forms.Form):
    """What to judge with. Every field may be left out."""

    corpus = _corpus_field()
    method = forms.ChoiceField(label=_("Who decides"), choices=METHODS, required=False)
    judge = forms.ModelChoiceField(
        PraiseJudge.objects.none(), label=_("Judge"), required=False, empty_label=_("Built in")
    )
    lexicon = forms.ChoiceField(label=_("Lexicon of good and bad words"), required=False)
    side = forms.ChoiceField(label=_("Where those words count"), choices=SIDES, required=False)
    threshold = forms.FloatField(
        label=_("Share needed for a majority"),
        min_value=0.5,
        max_value=0.99,
        required=False,
        widget=forms.NumberInput({"placeholder": PraiseSettings.threshold}),
    )

    def __init__(self, *arguments: Any, user: User, **options: Any) -> None:
        super().__init__(*arguments, **options)
        searchable = searchable_corpora(user)
        _limit_choices(self.fields["corpus"], searchable)
        self.fields["corpus"].initial = searchable.first
        _limit_choices(self.fields["judge"], visible(PraiseJudge, user).defer("weights"))
        self.own = {str(one.pk): one for one in visible(PraiseLexicon, user).defer("entries")}
        lexicon = self.fields["lexicon"]
        assert isinstance(lexicon, forms.ChoiceField)
        lexicon.choices = [*LEXICONS.items(), *((key, one.name) for key, one in self.own.items())]

    def clean(self) -> None:
        if self.cleaned_data.get("method") == "corpus" and not self.cleaned_data.get("corpus"):
            self.add_error("corpus", _("The corpus method needs a corpus."))

    def choices(self) -> dict[str, Any]:
        """`corpus`, `judge`, `lexicon` and `settings`."""
        data = self.cleaned_data
        own = self.own.get(data["lexicon"])
        names = ("method", "side", "threshold", *(() if own else ("lexicon",)))
        settings = PraiseSettings(**{name: data[name] for name in names if data[name]})
        return {
            "corpus": data["corpus"],
            "judge": data["judge"],
            "lexicon": own,
            "settings": settings,
        }


class ActForm(forms.Form):
    act = forms.CharField(
        label=_("Act"),
        max_length=LONGEST_ACT,
        help_text=_("In English or Japanese, such as “kept a promise” or “約束を守らない”."),
    )


class ListForm(forms.Form):
    file = UploadField(
        label=_("Acts"),
        limit=SMALL_FILE,
        help_text=_("A table, or a .txt file with one act on each line."),
    )
    column = forms.CharField(
        label=_("Column of acts"),
        required=False,
        help_text=_("Needed only for a table in which it is not called “act”."),
    )
    id_column = id_column_field()


class CorpusForm(forms.Form):
    name = forms.CharField(
        label=_("Name"),
        max_length=LONGEST_NAME,
        help_text=_("To add to a corpus that you already have, type its name."),
    )
    file = UploadField(
        label=_("File of texts"),
        help_text=_("A table or a .txt file, which may be gzipped."),
        accept=f"{TABLE_TYPES},.gz",
    )
    column = forms.CharField(
        label=_("Column of texts (optional)"),
        required=False,
        help_text=_("Left empty, a table’s column with the most text is read."),
    )


class LexiconForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=LONGEST_NAME)
    file = UploadField(
        label=_("Table of words"),
        limit=SMALL_FILE,
        help_text=_("Columns “word” and “polarity” (positive and negative, or signed numbers)."),
    )


class RefitForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=LONGEST_NAME)
    file = UploadField(label=_("Table of labelled acts"), limit=SMALL_FILE)
    act = forms.CharField(label=_("Column of acts"), initial="act")
    label = forms.CharField(
        label=_("Column of labels"),
        initial="label",
        help_text=_("The words good, neutral and bad, or ratings that are negative for bad acts."),
    )
    good = forms.CharField(
        label=_("Labels that mean good (optional)"),
        required=False,
        help_text=_(
            "Only if yours are coded otherwise, such as 0 and 1. Separate several with commas."
        ),
    )
    corpus = _corpus_field(
        help_text=_(
            "Optional. With one, the judge also learns which topics go with good and bad acts."
        )
    )

    def __init__(self, *arguments: Any, user: User, **options: Any) -> None:
        super().__init__(*arguments, **options)
        _limit_choices(self.fields["corpus"], searchable_corpora(user))

    def clean_good(self) -> list[str]:
        return [value for value in self.cleaned_data["good"].split(",") if value.strip()]


class AskForm(forms.Form):
    study = forms.ModelChoiceField(
        Study.objects.none(),
        label=_("Study"),
        required=False,
        empty_label=_("A new study, with a personality inventory"),
    )

    def __init__(self, *arguments: Any, user: User, **options: Any) -> None:
        super().__init__(*arguments, **options)
        _limit_choices(
            self.fields["study"], visible_studies(user, MemberRole.OWNER).order_by("name")
        )
        self.fields["study"].label_from_instance = "{0.name} ({0.slug})".format  # type: ignore[attr-defined]
