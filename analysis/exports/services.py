"""Exporting a study's tables. Pages, the admin, commands and the API all come through here."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.module_loading import import_string
from django.utils.translation import gettext_lazy as _

from analysis.exports.formats import write_plain_csv
from analysis.exports.registry import FORMATS, TABLES
from analysis.exports.table import Choices, Table
from surveys.models import MemberRole, Study
from surveys.studies import audit
from surveys.studies.judging import finish_judging
from surveys.web.floor import floor_of, showing_results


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
    finish_judging(study)
    if study.exclusion_rules:
        from analysis.quality.exclusions import apply_rules  # slow to import

        apply_rules(study=study)
    with showing_results(study, role) if TABLES[name].rests_on_answers else nullcontext():
        table = build_table(study, name, choices)
    table = (table.marked() if chosen.marks_not_shown else table).above_floor(floor_of(role))
    if only_ids is not None:
        table = table.of_responses(only_ids)
    # A format that cannot hold the table refuses it here, before anything is logged or sent.
    content = write(table)
    asked = [choice.replace("_", " ") for choice, is_on in asdict(choices).items() if is_on]
    detail = ", ".join([f"{name} as {file_format}", *asked])
    audit.record(study=study, user=user, action="export", detail=detail)
    return Download(f"{study.slug}-{name}.{file_format}", chosen.content_type, content)


def attachment(download: Download) -> StreamingHttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=download.file_name)
    return StreamingHttpResponse(
        download.content,
        content_type=download.content_type,
        headers={"Content-Disposition": disposition},
    )
