"""Uploaded lists of acts: judging them, and putting them to participants."""

from collections.abc import Sequence
from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from analysis.core.praise.reading import LONGEST_ACT
from analysis.core.praise.settings import LONGEST_NAME, PraiseSettings
from analysis.jobs import kinds, runner
from analysis.models import Job
from analysis.models.praise import ActList, Corpus, CorpusFile, PraiseJudge, PraiseLexicon
from analysis.praise import judging
from analysis.praise.agreement import ANSWERS
from surveys.core.errors import InputError
from surveys.core.instruments import load_template, numbered_options
from surveys.core.keys import new_key
from surveys.core.question import Question, Role
from surveys.core.sections import Section
from surveys.editor.question_services import add_questions
from surveys.models import Study
from surveys.studies.queries import unused_slug
from surveys.studies.revisions import lock_study
from surveys.studies.services import create_study

MOST_ACTS = 10_000
MOST_QUESTIONS = 200


@transaction.atomic
def add_list(
    *,
    name: str,
    acts: Sequence[str],
    ids: Sequence[str] = (),
    corpus: Corpus | None = None,
    judge: PraiseJudge | None = None,
    lexicon: PraiseLexicon | None = None,
    settings: PraiseSettings = judging.DEFAULTS,
    user: User | None,
) -> ActList:
    if not 0 < len(acts) <= MOST_ACTS:
        raise InputError(
            _("A list needs 1 to %s acts. For more, use “persense praise”.") % f"{MOST_ACTS:,}"
        )
    sources = {"corpus": corpus, "judge": judge, "lexicon": lexicon}
    stored = ActList.objects.create(
        name=name[:LONGEST_NAME],
        owner=user,
        acts=[act[: LONGEST_ACT + 1] for act in acts],
        ids=list(ids),
        choices={"settings": asdict(settings)}
        | {key: one and one.pk for key, one in sources.items()},
    )
    runner.enqueue(kinds.JUDGE_LIST, subject=str(stored.pk))
    return stored


def judge_list(job: Job) -> None:
    if not (stored := ActList.objects.filter(pk=int(job.subject)).first()):
        return
    corpus = Corpus.objects.filter(pk=stored.choices["corpus"]).first()
    judge = PraiseJudge.objects.filter(pk=stored.choices["judge"]).first()
    lexicon = PraiseLexicon.objects.filter(pk=stored.choices["lexicon"]).first()
    _require_sources(stored)
    verdicts = judging.judge_acts(
        acts=stored.acts,
        corpus=corpus,
        judge=judge,
        lexicon=lexicon.entries if lexicon else None,
        settings=PraiseSettings(**stored.choices["settings"]),
    )
    rows = []
    for verdict in verdicts:
        rows.append(judging.as_row(verdict))
        if len(rows) % judging.BATCH == 0:
            runner.report(job, len(rows) / len(stored.acts))
    # A corpus that was deleted meanwhile gave the later acts only part of its evidence.
    _require_sources(stored)
    with runner.finishing(job):
        ActList.objects.filter(pk=stored.pk).update(verdicts=rows)


def lost_sources(acts: ActList) -> list[str]:
    """Which of "corpus", "judge" and "lexicon" the list chose, and can no longer use."""
    usable: dict[str, QuerySet] = {
        "corpus": Corpus.objects.filter(files__state=CorpusFile.State.READY),
        "judge": PraiseJudge.objects.all(),
        "lexicon": PraiseLexicon.objects.all(),
    }
    chosen = {kind: acts.choices.get(kind) for kind in usable}
    return [kind for kind, pk in chosen.items() if pk and not usable[kind].filter(pk=pk).exists()]


@transaction.atomic
def ask_participants(*, acts: ActList, study: Study | None, user: User | None) -> Study:
    """Add a question per act to a study's draft, or make a study of the inventory and the acts."""
    verdicts = {row[0]: row for row in acts.verdicts or () if 0 < len(row[0]) <= LONGEST_ACT}
    if not 0 < len(verdicts) <= MOST_QUESTIONS:
        raise InputError(_("A survey can ask about 1 to %d judged acts.") % MOST_QUESTIONS)
    study = study or _new_study(acts.name, user)
    lock_study(study)
    wording = {
        question["text"]
        for version in study.versions.all()
        for question in version.definition["questions"]
    }
    fresh = [row for act, row in verdicts.items() if _question(act).text not in wording]
    questions = [_question(row[0]) for row in fresh]
    added = add_questions(study=study, questions=questions, user=user)
    for question, (act, verdict, probability, _basis) in zip(added, fresh, strict=True):
        fields = {"act": act, "verdict": verdict, "probability": probability}
        study.asked_acts.update_or_create(question_key=question.key, defaults=fields)
    return study


def _require_sources(acts: ActList) -> None:
    if lost := lost_sources(acts):
        raise InputError(f"The list's {lost[0]} was deleted before its acts were judged.")


def _question(act: str) -> Question:
    return Question(
        key=new_key(f"act {act}", []),
        text=f"Does this deserve praise? “{act}”",
        options=numbered_options([answer.capitalize() for answer in ANSWERS]),
        topic="Praise",
    )


def _new_study(name: str, user: User | None) -> Study:
    template = load_template("persense")
    questionnaire = template.replace(
        title=_("Which acts deserve praise?"),
        # Acts are added to the last section, and are shown as they were typed.
        sections=(*template.sections, Section(key="acts")),
        markdown=False,
        questions=tuple(one for one in template.questions if one.role is not Role.QUESTION),
    )
    slug = unused_slug(f"praise {name.rpartition('.')[0] or name}")
    return create_study(slug=slug, questionnaire=questionnaire, owner=user)
