"""Ways to tell the explorer whom to predict for."""

from collections.abc import Sequence
from statistics import NormalDist
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from analysis.prediction.served import ServedTrait
from surveys.core.charts import tone_of_trait
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.web.uploads import UploadField, id_column_field

AVERAGE = 50
# Percentiles this far from the average are put into words.
NOTABLE = 15


class AudienceForm(forms.Form):
    """A slider per trait, in percentiles of the study's own people."""

    def __init__(self, traits: Sequence[ServedTrait], chosen: dict[str, Any]) -> None:
        self.traits = {f"trait-{trait.key}": trait for trait in traits}
        super().__init__(dict.fromkeys(self.traits, AVERAGE) | chosen, auto_id=False)
        for place, (name, trait) in enumerate(self.traits.items()):
            tone = f"tone-{tone_of_trait(trait.key, place)}"
            widget = forms.NumberInput({"type": "range", "step": 5, "class": tone})
            self.fields[name] = forms.IntegerField(
                label=trait.name, min_value=5, max_value=95, widget=widget
            )

    def scores(self) -> dict[str, float]:
        return {
            trait.key: trait.mean + trait.sd * NormalDist().inv_cdf(self.cleaned_data[name] / 100)
            for name, trait in self.traits.items()
        }

    def description(self) -> str:
        notable = [
            (gettext("high in %s") if offset > 0 else gettext("low in %s")) % trait.name
            for name, trait in self.traits.items()
            if abs(offset := self.cleaned_data[name] - AVERAGE) >= NOTABLE
        ]
        if not notable:
            return gettext("People who are about average on every trait")
        return gettext("People who are %s") % ", ".join(notable)


class RespondentForm(forms.Form):
    response = forms.ModelChoiceField(
        Response.objects.none(),
        label=_("Response number"),
        widget=forms.NumberInput,
        error_messages={"invalid_choice": _("This study has no finished response of that number.")},
    )

    def __init__(self, study: Study, data: dict[str, Any]) -> None:
        super().__init__(data)
        self.fields["response"].queryset = responses.finished(study)  # type: ignore[attr-defined]


class ItemFileForm(forms.Form):
    file = UploadField(
        label=_("File"),
        help_text=_(
            "CSV, Excel, SPSS or Stata, with a row per person and a column for each item, "
            "or else for each trait. Head them by key or wording. The file is not stored."
        ),
        limit=20 * 1024 * 1024,
    )
    missing = forms.CharField(
        label=_("A value that means “no answer” (optional)"), required=False, max_length=100
    )
    id_column = id_column_field()
