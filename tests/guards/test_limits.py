import subprocess
import sys

import pytest

from analysis.models.praise import ActList
from analysis.praise.lists import add_list, ask_participants
from analysis.text.estimating import queue_batch
from surveys.accounts.tokens import create_token
from surveys.core.errors import InputError
from tests.support import ROOT, require


def test_input_past_a_limit_is_refused_under_a_memory_cap():
    require(sys.platform == "linux", "needs Linux's memory limits")
    code = "import django; django.setup(); import tests.guards.past_limits as m; m.try_each()"
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("praise", {"acts": ["lied"] * 501}, "at most 500"),
        ("studies/s/predictions", {"people": [{}] * 501}, "at most 500"),
        ("text-models/1/estimates", {"texts": ["Hello"] * 101}, "at most 100"),
        ("praise", {"acts": ["lied " * 600_000]}, "2.5 MB"),
    ],
)
def test_the_api_names_the_limit_that_a_request_is_past(client, owner, path, body, message):
    bearer = {"Authorization": f"Bearer {create_token(user=owner, name='Tests')}"}
    reply = client.post(f"/api/{path}", body, "application/json", headers=bearer)
    assert reply.status_code == 400
    assert message in reply.json()["detail"]


def test_too_many_acts_or_texts_are_refused_before_any_is_stored(owner):
    with pytest.raises(InputError, match="10,000"):
        add_list(name="Acts", acts=["lied"] * 10_001, user=owner)
    acts = ActList(verdicts=[[f"lied {n} times"] for n in range(201)])
    with pytest.raises(InputError, match="200"):
        ask_participants(acts=acts, study=None, user=owner)
    with pytest.raises(InputError, match="20,000"):
        queue_batch(model=None, user=owner, texts=["Hello"] * 20_001)
