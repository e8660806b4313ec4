"""A participant without a browser, over real HTTP or through Django's test client."""

import random
import re
from dataclasses import dataclass, field
from functools import cache
from html.parser import HTMLParser
from http.client import HTTPConnection
from urllib.parse import urlencode, urljoin, urlsplit

from surveys.core.instruments import load_template

FORM_ENCODING = "application/x-www-form-urlencoded"


@cache
def no_answers():
    options = (option for one in load_template("persense").questions for option in one.options)
    return {option.label for option in options if option.declines}


def diligent_choice(text, labels, seed=0):
    """The label that an attention check asks for, or else the same one each time it is asked."""
    if (asked := re.search("choose “(.+)”", text)) and asked[1] in labels:
        return asked[1]
    choices = sorted(label for label in labels if label not in no_answers())
    return random.Random(f"{seed} {text}").choice(choices)


@dataclass
class Asked:
    text: str = ""
    # Value by label, in the order shown. Empty for a text box.
    options: dict = field(default_factory=dict)
    value: str = ""
    is_number: bool = False


class Page(HTMLParser):
    """A page as received: its hidden fields, and its questions by field name."""

    def __init__(self, url, status, html):
        super().__init__()
        self.url, self.status, self.html = url, status, html
        self.hidden, self.questions = {}, {}
        self._words, self._legend, self._field = "", "", None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, kind = given.get("name", ""), given.get("type")
        if tag in ("legend", "label", "textarea", "option"):
            self._words = ""
        if tag in ("legend", "label"):
            self._field = None
        if kind == "hidden":
            self.hidden[name] = given["value"]
        elif tag == "option" and self._field:
            self._field = {"name": self._field["name"]} | given
        elif kind == "radio" or name.startswith("q-") or tag == "textarea":
            self._field = given
            self.questions.setdefault(name, Asked(self._legend, is_number="inputmode" in given))
        if self._field and (kind == "text" or given.keys() & {"checked", "selected"}):
            self.questions[self._field["name"]].value = given.get("value", "")

    def handle_data(self, data):
        self._words += data

    def handle_endtag(self, tag):
        if tag == "textarea":
            self.questions[self._field["name"]].value = self._words
        elif tag in ("label", "option") and self._field:
            if self._field["value"]:
                self.questions[self._field["name"]].options[self._words] = self._field["value"]
        elif tag in ("legend", "label"):
            self._legend = self._words


class Participant:
    """Give `client` to go through Django's test client; without it, URLs are fetched over HTTP.

    `given` holds the last answer sent for each question key.
    """

    def __init__(self, client=None, seed=0, autosave=False):
        self.client, self.seed, self.autosave = client, seed, autosave
        self.connection = None
        self.given = {}

    def request(self, url, data=None):
        """Send one request, and return its status, Location header and body."""
        method, body = ("GET", "") if data is None else ("POST", urlencode(data, doseq=True))
        if self.client:
            reply = self.client.generic(method, url, body, FORM_ENCODING)
            return reply.status_code, reply.get("Location"), reply.content.decode()
        parts = urlsplit(url)
        self.connection = self.connection or HTTPConnection(parts.netloc, timeout=120)
        target = parts._replace(scheme="", netloc="").geturl()
        try:
            self.connection.request(method, target, body.encode(), {"Content-Type": FORM_ENCODING})
            reply = self.connection.getresponse()
            return reply.status, reply.getheader("Location"), reply.read().decode()
        except BaseException:
            self.close()
            raise

    def close(self):
        if self.connection:
            self.connection.close()

    def open(self, url, data=None):
        status, location, html = self.request(url, data)
        if location:
            return self.open(urljoin(url, location))
        self.page = Page(url, status, html)
        return self.page

    def send(self, fields):
        """Submit the current page with exactly these fields beside its hidden ones."""
        return self.open(self.page.url, self.page.hidden | fields)

    def start(self, url):
        self.open(url)
        return self.send({"consent": "yes"})

    @property
    def link(self):
        """The private link."""
        return re.match(r".*/r/[^/]+/", self.page.url)[0]

    def choices(self, **by_key):
        """Diligent answers to the current page, apart from those given by question key."""
        fields = {}
        for name, asked in self.page.questions.items():
            if asked.options:
                fields[name] = asked.options[diligent_choice(asked.text, asked.options, self.seed)]
            elif asked.is_number:
                fields[name] = ""
            else:
                fields[name] = f"A few calm and friendly words from person {self.seed}."
            fields[name] = str(by_key.get(name.removeprefix("q-"), fields[name]))
        return fields

    def answer_page(self, **by_key):
        fields = self.choices(**by_key)
        for count in range(1, len(fields) + 1) if self.autosave else ():
            so_far = self.page.hidden | dict(list(fields.items())[:count])
            assert self.request(self.page.url + "save/", so_far)[0] == 204
        self.given |= {name.removeprefix("q-"): value for name, value in fields.items()}
        return self.send(fields)

    def finish(self, **by_key):
        while "stamp" in self.page.hidden:
            assert "another look" not in self.answer_page(**by_key).html
        assert self.page.status == 200, self.page.html
        return self.page


def take_survey(url, client=None, seed=0, autosave=False, **by_key):
    """Consent and answer every page. The participant is left on the closing page."""
    person = Participant(client, seed, autosave)
    try:
        assert "stamp" in person.start(url).hidden, person.page.html
        person.finish(**by_key)
    finally:
        person.close()
    return person
