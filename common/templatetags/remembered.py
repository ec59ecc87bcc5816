"""Django's `static` and `translate`, which work out a literal's text once per language instead of on every page."""

from collections.abc import Callable

from django import template
from django.template.base import Node, Parser, Token
from django.templatetags.i18n import do_translate
from django.templatetags.static import do_static
from django.utils.translation import get_language

register = template.Library()
Tag = Callable[[Parser, Token], Node]


class RememberedNode(Node):
    child_nodelists = ()

    def __init__(self, node: Node) -> None:
        self.node = node
        self.texts: dict[str | None, str] = {}

    def render(self, context: template.Context) -> str:
        language = get_language()
        if language not in self.texts:
            self.texts[language] = self.node.render(context)
        return self.texts[language]


def _remembering(tag: Tag) -> Tag:
    def compile_tag(parser: Parser, token: Token) -> Node:
        _name, *arguments = token.split_contents()
        is_literal = len(arguments) == 1 and arguments[0][0] in "'\"" and "|" not in arguments[0]
        return RememberedNode(tag(parser, token)) if is_literal else tag(parser, token)

    return compile_tag


register.tag("static", _remembering(do_static))
register.tag("translate", _remembering(do_translate))
