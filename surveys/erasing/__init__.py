"""Deleting a respondent, and every copy of what only they wrote."""
