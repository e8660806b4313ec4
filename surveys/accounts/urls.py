from django.contrib.auth import views as auth
from django.urls import path
from django.views.i18n import set_language

from surveys.accounts import team_views
from surveys.accounts import views as tokens
from surveys.accounts.views import SignIn, account, forgot_password

urlpatterns = [
    path("login/", SignIn.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("forgot/", forgot_password, name="password_reset"),
    path(
        "set-password/<uidb64>/<token>/",
        auth.PasswordResetConfirmView.as_view(
            template_name="accounts/password_reset_confirm.html",
            post_reset_login=True,
            success_url="/",
        ),
        name="password_reset_confirm",
    ),
    path("invitation/<slug:token>/", team_views.invitation, name="invitation"),
    path("me/", account, name="account"),
    path("me/tokens/", tokens.tokens, name="tokens"),
    path("me/tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("language/", set_language, name="set_language"),
]
