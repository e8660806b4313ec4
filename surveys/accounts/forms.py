from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from surveys.accounts.services import MAX_EMAIL_LENGTH
from surveys.models import MemberRole
from surveys.web.throttle import Throttle, client_address

QUARTER_HOUR = 15 * 60
# Guessing is held back per account, so a classroom behind one address can all sign in, and
# someone guessing from elsewhere runs out of tries long before they could lock the owner out.
tries_from_address = Throttle(limit=600, seconds=QUARTER_HOUR)
tries_at_account_from_address = Throttle(limit=10, seconds=QUARTER_HOUR)
tries_at_account = Throttle(limit=200, seconds=QUARTER_HOUR)


class SignInForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {
        "invalid_login": _("That e-mail address and password do not match an account."),
        "throttled": _("Too many tries. Wait a quarter of an hour, or reset your password."),
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = _("E-mail address")
        self.fields["username"].widget.attrs["inputmode"] = "email"

    def clean_username(self) -> str:
        return self.cleaned_data["username"].lower()

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        address, account = client_address(self.request), self.cleaned_data.get("username", "")
        pair = f"{address} {account}"
        if not (
            tries_at_account_from_address.admit(pair)
            and tries_from_address.admit(address)
            and tries_at_account.admit(account)
        ):
            raise forms.ValidationError(self.error_messages["throttled"], code="throttled")
        cleaned = super().clean()
        if self.get_user():
            tries_at_account_from_address.forget(pair)
            tries_at_account.forget(account)
        return cleaned


class ResetForm(forms.Form):
    email = forms.EmailField(label=_("E-mail address"), max_length=MAX_EMAIL_LENGTH)


class PasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, user: User, data: Any = None) -> None:
        super().__init__(data)
        self.user = user

    def clean_password(self) -> None:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError(_("That is not your password."))


class MemberForm(forms.Form):
    email = forms.CharField(label=_("E-mail address"), max_length=150, widget=forms.EmailInput)
    role = forms.TypedChoiceField(
        label=_("Role"),
        choices=MemberRole.choices,
        coerce=lambda role: MemberRole(int(role)),
        initial=MemberRole.ANALYST,
    )


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)
