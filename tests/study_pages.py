"""Every page of a study, found in the URL table so that a new page is never left out."""

import re

from django.urls import get_resolver, reverse

from analysis.core.inference.specification import Regression, Specification
from analysis.statistics.services import save_analysis
from surveys.core.question import Role
from surveys.studies import responses
from surveys.studies.queries import pooled_questionnaire

DOWNLOADS = ("export_table", "export_report")
LISTS = ("excluded", "reviewed", "everyone")


def study_pages(study, client):
    """Addresses by name. Each is visited once, and those that take only a POST are left out."""
    questionnaire = pooled_questionnaire(study)
    keys = [one.key for one in questionnaire.with_role(Role.ITEM, Role.QUESTION)]
    asked = Specification(method=Regression(outcome=keys[0], steps=[keys[1:3]]))
    values = {
        "slug": study.slug,
        "key": questionnaire.with_role(Role.QUESTION)[0].key,
        "response_id": responses.finished(study).latest("id").pk,
        "number": 1,
        "analysis_id": save_analysis(study=study, name="H1", asked=asked, user=None).pk,
    }
    routes, pages = get_resolver().reverse_dict, {"home": reverse("home")}
    for name in sorted(name for name in routes if isinstance(name, str)):
        pattern, parameters = routes[name][0][0]
        if re.match("studies/", pattern) and name not in DOWNLOADS:
            own = {"key": questionnaire.scales[0].key} if name == "scales_scale" else {}
            pages[name] = reverse(name, kwargs={key: (values | own)[key] for key in parameters})
    pages |= {f"quality_review {one}": f"{pages['quality_review']}?list={one}" for one in LISTS}
    statuses = {name: client.get(url).status_code for name, url in pages.items()}
    assert set(statuses.values()) <= {200, 302, 405}, statuses
    return {name: url for name, url in pages.items() if statuses[name] == 200}
