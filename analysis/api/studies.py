from typing import Annotated, Any, Literal

from django.http import StreamingHttpResponse
from ninja import Field, Query, Router, Schema, Status

from analysis.exports.formats import FORMATS
from analysis.exports.table import Choices
from analysis.services.exporting import TABLES, export_table
from surveys.core.instruments import TEMPLATES, load_template
from surveys.core.questionnaire import Questionnaire
from surveys.models import MemberRole, Study
from surveys.studies import responses
from surveys.studies.queries import pooled_questionnaire
from surveys.studies.services import create_study
from surveys.web.access import study_for, visible_studies
from surveys.web.api import SLUG_PATTERN, ApiRequest, Slug, replies

router = Router(tags=["studies"])
# Built from the catalogues, so that the schema lists their names.
TableName: Any = Literal[tuple(TABLES)]
FormatName: Any = Literal[tuple(FORMATS)]
TemplateName: Any = Literal[tuple(TEMPLATES)]


class StudyOut(Schema):
    slug: str
    name: str
    state: Study.State
    has_simulated: bool


class StudyDetail(StudyOut):
    started: int
    finished: int
    analysed: int
    questionnaire: Questionnaire


class NewStudy(Schema):
    slug: Annotated[str, Field(pattern=SLUG_PATTERN)]
    template: TemplateName = "persense"
    open: bool = False


class TableOptions(Schema):
    format: FormatName = "json"
    long: bool = False
    labels: bool = False
    fused: bool = False
    included_only: bool = False
    identified: bool = False


@router.get("/studies", response=replies(list[StudyOut]))
def list_studies(request: ApiRequest) -> Any:
    return visible_studies(request.auth).order_by("slug")


@router.post("/studies", response=replies(StudyOut, 201))
def add_study(request: ApiRequest, new: NewStudy) -> Any:
    """You become its owner."""
    study = create_study(
        slug=new.slug,
        questionnaire=load_template(new.template),
        owner=request.auth,
        state=Study.State.OPEN if new.open else Study.State.DRAFT,
    )
    return Status(201, study)


@router.get("/studies/{slug}", response=replies(StudyDetail))
def get_study(request: ApiRequest, slug: Slug) -> Any:
    study, _role = study_for(request.auth, slug, MemberRole.VIEWER)
    return StudyOut.from_orm(study).dict() | {
        "started": responses.counted(study).count(),
        "finished": responses.finished(study).count(),
        "analysed": responses.included(study).count(),
        "questionnaire": pooled_questionnaire(study),
    }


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
