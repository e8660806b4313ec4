"""Finding corpora, lexicons, judges and lists of acts, and who may see them."""

from typing import TypeVar

from django.contrib.auth.models import User
from django.db.models import Prefetch, Q, QuerySet, Sum

from analysis.jobs import kinds
from analysis.models import Job
from analysis.models.praise import Corpus, CorpusFile, Owned
from surveys.core.errors import InputError

Thing = TypeVar("Thing", bound=Owned)


def visible(model: type[Thing], user: User | None) -> QuerySet[Thing]:
    """A user's own; for admins and the command line (`user` None), the command line's."""
    allowed = Q(owner=user) | Q(owner=None) if user and user.is_superuser else Q(owner=user)
    return model._default_manager.filter(allowed).order_by("name", "id")


def named(model: type[Thing], name: str, user: User | None) -> Thing:
    things = visible(model, user)
    if thing := things.filter(name=name.strip()).first():
        return thing
    kind = model.__name__.removeprefix("Praise").lower()
    known = ", ".join(things.values_list("name", flat=True)[:20])
    raise InputError(f"There is no {kind} {name!r}." + (f" Choose: {known}." if known else ""))


def corpora(user: User | None) -> QuerySet[Corpus]:
    """With `ready_files` and `sentence_count`, of what can be searched."""
    files = CorpusFile.objects.filter(state=CorpusFile.State.READY).order_by("id")
    ready = Q(files__state=CorpusFile.State.READY)
    return (
        visible(Corpus, user)
        .annotate(sentence_count=Sum("files__sentence_count", filter=ready, default=0))
        .prefetch_related(Prefetch("files", files, to_attr="ready_files"))
    )


def corpus_files(user: User) -> QuerySet[CorpusFile]:
    return CorpusFile.objects.filter(corpus__in=visible(Corpus, user), state=CorpusFile.State.READY)


def searchable_corpora(user: User | None) -> QuerySet[Corpus]:
    return visible(Corpus, user).filter(files__state=CorpusFile.State.READY).distinct()


def refit_subject(user: User | None, name: str = "") -> str:
    return f"{user.pk if user else ''}/{name}"


def refits(user: User) -> QuerySet[Job]:
    jobs = Job.objects.filter(
        handler=kinds.REFIT_JUDGE.name, subject__startswith=refit_subject(user)
    )
    return jobs.defer("arguments").order_by("id")


def unfinished_refits(user: User) -> list[tuple[str, Job]]:
    """Each judge's latest refit, where that is under way or has failed."""
    latest = {job.subject.partition("/")[2]: job for job in refits(user)}
    return [(name, job) for name, job in latest.items() if job.state != Job.State.DONE]
