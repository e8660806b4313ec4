"""Filling in the editor's forms as a browser without scripts would."""

from collections import defaultdict
from html.parser import HTMLParser
from urllib.parse import urlencode

BASE = "/studies/s/questionnaire/"


class Controls(HTMLParser):
    """What the page's main form would send, untouched."""

    def __init__(self, html):
        super().__init__()
        self.sent, self._open, self._in_template = defaultdict(list), None, False
        self.feed(html[html.index("<main") :])

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        self._in_template |= tag == "template"
        if self._in_template or "disabled" in given or name == "csrfmiddlewaretoken":
            return
        if tag == "option" and self._open:
            if "selected" in given or not self.sent[self._open]:
                self.sent[self._open] = [value]
        elif tag in ("select", "textarea") and name:
            self._open = name
            self.sent[name] += [""] * (tag == "textarea")
        elif tag == "input" and name:
            is_tick = given.get("type") in ("checkbox", "radio")
            if not is_tick or "checked" in given:
                self.sent[name].append(value or "on" * is_tick)

    def handle_data(self, data):
        if self._open and self.lasttag == "textarea":
            self.sent[self._open][-1] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self._in_template &= tag != "template"
        if tag in ("select", "textarea"):
            self._open = None


def address(page, **query):
    return f"{BASE}{page}/?{urlencode(query)}"


def untouched(client, url):
    return dict(Controls(client.get(url).text).sent)


def send(client, url, **changes):
    """A change is a value, or a function of the present ones. None unticks."""
    sent = untouched(client, url)
    for name, change in changes.items():
        sent[name] = change(sent.get(name, [])) if callable(change) else change
    return client.post(url, {name: value for name, value in sent.items() if value is not None})


def edit(client, question, **changes):
    return send(client, address("question", key=question), **changes)


def lines(prefix, *labels, **flags):
    """New options or rows. Each flag lists the places, from 0, at which it is ticked."""
    sent = {"code": [f"+{n}" for n in range(len(labels))], "label": list(labels)}
    sent |= {flag: [f"+{n}" for n in places] for flag, places in flags.items()}
    return {f"{prefix}_{part}": values for part, values in sent.items()}
