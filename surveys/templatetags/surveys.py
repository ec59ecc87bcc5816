from django import template

from surveys.segmenting import wording

register = template.Library()
register.filter("percent", wording.percent)
register.filter("short", wording.short)
