"""Uploading the pictures that a questionnaire shows."""

from pathlib import PurePath

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import format_lazy, slugify
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from surveys.core.formatting import MAX_NAME_CHARACTERS
from surveys.core.limits import MAX_PICTURE_BYTES, MEGABYTE
from surveys.core.pictures import FORMATS, cleaned
from surveys.editor.queries import draft_state
from surveys.models import MemberRole, Study
from surveys.models.pictures import MAX_ALT_CHARACTERS
from surveys.studies.pictures import add_picture, delete_picture, missing_pictures, published_names
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on

ACCEPT = ",".join(f"image/{one.lower()}" for one in FORMATS)


class PictureForm(forms.Form):
    file = forms.FileField(
        label=gettext_lazy("Picture"),
        help_text=format_lazy(
            gettext_lazy("PNG, JPEG, GIF or WebP, of up to {} MB."), MAX_PICTURE_BYTES // MEGABYTE
        ),
        widget=forms.FileInput({"accept": ACCEPT}),
    )
    alt = forms.CharField(
        label=gettext_lazy("Description"),
        help_text=gettext_lazy("The alt text, which is read out to those who cannot see it."),
        max_length=MAX_ALT_CHARACTERS,
    )
    name = forms.CharField(
        label=gettext_lazy("Name (optional)"),
        help_text=gettext_lazy("What your wording calls it. Left empty, it is the file’s name."),
        required=False,
    )
    replace = forms.BooleanField(
        label=gettext_lazy("Replace an unpublished picture of that name"), required=False
    )


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def pictures(request: StudyRequest, study: Study) -> HttpResponse:
    if "delete" in request.POST:
        with errors_as_messages(request):
            delete_picture(study=study, key=request.POST["delete"], user=request.user)
            messages.success(request, _("The picture is deleted."))
        return redirect("editor_pictures", study.slug)
    form = PictureForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            upload = form.cleaned_data["file"]
            file_name = slugify(PurePath(upload.name).stem, allow_unicode=True)
            added = add_picture(
                study=study,
                name=form.cleaned_data["name"] or file_name[:MAX_NAME_CHARACTERS],
                alt=form.cleaned_data["alt"],
                file=cleaned(upload.read(MAX_PICTURE_BYTES + 1)),
                replace=form.cleaned_data["replace"],
                user=request.user,
            )
            messages.success(request, _("The picture “%s” is saved.") % added)
            return redirect("editor_pictures", study.slug)
    state = draft_state(study)
    context = {
        "state": state,
        "form": form,
        "accept": ACCEPT,
        "missing": missing_pictures(study, state.questionnaire).items(),
        "pictures": study.pictures.defer("content"),
        "published": published_names(study),
    }
    return render(request, "editor/pictures.html", context)
