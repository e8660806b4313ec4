from typing import Any
from urllib.parse import parse_qs, urlsplit

from django import forms
from django.core.validators import RegexValidator, URLValidator
from django.utils.translation import gettext_lazy as _

from surveys.core.panels import PLATFORMS, Outcome, Panel
from surveys.models import Study

SONA_PARAMETERS = {"experiment_id", "credit_token"}
FIELDS_OF_PANEL: dict[str, set[str]] = {
    "prolific": set(Outcome),
    "connect": {"return_url"},
    "sona": {"return_url"},
}


class CompletionCodeField(forms.CharField):
    """Takes the code, or the whole address that Prolific shows beside it."""

    default_validators = [
        RegexValidator(r"^[A-Za-z0-9_-]{1,64}\Z", _("A code has only letters and digits."))
    ]

    def __init__(self, **wording: Any) -> None:
        super().__init__(required=False, **wording)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").rpartition("cc=")[2]


class RecruitingForm(forms.Form):
    kind = forms.ChoiceField(
        label=_("Where do participants come from?"),
        choices=[
            ("", _("A link or QR code that you share")),
            *((kind, platform.name) for kind, platform in PLATFORMS.items()),
        ],
        widget=forms.RadioSelect,
        required=False,
    )
    complete = CompletionCodeField(label=_("Completion code"))
    failed_attention = CompletionCodeField(
        label=_("Code for two failed attention checks"),
        help_text=_("Optional. Without it, these people get the completion code."),
    )
    screened_out = CompletionCodeField(
        label=_("Code for people screened out"), help_text=_("Optional.")
    )
    no_consent = CompletionCodeField(
        label=_("Code for no consent or withdrawal"), help_text=_("Optional.")
    )
    return_url = forms.CharField(
        label=_("Completion address"),
        help_text=_("Connect calls it the redirect URL, and SONA the client-side completion URL."),
        validators=[URLValidator(["https"], message=_("Paste the whole address, from https://."))],
        required=False,
    )
    shared_computers = forms.BooleanField(
        label=_("People share computers, as in a lab"),
        help_text=_("The entry link then shuts the last person’s pages in that browser."),
        required=False,
    )

    def __init__(self, study: Study, data: Any = None) -> None:
        panel = Panel.model_validate(study.panel)
        initial = panel.model_dump(mode="json")
        initial |= initial.pop("codes")
        super().__init__(data, initial=initial | {"shared_computers": study.shared_computers})

    def clean(self) -> None:
        kind, url = self.cleaned_data.get("kind", ""), self.cleaned_data.get("return_url")
        # The other panels' fields are hidden, so their errors must not block the form.
        for name in {*Outcome, "return_url"} - FIELDS_OF_PANEL.get(kind, set()):
            self.errors.pop(name, None)
            self.cleaned_data[name] = ""
        if kind == "prolific" and self.cleaned_data.get("complete") == "":
            self.add_error("complete", _("Without it, nobody could be paid."))
        elif kind in ("connect", "sona") and url == "":
            self.add_error("return_url", _("Without it, nobody could be paid or credited."))
        elif kind == "sona" and url and SONA_PARAMETERS - parse_qs(urlsplit(url).query).keys():
            self.add_error("return_url", _("SONA’s address has experiment_id and credit_token."))

    @property
    def panel(self) -> Panel:
        cleaned = self.cleaned_data
        codes = {outcome: cleaned[outcome] for outcome in Outcome if cleaned[outcome]}
        return Panel(kind=cleaned["kind"], codes=codes, return_url=cleaned["return_url"])
