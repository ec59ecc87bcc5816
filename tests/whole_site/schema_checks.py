"""A check for Schemathesis. Its own counts every 400 as a mismatch, though "Comments are closed" is none."""

import re

import schemathesis

# DRF's and Django's words for what a schema can say: types, choices, bounds and required fields.
OF_THE_SCHEMA = re.compile(r"Ensure this|is required|valid choice|valid (string|boolean)|may not be null|Expected a")


@schemathesis.check
def what_fits_the_schema_passes_its_fields(ctx, response, case):
    if response.status_code == 400 and case.meta and case.meta.generation.mode.is_positive:
        is_the_surveys_rule = response.text.startswith('{"answers":{')
        assert is_the_surveys_rule or not OF_THE_SCHEMA.search(response.text), "The schema allows what a field refuses."
