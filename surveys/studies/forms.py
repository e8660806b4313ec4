from typing import Any

from django import forms
from django.utils import timezone
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from surveys.core.starting_points import starting_point
from surveys.models import Study
from surveys.studies.files import read_study_file
from surveys.studies.services import SETTINGS
from surveys.web.forms import errors_on

MOST_SIMULATED_AT_ONCE = 5000


class NewStudyForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200)
    slug = forms.CharField(
        label=_("Short name for the link (optional)"),
        max_length=50,
        required=False,
        help_text=_("Participants enter at /s/short-name/. Left empty, it is made from the name."),
    )
    template = forms.ChoiceField(
        label=_("Start from"),
        widget=forms.RadioSelect,
        initial="persense",
        choices=[
            ("blank", _("A blank questionnaire")),
            ("big-five", _("The Big Five alone: 50 markers, scored and with norms")),
            ("persense", _("The PerSense survey: 50 IPIP-NEO items and 67 everyday questions")),
            ("persense-markers", _("The PerSense survey, with the 50 markers and their norms")),
        ],
    )
    file = forms.FileField(
        label=_("Or start from a questionnaire file"),
        required=False,
        widget=forms.FileInput({"accept": ".toml,.qsf"}),
        help_text=_(
            "A survey exported from Qualtrics (.qsf), or a TOML file from another study. "
            "If you give one, the choice above is ignored."
        ),
    )

    def clean(self) -> None:
        data = self.cleaned_data
        data["slug"] = data.get("slug") or slugify(data.get("name", ""))[:50].strip("-_")
        if data.get("name") and not data["slug"] and "slug" not in self.errors:
            self.add_error("slug", _("Give a short name in Latin letters and digits."))
        if upload := data.get("file"):
            with errors_on(self, "file"):
                data["questionnaire"], data["notes"] = read_study_file(upload)
        elif data.get("template"):
            data["questionnaire"] = starting_point(data["template"])

    def ask_for_file_again(self) -> None:
        """A refused form comes back without its file, and would then start from a template."""
        if self.files and "file" not in self.errors:
            self.add_error("file", _("Choose the file again."))
            self.fields["file"].required = True


def _moment(label: Any, help_text: Any) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, help_text=help_text, required=False, widget=widget)


class SettingsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=200, help_text=_("Only your team sees it."))
    opens_at = _moment(_("Open on"), _("Nobody enters before this time; then it opens by itself."))
    closes_at = _moment(_("Close on"), _("It closes by itself at this time."))
    target_completes = forms.IntegerField(
        label=_("Close at this many valid completes"),
        help_text=_("Real people who finished and are analysed. People part-way hold places."),
        required=False,
        min_value=1,
        max_value=10**8,
    )
    shows_results = forms.BooleanField(
        label=_("Show participants their own results at the end"), required=False
    )
    retention_days = forms.IntegerField(
        label=_("Delete IDs and free text after this many days"),
        help_text=_(
            "Leave this empty to keep them. The days count from when each was stored, so pay "
            "people before then. Other answers and reviewers’ notes stay. A change takes effect "
            "after a day."
        ),
        required=False,
        min_value=1,
        max_value=36_500,
    )

    def __init__(self, study: Study, data: Any = None) -> None:
        super().__init__(data, initial={name: getattr(study, name) for name in SETTINGS})
        # Only fields changed on this page are saved, so a stale page undoes nobody's change.
        for field in self.fields.values():
            field.show_hidden_initial = True
        zone = timezone.get_current_timezone_name()
        for name in ("opens_at", "closes_at"):
            self.fields[name].label = f"{self.fields[name].label} ({zone})"

    def changes(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class PersonForm(forms.Form):
    external_id = forms.CharField(
        label=_("Their ID"),
        help_text=_("As the panel or the imported file gave it."),
        required=False,
    )
    number = forms.IntegerField(
        label=_("Or the number of their response"),
        help_text=_("As in the review queue, and under response_id in exports."),
        required=False,
        min_value=1,
    )


class SimulateForm(forms.Form):
    people = forms.IntegerField(
        label=_("People to add"), initial=300, min_value=1, max_value=MOST_SIMULATED_AT_ONCE
    )
