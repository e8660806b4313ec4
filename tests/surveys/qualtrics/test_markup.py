from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.formatting import as_html, as_text
from surveys.core.qualtrics.markup import to_markdown, to_text
from tests.surveys.qualtrics.files import Converted, block, question


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<b>Note:</b>read <b>a</b><strong>ll </strong>", "**Note**:read **all**"),
        ("<b><p>One</p><p>Two</p></b>", "**One**\n\n**Two**"),
        ('<b style="font-weight:normal">a <span style="font-weight: 700">b</span></b>', "a **b**"),
        ("<h2>Part 1</h2>a\n b<br>\n&nbsp; &nbsp; &nbsp;c", "**Part 1**\n\na b\nc"),
        ("<ul><li>a<ul><li>b</li></ul></li></ul>", "- a\n  - b"),
        ("<!--[if gte mso 9]><xml>x</xml><![endif]--><p>a<o:p></o:p></p>", "a"),
        ("<table><tr><td>a|b</td><td>c</td></tr></table>", "| a\\|b | c |\n| --- | --- |"),
        ("<table><tr><td><p>a</p><p>b</p></td></tr></table>", "a\n\nb"),
        (
            '<a href="javascript:x()">a</a> <a href="https://e.org/a b">b</a>',
            "a [b](https://e.org/a%20b)",
        ),
        ("<span>" * 1500 + "deep", "deep"),
    ],
    ids=range(10),
)
def test_html_becomes_the_markdown_that_looks_the_same(html, markdown):
    assert to_markdown(html).markdown == markdown


PIECES = st.text("ab1 *_.:-#>\\`[]()!~&;<|=+", max_size=5).map(escape)
TAGGED = st.tuples(st.sampled_from(["b", "i", "span", "p", "u"]), PIECES).map(
    lambda one: f"<{one[0]}>{one[1]}</{one[0]}>"
)


@given(st.lists(PIECES | TAGGED | st.just("<br>"), max_size=5).map("".join))
def test_participants_read_the_same_characters(html):
    shown = to_text(as_html(to_markdown(html).markdown, True))
    assert "".join(shown.split()) == "".join(to_text(html).split())


def test_pictures_await_upload_and_typed_braces_pipe_nothing():
    html = (
        '<img src="a.png" alt="A [cat]"> {{b}} <a href="https://e.org/?id=${e://Field/pid}">x</a>'
    )
    text = Converted(block(question("a", text=html)))["a"].text
    assert text == "![A cat](picture:picture-1) {\\{b}} [x](https://e.org/?id={{pid}})"
    assert "{{b}}" in as_text(text, True)
