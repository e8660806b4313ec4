from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.i18n import set_language

from surveys.accounts import team_views, views

account_pages = [
    path("login/", views.SignIn.as_view(), name="login"),
    path("logout/", login_not_required(auth.LogoutView.as_view()), name="logout"),
    path("forgot/", views.forgot_password, name="password_reset"),
    path(
        "set-password/<uidb64>/<token>/",
        views.SetPassword.as_view(),
        name="password_reset_confirm",
    ),
    path("invitation/<slug:token>/", team_views.invitation, name="invitation"),
    path("me/", views.account, name="account"),
    path("me/delete/", views.delete, name="account_delete"),
    path("me/tokens/", views.tokens, name="tokens"),
    path("me/tokens/<int:pk>/revoke/", views.revoke, name="revoke_token"),
    path("language/", set_language, name="set_language"),
]

urlpatterns = [
    path("accounts/", include(account_pages)),
    path("studies/<slug:slug>/settings/team/", team_views.team, name="team"),
    path("studies/<slug:slug>/settings/team/member/", team_views.change_member, name="team_member"),
]
