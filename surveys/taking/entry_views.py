"""The entry link and the test link: consent, panel IDs, and who is let in."""

from typing import Any
from uuid import UUID, uuid4

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import get_object_or_404
from django.utils.crypto import constant_time_compare

from surveys.core.errors import InputError
from surveys.core.panels import Arrival, MissingId, Outcome, Panel
from surveys.core.values import Value
from surveys.models import Identity, Response, Version, WithdrawnId
from surveys.models.prepared import PreparedQuery
from surveys.studies.queries import current_scoring
from surveys.taking import cookies, limited
from surveys.taking.admission import Refusal, entry_refusal
from surveys.taking.assigning import forced_conditions
from surveys.taking.closing import exit_for
from surveys.taking.entry import link_parameters, start_response, tokens_of_ticket
from surveys.taking.markup import consent_html
from surveys.taking.rendering import READ_AND_WRITE, notice, public_view
from surveys.taking.snapshots import ResponseSnapshot, find_response, layout_of
from surveys.web.languages import in_language, in_language_of
from surveys.web.throttle import Throttle, client_address

# Its hyphen keeps it apart from the keys of link parameters and assignments.
RESULT = "entry-result"
# The limits are high because a whole lecture hall may share one IP address.
entry_throttle = Throttle(limit=600, seconds=60)
id_lookup_throttle = Throttle(limit=2 * entry_throttle.limit, seconds=60)


@PreparedQuery
def _published_newest_first(slug: str) -> QuerySet[Version]:
    published = Version.objects.filter(study__slug=slug, published_at__isnull=False)
    return published.select_related("study").defer("definition").reverse()


@public_view(READ_AND_WRITE)
def enter(request: HttpRequest, slug: str) -> HttpResponse:
    if not (version := _published_newest_first.first(slug)):
        draft = get_object_or_404(Version, study__slug=slug, number=1)
        # Nothing of a draft but its language is shown.
        with in_language(draft.questionnaire.language, {}):
            return notice(Refusal.NOT_OPEN, status=403)
    return EntryRequest(request, version).respond()


@public_view(READ_AND_WRITE)
def test_entry(request: HttpRequest, slug: str, key: str) -> HttpResponse:
    """The newest version, draft or not, whatever the study's state."""
    version = Version.objects.filter(study__slug=slug).select_related("study").last()
    if not version or not constant_time_compare(key, version.study.test_key):
        raise Http404
    return EntryRequest(request, version, is_test=True).respond()


