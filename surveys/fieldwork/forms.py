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
    "connect": {"return_url", "screen_out_url"},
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


class PanelAddressField(forms.CharField):
    default_validators = [
        URLValidator(["https"], message=_("Paste the whole address, from https://."))
    ]

    def __init__(self, **wording: Any) -> None:
        super().__init__(required=False, **wording)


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
    return_url = PanelAddressField(
        label=_("Completion address"),
        help_text=_("Connect calls it the redirect URL, and SONA the client-side completion URL."),
    )
    screen_out_url = PanelAddressField(
        label=_("Address for people screened out"),
        help_text=_("Optional. The redirect URL of a partial complete in Connect."),
    )
    shared_computers = forms.BooleanField(
        label=_("People share computers, as in a lab"),
        help_text=_("When someone new agrees, earlier people’s pages close in that browser."),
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
        for name in {*Outcome, "return_url", "screen_out_url"} - FIELDS_OF_PANEL.get(kind, set()):
            self.errors.pop(name, None)
            self.cleaned_data[name] = ""
        paying = self.cleaned_data.get(Outcome.COMPLETE) or self.cleaned_data.get("return_url")
        for name in (Outcome.SCREENED_OUT, Outcome.NO_CONSENT, "screen_out_url"):
            if paying and self.cleaned_data.get(name) == paying:
                self.add_error(name, _("Finishers are paid with this one. Use another, or none."))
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
        addresses = {name: cleaned[name] for name in ("return_url", "screen_out_url")}
        return Panel(kind=cleaned["kind"], codes=codes, **addresses)
