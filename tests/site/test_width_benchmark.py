"""`benchmarks.width` leaves nothing out. It fails by itself if a step is refused."""

from django.core.management import get_commands

from analysis.jobs.kinds import JOB_KINDS
from benchmarks.width import commands, jobs, pages, server
from benchmarks.width.actions import STEPS
from tests.guards.routes import who_may
from tests.study_pages import DOWNLOADS


def test_every_page_action_and_api_route_is_timed():
    # The admin's forms are Django's, and `set_language` only takes a POST.
    wanted = {
        (route, changes)
        for route, levels in who_may().items()
        for changes, level in zip((False, True), levels, strict=True)
        if level != "-" and not route.startswith("/admin/")
    } - {("/accounts/language/", False)}
    timed = {(step.route, step.changes) for step in STEPS} | pages.TAKING_ROUTES
    # `study_pages` finds these in the URL table.
    found = {(route, False) for route, _ in wanted if route.startswith("/studies/")}
    downloads = {(f"/studies/<slug>/exports/{name.split('_')[1]}/", False) for name in DOWNLOADS}
    assert not wanted - timed - (found - downloads)


def test_every_command_is_timed():
    ours = {name for name, app in get_commands().items() if not app.startswith("django")}
    lines = [*commands.BUILDING.values(), *commands.LINES.values(), *server.STARTED]
    # Its time is that of a download.
    assert ours - {line.split()[0] for line in lines} == {"fetch_models"}


def test_every_kind_of_job_is_timed():
    timed = [*jobs.QUEUED_HERE, *(kind for step in STEPS for kind in step.starts)]
    on_request = {name for name, kind in JOB_KINDS.items() if kind.after_change is None}
    # Other tests register a kind of their own.
    assert on_request - {"trial"} == {kind.name for kind in timed}
