from django.contrib.auth import views as auth
from django.urls import path
from django.views.i18n import set_language

from surveys.views import accounts, team, tokens

urlpatterns = [
    path("login/", accounts.SignIn.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("forgot/", accounts.forgot_password, name="password_reset"),
    path(
        "set-password/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(post_reset_login=True, success_url="/"),
        name="password_reset_confirm",
    ),
    path("invitation/<slug:token>/", team.invitation, name="invitation"),
    path("me/", accounts.account, name="account"),
    path("me/tokens/", tokens.tokens, name="tokens"),
    path("me/tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("language/", set_language, name="set_language"),
]
