"""Following links and filling in forms, as a browser would."""

import re
from html.parser import HTMLParser
from urllib.parse import parse_qs, urldefrag, urlencode, urljoin, urlsplit

from django.urls import resolve

from tests.guards.routes import address, who_may


class Form:
    def __init__(self, method, url):
        self.method, self.url = method, url
        self.values, self.buttons, self.files = {}, [], []
        self.token = {}


class Document(HTMLParser):
    def __init__(self, url, html):
        super().__init__()
        self.url, self.html = url, html
        self.names, self.links, self.downloads, self.forms = set(), {}, [], []
        self._field = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        self.names |= {tag, *given}
        for link in filter(None, map(given.get, ("href", "hx-get"))):
            if link.startswith("data:"):
                self.downloads.append(link)
            else:
                self.links[urldefrag(urljoin(self.url, link)).url] = None
        if tag == "form":
            target = urldefrag(urljoin(self.url, given.get("action", ""))).url
            self.forms.append(Form(given.get("method", "get").lower(), target))
        elif self.forms:
            self._add_control(self.forms[-1], tag, given)

    def _add_control(self, form, tag, given):
        kind, name, value = given.get("type", tag), given.get("name"), given.get("value", "")
        if tag == "option" and self._field:
            if "selected" in given or self._field not in form.values:
                form.values[self._field] = value
        elif name == "csrfmiddlewaretoken":
            form.token = {name: value}
        elif not name:
            return
        elif tag == "button" or kind == "submit":
            form.buttons.append({name: value})
        elif kind == "file":
            form.files += [name] * ("required" in given)
        elif tag == "select":
            self._field = name
        elif tag == "textarea":
            self._field, form.values[name] = name, ""
        elif tag == "input" and ("checked" in given or name not in form.values):
            form.values[name] = value or "Plain" * ("required" in given)

    def handle_data(self, data):
        if self.lasttag == "textarea" and self._field:
            self.forms[-1].values[self._field] += data

    def handle_endtag(self, tag):
        if tag == "textarea":
            self.forms[-1].values[self._field] = self.forms[-1].values[self._field] or "Plain"
        if tag in ("select", "textarea"):
            self._field = None


def route_of(url):
    return resolve(urlsplit(url).path).route


def aspects(url):
    """What makes an address worth opening: a new route, study or key, or a new kind of query."""
    parts = urlsplit(url)
    match = resolve(parts.path)
    page = (match.route, match.kwargs.get("slug"), match.kwargs.get("key"))
    return {page, *((match.route, field_kind(name)) for name in parse_qs(parts.query))}


def field_kind(name):
    """The same for all the fields that a form makes in one loop."""
    family = re.match("(q|trait|phrase|initial-phrase)-", name)
    return family[0] if family else re.sub(r"\d+", "", name)


def crawl(world):
    """Each reply on the way from the table's routes through all their links, by address."""
    starts = [address(world, route) for route, (read, _) in who_may().items() if read != "-"]
    starts.remove("/health/")
    also = {world.import_done, f"/text/{world.own_text_model}/accuracy/"}
    waiting = [
        *starts,
        f"/praise/?{urlencode({'act': 'helped a friend', 'corpus': world.corpus.pk})}",
        *also,
    ]
    owner, admin = world.client("owner"), world.client("admin")
    replies, seen = {}, set()
    for url in waiting:
        is_ours = url.startswith("/") and not url.startswith(("/static/", "/studies/theirs/"))
        if not is_ours or (aspects(url) <= seen and url not in also) or url in replies:
            continue
        seen |= aspects(url)
        reply = replies[url] = (admin if url.startswith("/admin/") else owner).get(url)
        reply.body, reply.context = reply.getvalue(), None
        is_page = reply["Content-Type"].startswith("text/html")
        reply.document = Document(url, reply.body.decode() if is_page else "")
        waiting += reply.document.links
        waiting += [urldefrag(reply.url).url] if reply.status_code == 302 else []
    return replies
