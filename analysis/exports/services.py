"""Exporting a study's tables. Pages, the admin, commands and the API all come through here."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import StreamingHttpResponse
from django.utils.functional import Promise
from django.utils.http import content_disposition_header
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from analysis.exports.formats import FORMATS, write_plain_csv
from analysis.exports.table import Choices, Table
from analysis.quality.exclusions import apply_rules
from surveys.models import MemberRole, Study
from surveys.studies import audit


@dataclass(frozen=True)
class TableKind:
    # Imported on use: exporting answers should not wait for the statistics libraries.
    builder: str
    needs: MemberRole
    description: Promise
    # A bundle is made for publishing, so a table stays out of it unless it says otherwise.
    in_bundle: bool = False


ANALYST, VIEWER = MemberRole.ANALYST, MemberRole.VIEWER
TABLES = {
    "responses": TableKind(
        "analysis.exports.people.responses_table",
        ANALYST,
        _("Every answer of everyone who started"),
        in_bundle=True,
    ),
    "scores": TableKind(
        "analysis.exports.people.scores_table",
        ANALYST,
        _("Each person's trait scores"),
        in_bundle=True,
    ),
    "quality": TableKind(
        "analysis.exports.findings.quality_table",
        ANALYST,
        _("Checks, careless-response indices and exclusions"),
        in_bundle=True,
    ),
    "times": TableKind(
        "analysis.exports.people.times_table",
        ANALYST,
        _("Seconds spent on each page"),
        in_bundle=True,
    ),
    "order": TableKind(
        "analysis.exports.people.order_table", ANALYST, _("The order in which questions were shown")
    ),
    "option_order": TableKind(
        "analysis.exports.people.option_order_table",
        ANALYST,
        _("The order of each question's options"),
    ),
    "texts": TableKind(
        "analysis.exports.people.texts_table",
        ANALYST,
        _("Free text, which may identify its writer"),
    ),
    "reliability": TableKind(
        "analysis.exports.findings.reliability_table",
        VIEWER,
        _("Alpha and omega per scale"),
        in_bundle=True,
    ),
    "results": TableKind(
        "analysis.exports.findings.results_table",
        VIEWER,
        _("Each model's scores and each question's verdict"),
        in_bundle=True,
    ),
    "fusions": TableKind(
        "analysis.exports.findings.fusions_table",
        VIEWER,
        _("Every merge of options tried"),
        in_bundle=True,
    ),
    "codebook": TableKind(
        "analysis.exports.answers.codebook_table",
        VIEWER,
        _("What each column and code means"),
        in_bundle=True,
    ),
}


@dataclass(frozen=True)
class Download:
    file_name: str
    content_type: str
    content: Iterator[bytes]


def build_table(study: Study, name: str, choices: Choices) -> Table:
    return import_string(TABLES[name].builder)(study, choices)


def export_table(
    *,
    study: Study,
    name: str,
    file_format: str = "csv",
    choices: Choices,
    user: User | None = None,
    role: MemberRole = MemberRole.OWNER,
    for_a_program: bool = False,
    only_ids: Sequence[int] | None = None,
) -> Download:
    """`for_a_program` leaves out the byte-order mark that only spreadsheets want."""
    needed = MemberRole.OWNER if choices.identified else TABLES[name].needs
    if role < needed:
        raise PermissionDenied(_("This export needs the role “%s” in the study.") % needed.label)
    chosen = FORMATS[file_format]
    write = write_plain_csv if for_a_program and file_format == "csv" else chosen.write
    apply_rules(study=study)
    table = build_table(study, name, choices)
    if only_ids is not None:
        table = table.of_responses(only_ids)
    asked = [choice.replace("_", " ") for choice, is_on in asdict(choices).items() if is_on]
    detail = ", ".join([f"{name} as {file_format}", *asked])
    audit.record(study=study, user=user, action="export", detail=detail)
    return Download(f"{study.slug}-{name}.{file_format}", chosen.content_type, write(table))


def attachment(download: Download) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=download.file_name)
    return StreamingHttpResponse(
        download.content,
        content_type=download.content_type,
        headers={"Content-Disposition": disposition},
    )
