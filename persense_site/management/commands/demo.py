from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from analysis.jobs import kinds, runner
from persense_site.server import require_free_port, serve
from surveys.accounts.services import ensure_user, set_password_path
from surveys.accounts.signals import DEMO_EMAIL
from surveys.core.errors import InputError
from surveys.core.instruments import load_template
from surveys.management.base import PersenseCommand
from surveys.models import MemberRole, Study
from surveys.studies.services import create_study

DEMO_SLUG = "demo"
DEMO_PEOPLE = 300
SECONDS_BEFORE_TEXT_MODEL = 20


class Command(PersenseCommand):
    help = "Serve a study with simulated respondents, and print how to take it and sign in."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, port: int, **options: Any) -> None:
        require_free_port("127.0.0.1", port)
        sign_in_path = prepare_demo()
        site = f"http://127.0.0.1:{port}"
        self.stdout.write(
            f"The PerSense demo has {DEMO_PEOPLE} simulated respondents.\n\n"
            f"  Take the survey:  {site}/s/{DEMO_SLUG}/\n"
            f"  Sign in:          {site}{sign_in_path}\n\n"
            f"The second link works once, and sets a password for {DEMO_EMAIL}.\n"
            f"Data is kept in {settings.DATA_DIR}. Ctrl-C stops the server."
        )
        self.stdout.flush()
        serve(host="127.0.0.1", port=port, with_worker=True)


@transaction.atomic
def prepare_demo() -> str:
    from surveys.fieldwork.simulation import add_simulated

    user = ensure_user(email=DEMO_EMAIL)
    study = Study.objects.filter(slug=DEMO_SLUG).first()
    if study is None:
        questionnaire = load_template("persense")
        study = create_study(slug=DEMO_SLUG, questionnaire=questionnaire, state=Study.State.OPEN)
        add_simulated(study=study, people=DEMO_PEOPLE, seed=0)
        Study.objects.filter(pk=study.pk).update(is_demo=True)
        runner.enqueue(
            kinds.ADD_DEMO_TEXT, subject=DEMO_SLUG, study=study, delay=SECONDS_BEFORE_TEXT_MODEL
        )
    elif not study.is_demo and not study.memberships.filter(user=user).exists():
        raise InputError(
            f"The study {DEMO_SLUG!r} here is not the demo. "
            "Set PERSENSE_DATA_DIR to another folder to run the demo."
        )
    study.memberships.update_or_create(user=user, defaults={"role": MemberRole.OWNER})
    # An admin only while the demo is all there is: the next study or account ends that.
    if not (Study.objects.filter(is_demo=False) or User.objects.exclude(pk=user.pk)):
        ensure_user(email=DEMO_EMAIL, admin=True)
    return set_password_path(user)
