"""Template tags that every page can use without loading them."""

from typing import Any

from django import template
from django.utils.safestring import SafeString

from common import slots

register = template.Library()


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str, subject: object = None) -> SafeString:
    return slots.render_slot(name, context["request"], subject)


@register.simple_tag(takes_context=True)
def studio_menu(context: template.Context) -> list[Any]:
    return slots.menu_for(context["request"])
