from typing import Annotated, Any, Literal

from ninja import Field, Router, Schema, Status

from surveys.core.questionnaire import Questionnaire, pool
from surveys.core.starting_points import STARTING_POINTS, starting_point
from surveys.models import MemberRole, Study
from surveys.studies import responses
from surveys.studies.erasing import erase_person
from surveys.studies.queries import as_scored, asked_versions
from surveys.studies.services import create_study
from surveys.web.access import study_for, visible_studies
from surveys.web.api import PLAIN_TEXT, SLUG_PATTERN, ApiRequest, Slug, replies

router = Router(tags=["studies"])
TemplateName: Any = Literal[STARTING_POINTS]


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


class Person(Schema):
    id: Annotated[str, Field(pattern=PLAIN_TEXT, description="A panel's or a file's ID.")] = ""
    response: Annotated[int | None, Field(ge=1, description="`response_id` in exports.")] = None


class Erased(Schema):
    response: int


@router.get("/studies", response=replies(list[StudyOut]))
def list_studies(request: ApiRequest) -> Any:
    return visible_studies(request.auth).order_by("slug")


@router.post("/studies", response=replies(StudyOut, 201))
def add_study(request: ApiRequest, new: NewStudy) -> Any:
    """You become its owner."""
    study = create_study(
        slug=new.slug,
        questionnaire=starting_point(new.template),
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
        "questionnaire": as_scored(study, pool(asked_versions(study))),
    }


@router.post("/studies/{slug}/erasures", response=replies(Erased))
def erase(request: ApiRequest, slug: Slug, person: Person) -> Any:
    """Erase one person, named by `id` or by `response`, as their withdrawal would."""
    study, _role = study_for(request.auth, slug, MemberRole.OWNER)
    user = request.auth
    number = erase_person(study=study, external_id=person.id, number=person.response, user=user)
    return {"response": number}
