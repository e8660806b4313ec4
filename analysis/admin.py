"""CSV downloads in the admin."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http.response import HttpResponseBase
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from surveys.admin import ResponseAdmin, StudyAdmin
from surveys.models import Response, Study
from surveys.web.access import ResearcherRequest

Action = Callable[[admin.ModelAdmin, ResearcherRequest, QuerySet[Any]], HttpResponseBase | None]


def csv_action(table: str) -> Action:
    @admin.action(description=format_lazy(_("Download {table} as CSV"), table=table))
    def download(
        page: admin.ModelAdmin, request: ResearcherRequest, chosen: QuerySet[Any]
    ) -> HttpResponseBase | None:
        # Every process loads the admin, and most never need the numerical libraries.
        from analysis.exports.services import attachment, export_table
        from analysis.exports.table import Choices

        by_person = chosen.model is Response
        studies = Study.objects.filter(pk__in=chosen.values("study")) if by_person else chosen
        if len(studies) != 1:
            page.message_user(request, _("Choose from one study at a time."), messages.WARNING)
            return None
        only = list(chosen.values_list("id", flat=True)) if by_person else None
        return attachment(
            export_table(
                study=studies[0], name=table, choices=Choices(), user=request.user, only_ids=only
            )
        )

    download.__name__ = f"export_{table}"
    return download


StudyAdmin.actions += map(csv_action, ("responses", "scores", "results"))
ResponseAdmin.actions += map(csv_action, ("responses", "scores"))
