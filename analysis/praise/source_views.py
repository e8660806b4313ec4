"""What acts are judged with: corpora, lexicons and refitted judges."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from analysis.core.praise.files import read_labelled_acts, read_lexicon
from analysis.jobs import kinds
from analysis.jobs.state import current_job
from analysis.models.praise import ActList, Corpus, Owned, PraiseJudge, PraiseLexicon
from analysis.praise import judging, queries, refitting
from analysis.praise.corpora import add_files, delete_corpus, remove_file
from analysis.praise.forms import CorpusForm, LexiconForm, RefitForm
from analysis.praise.views import form_page, posted
from surveys.web.access import ResearcherRequest
from surveys.web.forms import errors_on
from surveys.web.uploads import reading

KINDS: dict[str, type[Owned]] = {
    "lists": ActList,
    "corpora": Corpus,
    "lexicons": PraiseLexicon,
    "judges": PraiseJudge,
}


@form_page
def corpora(request: ResearcherRequest) -> HttpResponse:
    form = CorpusForm(*posted(request))
    if form.is_valid():
        with errors_on(form):
            name, file, column = (form.cleaned_data[key] for key in ("name", "file", "column"))
            corpus, job = add_files(
                name=name, files=[(file.name, file)], column=column, user=request.user
            )
            if job is None:
                messages.info(request, _("%s already has this file.") % corpus.name)
            return redirect("praise_corpora")
    rows = [
        (corpus, current_job(kinds.INDEX_CORPUS, corpus.pk))
        for corpus in queries.corpora(request.user)
    ]
    context = {"form": form, "rows": rows, "busy": any(job and job.is_active for _, job in rows)}
    return render(request, "praise/corpora.html", context)


@form_page
def lexicons(request: ResearcherRequest) -> HttpResponse:
    form = LexiconForm(*posted(request))
    if form.is_valid():
        with errors_on(form), reading(request, form.cleaned_data["file"]) as file:
            entries = read_lexicon(file)
            judging.save_lexicon(name=form.cleaned_data["name"], entries=entries, user=request.user)
            return redirect("praise_lexicons")
    context = {"form": form, "lexicons": queries.visible(PraiseLexicon, request.user)}
    return render(request, "praise/lexicons.html", context)


@form_page
def judges(request: ResearcherRequest) -> HttpResponse:
    form = RefitForm(*posted(request), user=request.user)
    if form.is_valid():
        with errors_on(form), reading(request, form.cleaned_data["file"]) as file:
            data = form.cleaned_data
            labelled = read_labelled_acts(
                file, act=data["act"], label=data["label"], good=data["good"]
            )
            refitting.start_refit(
                name=data["name"], labelled=labelled, corpus=data["corpus"], user=request.user
            )
            return redirect("praise_judges")
    refits = queries.unfinished_refits(request.user)
    context = {
        "form": form,
        "judges": queries.visible(PraiseJudge, request.user).defer("weights"),
        "refits": refits,
        "busy": any(job.is_active for _, job in refits),
    }
    return render(request, "praise/judges.html", context)


@require_POST
def delete(request: ResearcherRequest, kind: str, pk: int) -> HttpResponse:
    if kind == "files":
        file = get_object_or_404(queries.corpus_files(request.user), pk=pk)
        remove_file(file=file)
        messages.success(request, _("Deleted %s.") % file.name)
        return redirect("praise_corpora")
    if kind == "refits":
        refitting.discard_refit(job=get_object_or_404(queries.refits(request.user), pk=pk))
        messages.success(request, _("Deleted the refit."))
        return redirect("praise_judges")
    if kind not in KINDS:
        raise Http404
    thing = get_object_or_404(queries.visible(KINDS[kind], request.user), pk=pk)
    if isinstance(thing, Corpus):
        delete_corpus(corpus=thing)
    else:
        thing.delete()
    messages.success(request, _("Deleted %s.") % thing.name)
    return redirect(f"praise_{kind}")
