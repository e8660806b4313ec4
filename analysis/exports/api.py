"""The API routes that export a table, and the report."""

from typing import Any, Literal

from django.http import StreamingHttpResponse
from ninja import Query, Router, Schema

from analysis.core.inference import word
from analysis.exports.manuscript import export_manuscript
from analysis.exports.registry import FORMATS, REPORT_PARTS, TABLES
from analysis.exports.services import export_table
from analysis.exports.table import Choices
from surveys.models import MemberRole
from surveys.web.access import study_for
from surveys.web.api import ApiRequest, Slug, replies
from surveys.web.floor import floor_of, showing_results

router = Router(tags=["studies"])


# These types are built from the registry, so that the schema lists their names.
TableName: Any = Literal[tuple(TABLES)]

FormatName: Any = Literal[tuple(FORMATS)]

PartName: Any = Literal[("", *REPORT_PARTS)]


class TableOptions(Schema):
    format: FormatName = "json"
    long: bool = False
    labels: bool = False
    fused: bool = False
    included_only: bool = False
    identified: bool = False
    texts: bool = False


@router.get(
    "/studies/{slug}/tables/{table}",
    response=replies(list[dict[str, Any]]),
    openapi_extra={
        "responses": {200: {"content": {one.content_type: {} for one in FORMATS.values()}}}
    },
)
def get_table(
    request: ApiRequest, slug: Slug, table: TableName, options: Query[TableOptions]
) -> StreamingHttpResponse:
    """Rows about individuals need the analyst role, and `identified` the owner's."""
    study, role = study_for(request.auth, slug, MemberRole.VIEWER)
    download = export_table(
        study=study,
        name=table,
        file_format=options.format,
        choices=Choices(**options.dict(exclude={"format"})),
        user=request.auth,
        role=role,
        for_a_program=True,
    )
    return StreamingHttpResponse(download.content, content_type=download.content_type)


@router.get(
    "/studies/{slug}/report",
    response=replies(None),
    openapi_extra={"responses": {200: {"content": {word.CONTENT_TYPE: {}}}}},
)
def get_report(request: ApiRequest, slug: Slug, part: PartName = "") -> StreamingHttpResponse:
    """A Word file in APA style."""
    study, role = study_for(request.auth, slug, MemberRole.VIEWER)
    with showing_results(study, role):
        download = export_manuscript(
            study=study, part=part, user=request.auth, floor=floor_of(role)
        )
    return StreamingHttpResponse(download.content, content_type=download.content_type)
