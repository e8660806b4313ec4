import random
import re
from html import unescape

import pytest
from django.template.defaultfilters import linebreaks_filter, linebreaksbr
from hypothesis import given
from hypothesis import strategies as st

from surveys.core.formatting import ShownPicture, as_html, as_text, fill_html, show_pictures


@given(st.text("ab *<>&'\"\r\n"))
def test_plain_wording_looks_as_it_always_has(text):
    assert as_html(text, False) == linebreaks_filter(text)
    assert as_html(text, False, inline=True) == linebreaksbr(text)


@pytest.mark.parametrize("text", ["<script>x</script>", "[a](javascript:x)", "<a href=x>a</a>"])
def test_markdown_lets_in_no_markup_of_its_own(text):
    assert as_html(text, True).count("<") == len(["<p>", "</p>"])


def test_a_bare_address_becomes_a_link_that_opens_beside_the_survey():
    link = '<a href="https://example.org/help" target="_blank" rel="noreferrer">'
    assert link in as_html("Call https://example.org/help.", True)


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Open datei.py or README.md, schnell.Es eilt", None),
        ("See (www.example.org/a).", "http://www.example.org/a"),
        ("Ask help@example.org.", "mailto:help@example.org"),
    ],
)
def test_only_what_is_plainly_an_address_becomes_a_link(text, address):
    assert re.findall('href="(.*?)"', as_html(text, True)) == [address] * bool(address)


def test_a_label_does_not_start_a_list_but_longer_wording_may_hold_one():
    assert as_html("1. *Never*", True, inline=True) == "1. <em>Never</em>"
    assert "<li>one</li>" in as_html("Read:\n\n- one\n- two", True, inline=True)


def test_an_answer_in_a_link_stays_one_value_and_cannot_choose_the_site():
    html = as_html("[{{a}}](https://example.org/?id={{a}}) [b]({{a}}) [c](https://{{a}}/)", True)
    filled = fill_html(html, lambda key: '"&x=1')
    assert 'href="https://example.org/?id=%22%26x%3D1"' in filled
    assert (filled.count("&quot;&amp;x=1"), filled.count("%7B%7Ba%7D%7D")) == (1, 2)


def test_nothing_is_loaded_from_another_site():
    html = as_html("![A cat](https://example.org/cat.png) ![B](//example.org/b.png)", True)
    link = '<a href="https://example.org/cat.png" target="_blank" rel="noreferrer">A cat</a>'
    assert html == f"<p>{link} B</p>"


def test_a_table_scrolls_and_needs_no_inline_style():
    html = as_html("# Pay\n\n| a | b |\n|---|--:|\n| 1 | 2 |", True)
    assert html.startswith('<h2>Pay</h2>\n<div class="scroll" tabindex="0"><table>')
    assert '<td class="align-right">2</td>' in html


def test_alt_text_stays_text_and_the_wordings_own_comes_first():
    html = as_html('![](picture:a) !["x" <b> {{pet}}](picture:A) ![Gone](picture:b)', True)
    shown = show_pictures(html, {"a": ShownPicture("/a", '"Own"', 2, 1)})
    assert re.findall('alt="([^"]*)"', fill_html(shown, lambda key: '">')) == [
        "&quot;Own&quot;",
        "&quot;x&quot; &lt;b&gt; &quot;&gt;",
    ]
    assert ">Gone</span>" in shown


def test_the_shortcut_to_plain_words_agrees_with_the_parser():
    pieces = [*" \t\xa0a1.,:;!?#+-=>]()|{}'\"/$^", "www.", "é", "http:", "{{a}}", ".org", "*", "&"]
    draw = random.Random(0)
    for _ in range(500):
        text = "".join(draw.choices(pieces, k=draw.randint(0, 8)))
        parsed = unescape(re.sub("<[^>]*>", "", as_html(text, True, inline=True)))
        assert as_text(text, True) == parsed
