"""Strings planted in the whole-site fixture, to be looked for in what the site answers."""

import pytest

MARKUP = """'"><a id=planted href="/planted">x</a>"""
UNPUBLISHED = "zebrafish"
ANSWER = "walrus"

numbered_from_one = pytest.mark.django_db(transaction=True, reset_sequences=True)
