"""A window on what is stored. It changes no study: that goes through the services.

`analysis` adds actions by appending to `StudyAdmin.actions` and `ResponseAdmin.actions`.
"""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as stock_admin  # noqa: F401 (registers what we replace)
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.translation import gettext_lazy as _

from surveys.accounts.services import set_password_url
from surveys.core.codes import number_at, written
from surveys.core.plain import plainly
from surveys.core.question import Role
from surveys.core.study_file import write_questionnaire
from surveys.models import AuditEvent, Membership, Response, Study, Version
from surveys.studies.queries import current_scoring


class ReadOnly:
    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


class ReadOnlyAdmin(ReadOnly, admin.ModelAdmin):
    # Each of these is another count over the whole table.
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER

    def lookup_allowed(self, lookup: str, value: Any, request: Any = None) -> bool:
        """Only the filters on the page. Any other could spell out a private link or a password."""
        field = lookup.removesuffix("__exact").removesuffix("__id")
        return field in self.list_filter and "\0" not in value


class TeamInline(ReadOnly, admin.TabularInline):
    model = Membership


@admin.register(Study)
class StudyAdmin(ReadOnlyAdmin):
    actions: list[Any] = []
    list_display = ("name", "slug", "state", "simulated", "created_at", "pages")
    list_filter = ("state",)
    search_fields = ("name", "slug")
    fields = (*list_display, "opens_at", "closes_at", "target_completes", "shows_results")
    inlines = (TeamInline,)

    @admin.display(description=_("Simulated people"), ordering="has_simulated")
    def simulated(self, study: Study) -> str:
        """In words, because the admin's red cross reads as a fault."""
        return str(_("Yes") if study.has_simulated else _("No"))

    @admin.display(description=_("Go to"))
    def pages(self, study: Study) -> str:
        responses = f"{reverse('admin:surveys_response_changelist')}?study__id__exact={study.pk}"
        links = [
            (responses, _("Responses")),
            (reverse("exports", args=[study.slug]), _("Export")),
            (reverse("settings", args=[study.slug]), _("Settings")),
        ]
        return format_html_join(" · ", '<a href="{}">{}</a>', links)


@admin.register(Version)
class VersionAdmin(ReadOnlyAdmin):
    list_display = ("__str__", "study", "published_at")
    list_filter = ("study",)
    fields = ("study", "number", "published_at", "as_toml")

    @admin.display(description=_("Questionnaire"))
    def as_toml(self, version: Version) -> str:
        return format_html(
            "<pre>{}</pre>",
            write_questionnaire(version.questionnaire.with_scoring(current_scoring(version.study))),
        )


@admin.register(Response)
class ResponseAdmin(ReadOnlyAdmin):
    """Never shows the token: it is the participant's private link."""

    actions: list[Any] = []
    list_display = ("id", "study", "status", "source", "included", "started_at", "finished_at")
    list_filter = ("study", "status", "source", "included")
    list_per_page = 50
    # Other columns would sort the whole table.
    sortable_by = ("id",)
    ordering = ("-id",)
    # A join would tempt the database to go through every response of each study.
    list_select_related = ()
    fields = (*list_display, "version", "passed_checks", "slips", "review", "decoded_answers")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Response]:
        return super().get_queryset(request).prefetch_related("study")

    @admin.display(description=_("Failed checks"))
    def slips(self, response: Response) -> str:
        return "\n".join(one["reason"] for one in response.checks if not one["passed"]) or "–"

    @admin.display(description=_("Answers"))
    def decoded_answers(self, response: Response) -> str:
        version, answers = response.version.questionnaire, bytes(response.answers)
        texts = dict(response.texts.filter(number=0).values_list("question_key", "text"))
        rows = []
        for at, (question, code) in enumerate(
            zip(plainly(version).questions, answers, strict=False)
        ):
            number = number_at(answers, version.number_offsets, at) if question.is_number else None
            answer = question.labels.get(code) or texts.get(question.key, "–")
            if question.role is not Role.DISPLAY:
                rows.append(
                    (question.key, question.text, answer if number is None else written(number))
                )
        row = '<tr><th scope="row">{}</th><td>{}</td><td>{}</td></tr>'
        return format_html("<table>{}</table>", format_html_join("", row, rows))


@admin.register(AuditEvent)
class AuditEventAdmin(ReadOnlyAdmin):
    list_display = ("at", "study", "user", "action", "detail")
    list_filter = ("study", "action")
    list_select_related = ("study", "user")


admin.site.unregister([Group, User])


@admin.register(User)
class AccountAdmin(ReadOnlyAdmin):
    """Accounts come from invitations and `create_user`. Here they can be switched off or reset."""

    list_display = ("username", "is_active", "is_superuser", "last_login")
    search_fields = ("username",)
    fields = list_display
    readonly_fields = ("username", "is_superuser", "last_login")
    actions = ("make_password_links",)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.is_superuser and obj != request.user

    @admin.action(description=_("Make a link to reset the password"), permissions=["change"])
    def make_password_links(self, request: HttpRequest, users: QuerySet[User]) -> None:
        for user in users:
            self.log_change(request, user, "Made a password link.")
            self.message_user(request, f"{user.username}: {set_password_url(user)}")
