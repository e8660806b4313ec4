"""`{% load phrases %}`: Django's two translation tags, as they must work in a study's own words.

They keep Django's names and messages, so that `makemessages` finds them.
"""

from dataclasses import dataclass
from itertools import pairwise

from django import template
from django.template.base import FilterExpression, Parser, Token, TokenType
from django.utils.formats import localize
from django.utils.html import conditional_escape
from django.utils.safestring import mark_safe

from surveys.web.languages import gettext, ngettext

register = template.Library()


@register.simple_tag
def translate(message: str) -> str:
    return mark_safe(gettext(message.replace("%", "%%")).replace("%%", "%"))


@register.tag
def blocktranslate(parser: Parser, token: Token) -> template.Node:
    """Takes `with name=value`, `count name=value` with a `plural`, and `asvar name`."""
    words = token.split_contents()
    following = dict(pairwise(words))
    given = dict(word.split("=", 1) for word in words if "=" in word)
    forms, values = [""], {}
    while (part := parser.next_token()).contents != "endblocktranslate":
        if part.token_type is TokenType.TEXT:
            forms[-1] += part.contents.replace("%", "%%")
        elif part.token_type is TokenType.VAR:
            forms[-1] += f"%({part.contents})s"
            values[part.contents] = parser.compile_filter(given.get(part.contents, part.contents))
        elif part.contents == "plural":
            forms.append("")
        else:
            raise template.TemplateSyntaxError("A phrase holds only text and variables.")
    counted = following.get("count", "").partition("=")[2]
    count = parser.compile_filter(counted) if counted else None
    return Phrase(forms, values, count, following.get("asvar"))


@dataclass(eq=False)
class Phrase(template.Node):
    # The message, and its plural if it has a count.
    forms: list[str]
    values: dict[str, FilterExpression]
    count: FilterExpression | None
    stored_as: str | None

    def render(self, context: template.Context) -> str:
        if self.count:
            message = ngettext(self.forms[0], self.forms[1], self.count.resolve(context))
        else:
            message = gettext(self.forms[0])
        html = message % {
            name: conditional_escape(localize(value.resolve(context)))
            for name, value in self.values.items()
        }
        if not self.stored_as:
            return html
        context[self.stored_as] = mark_safe(html)
        return ""
