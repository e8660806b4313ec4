"""Stand-ins for the panels, written from their researchers' documentation. None uses the network.

Each says what a researcher pastes into PerSense, sends a person to the study's link, and records
what their return means. They share no constant with PerSense, so a mistake in ours shows here.
"""

from urllib.parse import parse_qsl, urlsplit


class Prolific:
    """Fills in three placeholders. A signed-in person comes back with one of the study's codes."""

    MEANING = {"C1AAAAAA": "paid", "C2BBBBBB": "screened out", "C3CCCCCC": "asked to return"}
    EXIT = "https://app.prolific.com/submissions/complete"
    pasted = {
        "kind": "prolific",
        "complete": f"{EXIT}?cc=C1AAAAAA",
        "screened_out": "C2BBBBBB",
        "no_consent": "C3CCCCCC",
    }

    def send(self, link, number):
        person = f"{number:024x}"
        for name, value in (
            ("PROLIFIC_PID", person),
            ("STUDY_ID", "a" * 24),
            ("SESSION_ID", "b" * 24),
        ):
            link = link.replace("{{%" + name + "%}}", value)
        return link, person

    def receive(self, url, person):
        address, _, code = url.partition("?cc=")
        assert address == self.EXIT
        return self.MEANING[code]


class Connect:
    """Adds three parameters to the link. Each way of ending has a redirect URL of its own."""

    COMPLETE = "https://connect.example.org/participant/project/1A2B/complete"
    PARTIAL = "https://connect.example.org/participant/project/3C4D/complete"
    pasted = {"kind": "connect", "return_url": COMPLETE, "screen_out_url": PARTIAL}

    def send(self, link, number):
        person = f"{number:032X}"
        joint = "&" if "?" in link else "?"
        return f"{link}{joint}participantId={person}&assignmentId=A-1&projectId=P-1", person

    def receive(self, url, person):
        return {self.COMPLETE: "paid", self.PARTIAL: "screened out"}[url]


class Sona:
    """Fills in a survey code, and credits whichever code its client-side completion URL carries."""

    EXIT = "https://sona.example.org/webstudy_credit.aspx"
    pasted = {
        "kind": "sona",
        "return_url": f"{EXIT}?experiment_id=12&credit_token=0f1e2d&survey_code=XXXX",
    }

    def send(self, link, number):
        return link.replace("%SURVEY_CODE%", str(number)), str(number)

    def receive(self, url, person):
        expected = [("experiment_id", "12"), ("credit_token", "0f1e2d"), ("survey_code", person)]
        assert (url.partition("?")[0], parse_qsl(urlsplit(url).query)) == (self.EXIT, expected)
        return "paid"
