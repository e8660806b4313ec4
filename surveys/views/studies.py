from django.http import HttpResponse
from django.shortcuts import render

from surveys.queries.studies import visible_studies
from surveys.views.access import ResearcherRequest


def home(request: ResearcherRequest) -> HttpResponse:
    studies = visible_studies(request.user).order_by("-created_at")
    return render(request, "studies/home.html", {"studies": studies})
