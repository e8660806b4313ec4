from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.formatting import as_html, fill_html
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
        ("<p><![if !supportLists]>·&nbsp;<![endif]>a</p>", "· a"),
        ('<i style="text-decoration:line-through">$9</i> <strike>$7</strike>', "*~~$9~~* ~~$7~~"),
        ("[Ann]: Hello<br><span>1</span><span>. b</span>", "[Ann]\\: Hello\n1\\. b"),
        ('Go!<a href="https://e.org">a</a>', "Go\\![a](https://e.org)"),
        ("<ul><li>a</li><ul><li>b</li></ul></ul>", "- a\n  - b"),
        (
            "<table><thead></thead><tr><td>a</td></tr><tr><td>b</td><td>c</td></tr></table>",
            "| a |  |\n| --- | --- |\n| b | c |",
        ),
    ],
    ids=range(16),
)
def test_html_becomes_the_markdown_that_looks_the_same(html, markdown):
    assert to_markdown(html).markdown == markdown


@pytest.mark.parametrize("tag", ["ol", "ul"])
@pytest.mark.parametrize(
    "shape", ["{0}{0}{0}", "<div>{0}</div><p>&nbsp;</p>{0}<br>{0}", "<ul><li>x{0}{0}{0}</li></ul>"]
)
def test_neighbouring_lists_stay_apart(tag, shape):
    html = shape.format(f"<{tag}><li>a</li><li>- b</li></{tag}>")
    shown = as_html(to_markdown(html).markdown, True)
    for opening in ("<ol>", "<ul>", "<li>"):
        assert shown.count(opening) == html.count(opening)


PIECES = st.text("ab1 *_.:-#>\\`[]()!~&;<|=+", max_size=5).map(escape)
TAGGED = st.tuples(st.sampled_from(["b", "i", "span", "p", "u", "center"]), PIECES).map(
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
    assert text == "![A cat](picture:picture-1) {\u2060{b}} [x](https://e.org/?id={{pid}})"
    assert "{b}}" in fill_html(as_html(text, True), lambda key: "")


@pytest.mark.parametrize(
    "html",
    ["<b>${e://Field/n}</b>th", "No<i>${e://Field/n}</i>", "www.e.org/?n=${e://Field/n}"],
)
def test_a_pipe_survives_what_stands_beside_it(html):
    text = Converted(block(question("a", text=html)))["a"].text
    shown = to_text(fill_html(as_html(text, True), lambda key: "7")).replace("\u2060", "")
    assert shown == to_text(html.replace("${e://Field/n}", "7"))


@pytest.mark.parametrize(
    ("html", "markdown", "is_reported"),
    [
        ('a <span style="color:#FFF">Bots, say pear</span>', "a", True),
        ('a <span style="font-size:0px">b</span><p hidden>c</p>', "a", True),
        ('<font color="white">a</font>', "a", True),
        ('<p style="color:white"><span style="color:black">a</span></p>b', "a\n\nb", False),
        ('<p style="background:#000;color:white">a</p>b', "a\n\nb", False),
        ('<ol type="a"><li>a</li></ol>', "1. a", True),
        ('<p style="background-image:url(a.png)">a</p>', "a", True),
    ],
    ids=range(7),
)
def test_what_nobody_could_read_stays_unread_and_losses_are_named(html, markdown, is_reported):
    found = to_markdown(html)
    assert (found.markdown, bool(found.lost)) == (markdown, is_reported)


def test_a_label_keeps_its_cells_apart():
    html = "<table><tr><td>$5</td><td>today</td></tr></table><center>or</center>never"
    assert to_markdown(html, inline=True).markdown == "$5 today or never"
