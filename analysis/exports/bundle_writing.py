"""Packing a study into a replication bundle. The server keeps no copy of it."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from django.conf import settings
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from analysis.core import bundle
from analysis.core.model_names import LIVE
from analysis.core.prediction.verdicts import Stopping
from analysis.exports.formats import write_plain_csv
from analysis.exports.rare_labels import require_labels_read
from analysis.exports.registry import TABLES
from analysis.exports.replication_scripts import Scripts, subgroups_table
from analysis.exports.report import render_report
from analysis.exports.services import Download
from analysis.exports.streaming import stream_temporary_file
from analysis.exports.table import Choices
from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.prediction import runs
from analysis.prediction.plans import rules_were_changed, stopping_of
from analysis.prediction.runs import latest_run
from analysis.quality.exclusions import apply_rules
from analysis.quality.screening import rules_of
from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies import audit, responses
from surveys.studies.pictures import published_names
from surveys.studies.queries import pooled_questionnaire, published_versions

LOADERS = ("load.R", "load.py", "analysis.R")
ROWS_PER_QUERY = 2000


class ResultsBehind(InputError):
    """The results are stale. A bundle's data must reproduce its results, so train first."""


def trained_models(study: Study) -> Literal["live", "all"]:
    return "all" if study.evaluations.exclude(model=LIVE).exists() else "live"


def export_bundle(*, study: Study, user: User | None = None, labels_seen: str = "") -> Download:
    """`labels_seen` is the digest of the rare labels that may be published."""
    apply_rules(study=study)
    study.refresh_from_db()
    if not responses.finished(study).exists():
        raise InputError(_("Nobody has finished this study yet, so there is nothing to bundle."))
    require_labels_read(study, labels_seen)
    models = trained_models(study)
    trained = [kinds.TRAIN_LIVE, kinds.TRAIN_GRID] if models == "all" else [kinds.TRAIN_LIVE]
    if any(job_state(kind, study).stale for kind in trained):
        raise ResultsBehind(_("The results are behind the data. Try again when training is done."))

    def write(path: Path) -> None:
        _pack(path, _contents(study, models))
        if not Study.objects.filter(pk=study.pk, revision=study.revision).exists():
            raise InputError(_("The study changed while it was being packed. Pause it, and retry."))

    content = stream_temporary_file(write)
    audit.record(study=study, user=user, action="export", detail="replication bundle")
    return Download(f"{study.slug}-bundle.zip", "application/zip", content)


def _contents(
    study: Study, models: Literal["live", "all"]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    manifest = _manifest(study, models)
    scripts = Scripts(study)
    about = {"manifest": manifest, "study": study, "has_scales": bool(scripts.scales)}
    yield "README.txt", [render_to_string("exports/bundle/README.txt", about).encode()]
    yield "report.html", [render_report(study).encode()]
    # The loaders are copied, not rendered as templates, so users' text cannot become code.
    for name in LOADERS:
        yield name, [(settings.ASSETS_DIR / "templates" / "exports" / "bundle" / name).read_bytes()]
    for name, kind in TABLES.items():
        if kind.in_bundle:
            build = import_string(kind.bundle_builder or kind.builder)
            yield f"data/{name}.csv", write_plain_csv(build(study, Choices()))
    yield "tables.R", [scripts.r_script().encode()]
    if scripts.scales:
        yield "scales.lav", [scripts.lavaan_model().encode()]
    yield "data/subgroups.csv", write_plain_csv(subgroups_table(study))
    for picture in manifest.pictures:
        yield picture.path, [bytes(study.pictures.get(name=picture.name).content)]
    yield bundle.MANIFEST, [manifest.model_dump_json(indent=1).encode()]
    yield bundle.STORED_RESPONSES, _stored_responses(study)


def _manifest(study: Study, models: Literal["live", "all"]) -> bundle.Manifest:
    run = latest_run(study)
    fusions = study.fusions.values(*bundle.StoredFusion.model_fields)
    analyses = study.analyses.values(*bundle.StoredAnalysis.model_fields)
    tried = study.fusion_previews.values_list("question_key", "grouping")
    # The scoring may also name questions that are only in the draft.
    published = pooled_questionnaire(study).positions
    scorings = (
        bundle.StoredScoring(
            definition=one.scoring.restricted(published), note=one.note, created_at=one.created_at
        )
        for one in study.scorings.all()
    )
    pictures = study.pictures.filter(name__in=published_names(study)).values(
        "name", "alt", "format"
    )
    return bundle.Manifest(
        made_at=timezone.now(),
        slug=study.slug,
        name=study.name,
        seed=study.seed,
        models=models,
        libraries=run.libraries if run else runs.library_versions(),
        exclusion_rules=rules_of(study),
        rules_locked_at=study.rules_locked_at,
        ended_as_planned=stopping_of(study) is Stopping.PLANNED,
        rules_were_changed=rules_were_changed(study),
        first_answers_at=responses.first_arrival(study),
        fusions=tuple(map(bundle.StoredFusion.model_validate, fusions)),
        previewed=tuple(tried),
        suggested=tuple(tried.filter(suggested=True)),
        questionnaires=tuple(version.questionnaire for version in published_versions(study)),
        published_at=tuple(v.published_at for v in published_versions(study) if v.published_at),
        pictures=tuple(map(bundle.StoredPicture.model_validate, pictures)),
        scorings=tuple(scorings),
        analyses=tuple(map(bundle.StoredAnalysis.model_validate, analyses)),
    )


def _stored_responses(study: Study) -> Iterator[bytes]:
    number_of = {version.pk: at for at, version in enumerate(published_versions(study), start=1)}
    people = responses.counted(study).order_by("id").values(*bundle.StoredResponse.model_fields)
    last_id = 0
    while rows := list(people.filter(id__gt=last_id)[:ROWS_PER_QUERY]):
        last_id = rows[-1]["id"]
        stored = (
            bundle.StoredResponse(**row | {"version": number_of[row["version"]]}) for row in rows
        )
        yield "".join(f"{one.model_dump_json()}\n" for one in stored).encode()


def _pack(path: Path, contents: Iterable[tuple[str, Iterable[bytes]]]) -> None:
    checksums = []
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        for name, pieces in contents:
            digest = hashlib.sha256()
            with archive.open(name, "w", force_zip64=True) as member:
                for piece in pieces:
                    member.write(piece)
                    digest.update(piece)
            checksums.append(f"{digest.hexdigest()}  {name}\n")
        archive.writestr(bundle.CHECKSUMS, "".join(checksums))
