from dataclasses import fields

from django import forms
from django.utils.translation import gettext_lazy as _

from analysis.exports.registry import FORMATS, REPORT_PARTS, TABLES
from analysis.exports.table import Choices
from surveys.web.uploads import UploadField


class ExportForm(forms.Form):
    table = forms.ChoiceField(choices=[(name, name) for name in TABLES])
    format = forms.ChoiceField(
        label=_("Format"), choices=[(name, one.label) for name, one in FORMATS.items()]
    )
    labels = forms.BooleanField(label=_("Labels in place of codes"), required=False)
    fused = forms.BooleanField(label=_("Apply the current fusions"), required=False)
    long = forms.BooleanField(label=_("Long: one row per answer"), required=False)
    included_only = forms.BooleanField(label=_("Only people who are analysed"), required=False)
    texts = forms.BooleanField(label=_("Add free text and link parameters"), required=False)
    identified = forms.BooleanField(label=_("Add panel or imported IDs"), required=False)

    def choices(self) -> Choices:
        return Choices(**{field.name: self.cleaned_data[field.name] for field in fields(Choices)})


class ReportForm(forms.Form):
    """With none of these, the report is HTML."""

    format = forms.ChoiceField(choices={"docx": "Word"}, required=False)
    part = forms.ChoiceField(choices=REPORT_PARTS, required=False)
    rotation = forms.ChoiceField(choices={"oblimin": "", "varimax": ""}, required=False)


class BundleForm(forms.Form):
    file = UploadField(
        label=_("Bundle"), help_text=_("The zip file from a study's Export tab."), accept=".zip"
    )
    slug = forms.SlugField(
        label=_("Short name (optional)"),
        help_text=_("For the study's links. Left empty, it comes from the bundle."),
        max_length=50,
        required=False,
    )
