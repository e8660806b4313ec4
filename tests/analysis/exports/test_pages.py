import csv
import io

from django.urls import reverse

from surveys.accounts.services import ensure_user
from surveys.models import MemberRole


def rows_in(reply):
    return list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"), newline="")))


def test_each_role_gets_only_its_tables(client, awkward, member):
    def status(role, **query):
        client.force_login(users[role])
        return client.get(reverse("export_table", args=["awkward"]), query).status_code

    users = {role: member(awkward, role) for role in MemberRole}
    assert [status(role, table="codebook") for role in MemberRole] == [200, 200, 200]
    assert [status(role, table="responses") for role in MemberRole] == [403, 200, 200]
    assert status(MemberRole.VIEWER, table="reliability") == 403
    assert [status(role, table="scores", identified="on") for role in MemberRole] == [403, 403, 200]
    assert status(MemberRole.OWNER, table="passwords") == 400
    assert awkward.events.filter(action="export").count() == 6


def test_the_admin_streams_a_study_or_chosen_responses(client, awkward, study):
    client.force_login(ensure_user(email="admin@example.org", admin=True))

    def act(model, action, *ids):
        url = reverse(f"admin:surveys_{model}_changelist")
        return client.post(url, {"action": action, "_selected_action": ids})

    whole = act("study", "export_responses", awkward.pk)
    assert whole.streaming
    assert len(rows_in(whole)) == 3
    person = awkward.responses.get(included=True)
    assert [row["T"] for row in rows_in(act("response", "export_scores", person.pk))] == ["-1"]
    assert act("study", "export_results", awkward.pk, study.pk).status_code == 302
