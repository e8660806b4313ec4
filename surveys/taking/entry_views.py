"""The entry link and the test link: consent, panel IDs, and who is let in."""

from typing import Any
from uuid import UUID, uuid4

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils import translation
from django.utils.crypto import constant_time_compare

from surveys.core.panels import Arrival, MissingId, Outcome, Panel
from surveys.models import Response, Study, Version, WithdrawnId
from surveys.studies.queries import current_scoring
from surveys.taking.admission import Refusal, entry_refusal
from surveys.taking.closing import exit_for
from surveys.taking.cookies import parse_uuid, set_token_cookie, token_from_cookie
from surveys.taking.entry import start_response
from surveys.taking.rendering import READ_AND_WRITE, notice, public_view, render_html
from surveys.taking.snapshots import find_response, layout_of
from surveys.web.throttle import Throttle, client_address

# The limits are high because a whole lecture hall may share one IP address.
entry_throttle = Throttle(limit=600, seconds=60)
id_lookup_throttle = Throttle(limit=2 * entry_throttle.limit, seconds=60)


@public_view(READ_AND_WRITE)
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    published = Version.objects.filter(study__slug=slug, published_at__isnull=False)
    if not (version := published.select_related("study").defer("definition").last()):
        get_object_or_404(Study, slug=slug)
        return notice(Refusal.NOT_OPEN, status=403)
    entry_request = EntryRequest(request, version)
    with translation.override(entry_request.questionnaire.language.lower()):
        page = entry_request.admit()
    # On a shared computer, opening the entry link ends the previous person's session.
    if version.study.shared_computers and not page.cookies:
        set_token_cookie(page, version.study_id, None)
    return page


@public_view(READ_AND_WRITE)
def test_entry(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    """The newest version, draft or not, whatever the study's state."""
    version = Version.objects.filter(study__slug=slug).select_related("study").last()
    if not version or not constant_time_compare(key, version.study.test_key):
        raise Http404
    entry_request = EntryRequest(request, version, is_test=True)
    with translation.override(entry_request.questionnaire.language.lower()):
        return entry_request.ask_consent()


class EntryRequest:
    """A request to a study's entry or test link, which ends in consent, resuming or a refusal."""

    def __init__(self, request: HttpRequest, version: Version, *, is_test: bool = False) -> None:
        self.request, self.version, self.is_test = request, version, is_test
        self.study = version.study
        self.layout = layout_of(version.pk, version.published_at)
        self.questionnaire = self.layout.questionnaire
        self.panel = Panel.model_validate(self.study.panel)
        self.arrival: Arrival | None = None

    def admit(self) -> HttpResponse:
        try:
            self.arrival = self.panel.arrival(self.request.GET)
        except MissingId as platform:
            if self.study.shared_computers and not self.request.GET:
                return self.notice("ready_for_next_person", 200, platform=platform)
            return self.notice("no_panel_id", 400, platform=platform)
        if self.arrival and not id_lookup_throttle.admit(client_address(self.request)):
            return self.too_many_requests()
        if resumed := self.resume_panel_id():
            return resumed
        if refusal := entry_refusal(self.study):
            return self.notice(
                refusal, 403, earlier=self.earlier_visit(), exit=self.panel.exit(None)
            )
        return self.ask_consent()

    def resume_panel_id(self) -> HttpResponse | None:
        """Resume a known panel ID. After finishing, the ID alone gives only the panel link."""
        if not self.arrival:
            return None
        known = self.study.identities.filter(external_id=self.arrival.external_id)
        if not (identity := known.select_related("response__study").first()):
            digest = WithdrawnId.digest_of(self.study.pk, self.arrival.external_id)
            if self.study.withdrawn_ids.filter(digest=digest).exists():
                return self.notice("withdrew", 200, exit=self.panel.exit(Outcome.NO_CONSENT))
            return None
        response = identity.response
        own_browser = response.token == token_from_cookie(self.request, self.study.pk)
        if response.token and (response.status == Response.Status.PARTIAL or own_browser):
            return self.redirect_to_response(response.token)
        return self.notice("taken_part", 200, exit=exit_for(response))

    def ask_consent(self) -> HttpResponse:
        if self.request.method != "POST":
            return self.consent_page()
        sent = self.request.POST
        if sent.get("consent") == "no":
            way_back = None if self.is_test else self.panel.exit(Outcome.NO_CONSENT)
            return self.notice("no_consent", 200, exit=way_back)
        if sent.get("consent") != "yes":
            return self.consent_page(unanswered=True)
        if sent.get("version", str(self.version.pk)) != str(self.version.pk):
            return self.consent_page(updated=True)
        if not entry_throttle.admit(client_address(self.request)):
            return self.too_many_requests()
        token = start_response(
            study=self.study,
            version=self.version,
            ticket=parse_uuid(sent.get("ticket", "")),
            arrival=None if self.study.is_demo else self.arrival,
            test=self.is_test or self.study.is_demo,
        )
        if token:
            return self.redirect_to_response(token, "1/")
        return self.resume_panel_id() or HttpResponseRedirect(self.request.get_full_path())

    def consent_page(self, **problem: bool) -> HttpResponse:
        html = render_html(
            "taking/consent.html",
            self.questionnaire,
            minutes=self.layout.minutes,
            shows_results=self.study.shows_results
            and self.questionnaire.with_scoring(current_scoring(self.study)).feedback_scales,
            version=self.version.pk,
            ticket=uuid4().hex,
            shared_computer=self.study.shared_computers,
            is_test=self.is_test,
            earlier=self.earlier_visit(),
            **problem,
        )
        return HttpResponse(html)

    def earlier_visit(self) -> str | None:
        """The link to an unfinished response begun in this browser."""
        if self.is_test or self.arrival or self.study.shared_computers:
            return None
        token = token_from_cookie(self.request, self.study.pk)
        snapshot = find_response(token) if token else None
        return snapshot.link if snapshot and snapshot.status == Response.Status.PARTIAL else None

    def redirect_to_response(self, token: UUID, page: str = "") -> HttpResponse:
        onward = HttpResponseRedirect(f"/r/{token}/{page}")
        return onward if self.is_test else set_token_cookie(onward, self.study.pk, token)

    def too_many_requests(self) -> HttpResponse:
        page = self.notice("too_many", 429)
        page["Retry-After"] = str(entry_throttle.seconds)
        return page

    def notice(self, reason: str, status: int, **context: Any) -> HttpResponse:
        return notice(reason, self.questionnaire, status=status, is_test=self.is_test, **context)