class EntryRequest:
    """A request to a study's entry or test link, which ends in consent, resuming or a refusal."""

    def __init__(self, request: HttpRequest, version: Version, *, is_test: bool = False) -> None:
        self.request, self.version, self.is_test = request, version, is_test
        self.study = version.study
        self.layout = layout_of(version.pk, version.published_at)
        self.questionnaire = self.layout.questionnaire
        self.panel = Panel() if is_test else Panel.model_validate(self.study.panel)
        self.arrival: Arrival | None = None
        self.forced: dict[int, Value] = {}
        # What the last POST came to, as `come_back` put it in the address.
        self.result = request.GET.get(RESULT, "")

    def respond(self) -> HttpResponse:
        with in_language_of(self.questionnaire):
            try:
                if self.is_test:
                    self.forced = forced_conditions(self.layout, self.request.GET.dict())
                elif not self.study.is_demo:
                    self.arrival = self.panel.arrival(self.request.GET)
            except InputError as problem:
                return self.notice("unknown_condition", 400, problem=problem)
            except MissingId as platform:
                if self.result == "cleared" or (
                    self.study.shared_computers and not self.request.GET
                ):
                    return self.notice("ready_for_next_person", 200, platform=platform)
                return self.notice("no_panel_id", 400, platform=platform)
            if self.arrival and not id_lookup_throttle.admit(client_address(self.request)):
                return self.too_many_requests()
            return self.receive() if self.request.method == "POST" else self.show()

    def show(self) -> HttpResponse:
        if self.result == "declined":
            return self.notice("no_consent", 200, exit=self.panel.exit(Outcome.NO_CONSENT))
        if self.result == "declined_after_answers":
            return self.notice("no_consent_after_answers", 200)
        if identity := self.identity():
            return self.resume(identity)
        if self.id_withdrew():
            return self.notice("withdrew", 200, exit=self.panel.exit(Outcome.NO_CONSENT))
        if not self.is_test and (refusal := entry_refusal(self.study)):
            return self.notice(refusal, 403, earlier=self.unfinished(), exit=self.panel.exit(None))
        return self.consent_page()

    def receive(self) -> HttpResponse:
        sent = self.request.POST
        choice = sent.get("consent")
        if choice not in ("yes", "yes_as_someone_else", "no"):
            return self.come_back("unanswered")
        token, own, was_used = self.redeem_ticket()
        if not own and "earlier" in sent and choice != "yes_as_someone_else":
            own = self.unfinished()
        if choice == "no":
            if own:
                return HttpResponseRedirect(f"{own.link}withdraw/?declined")
            has_answers = was_used or self.identity() or self.last_begun()
            return self.come_back("declined_after_answers" if has_answers else "declined")
        if own:
            return self.go_to_response(own.token)
        if self.identity() or self.id_withdrew():
            return self.come_back()
        if sent.get("version", str(self.version.pk)) != str(self.version.pk):
            return self.come_back("updated")
        if not entry_throttle.admit(client_address(self.request)):
            return self.too_many_requests()
        started = start_response(
            study=self.study,
            version=self.version,
            token=token,
            from_link=self.forced
            | link_parameters(self.layout, self.request.GET.dict(), self.arrival),
            arrival=self.arrival,
            test=self.is_test or self.study.is_demo,
        )
        return self.go_to_response(token, "1/") if started else self.come_back()

    def redeem_ticket(self) -> tuple[UUID, ResponseSnapshot | None, bool]:
        """This form's token, its unfinished response if any, and whether the form served before.

        Once a response has ended or been cleared, whoever sends its form again is someone new.
        """
        ticket = cookies.parse_uuid(self.request.POST.get("ticket", "")) or uuid4()
        tokens = tokens_of_ticket(self.study, ticket, self.arrival, self.is_test)
        was_used = False
        while True:
            snapshot = find_response(token := next(tokens))
            has_ended = snapshot and snapshot.status != Response.Status.PARTIAL
            if not (has_ended or cookies.was_cleared(self.request, token)):
                return token, snapshot, was_used
            was_used = True

    def identity(self) -> Identity | None:
        if not self.arrival:
            return None
        known = self.study.identities.filter(external_id=self.arrival.external_id)
        return known.select_related("response__study").first()

    def id_withdrew(self) -> bool:
        if not self.arrival:
            return False
        digest = WithdrawnId.digest_of(self.study, self.arrival.external_id)
        return self.study.withdrawn_ids.filter(digest=digest).exists()

    def resume(self, identity: Identity) -> HttpResponse:
        """Only the browser that began a response gets its private link for the ID."""
        response, begun = identity.response, cookies.tokens_begun(self.request)
        for token in (response.token, identity.token):
            if token and token in begun:
                return self.go_to_response(token)
        snapshot = find_response(response.token) if response.token else None
        if not snapshot or response.status != Response.Status.PARTIAL:
            layout = layout_of(response.version_id, response.version.published_at)
            return self.notice("taken_part", 200, exit=exit_for(response, layout))
        if limited.would_betray(snapshot):
            return self.notice("limited", 403)
        token = limited.issue_link(snapshot)
        return self.go_to_response(token) if token else self.come_back()

    def last_begun(self) -> ResponseSnapshot | None:
        """This browser's newest response to the study, unless it was withdrawn."""
        begun = () if self.is_test else cookies.responses_begun(self.request)
        last = next((one for one in begun if one.study_id == self.study.pk), None)
        return last if last and last.status != Response.Status.WITHDRAWN else None

    def unfinished(self) -> ResponseSnapshot | None:
        """The response to offer. In a lab, or with another ID, it is taken for someone else's."""
        if self.arrival or self.study.shared_computers:
            return None
        last = self.last_begun()
        return last if last and last.status == Response.Status.PARTIAL else None

    def consent_page(self) -> HttpResponse:
        html = consent_html(
            self.layout,
            shows_results=self.study.shows_results
            and bool(self.layout.scored(current_scoring(self.study)).feedback_scales),
            version=self.version.pk,
            ticket=uuid4().hex,
            # A POST to the page's own address would drop it from the browser's cache.
            action=self.address("sent"),
            is_test=self.is_test,
            earlier=self.unfinished(),
            unanswered=self.result == "unanswered",
            updated=self.result == "updated",
        )
        page = HttpResponse(html)
        if self.study.shared_computers:
            # No cookie can tell Back from a new person here, but the cache can: Back shows this
            # very form, which holds no answers, and a new visit gets a new ticket.
            page["Cache-Control"] = "private, no-cache"
        return page

    def come_back(self, result: str = "") -> HttpResponse:
        return HttpResponseRedirect(self.address(result))

    def address(self, result: str) -> str:
        query = self.request.GET.copy()
        query.setlist(RESULT, [result] if result else [])
        return f"{self.request.path}?{query.urlencode()}".removesuffix("?")

    def go_to_response(self, token: UUID, page: str = "") -> HttpResponse:
        onward = HttpResponseRedirect(f"/r/{token}/{page}")
        if self.is_test or token in cookies.tokens_begun(self.request):
            return onward
        # In a lab, someone new has sat down.
        earlier = cookies.responses_begun(self.request) if self.study.shared_computers else ()
        theirs = [one.token for one in earlier if one.shared_computers]
        return cookies.update(self.request, onward, begin=token, clear=theirs)

    def too_many_requests(self) -> HttpResponse:
        page = self.notice("too_many", 429)
        page["Retry-After"] = str(entry_throttle.seconds)
        return page

    def notice(self, reason: str, status: int, **context: Any) -> HttpResponse:
        return notice(reason, self.questionnaire, status=status, is_test=self.is_test, **context)
