"""Sending the Scoring pages' forms as they are shown, with changes."""

OVERVIEW = "/studies/s/scales/scoring/"
NEW_SCALE = f"{OVERVIEW}scale/"


def scale_page(key="W"):
    return f"{NEW_SCALE}?key={key}"


def question_page(key):
    return f"{OVERVIEW}question/?key={key}"


def filled_in(reply, **changes):
    form = reply.context["form"]
    data = {name: form[name].value() for name in form.fields} | changes
    return {name: value for name, value in data.items() if value is not None and value is not False}


def send(client, url, **changes):
    return client.post(url, filled_in(client.get(url), **changes))


def save(client, url, **changes):
    reply = send(client, url, **changes)
    assert reply.status_code == 302, reply.context["form"].errors


def undecided(reply):
    """By label, the field of each option that the page asks about."""
    fields = (one for each in reply.context["form"].option_lists for one in each.fields.values())
    return {field.label: field.name for field in fields if not field.value()}


def settle(client, url, reply, choices):
    asked = undecided(reply)
    assert asked.keys() == choices.keys()
    return client.post(url, filled_in(reply, **{asked[label]: choices[label] for label in asked}))


def restore(client, version, url=OVERVIEW):
    seen = client.get(url).context["seen"]
    return client.post(url, {"seen": seen, "version": version.pk}, follow=True)
