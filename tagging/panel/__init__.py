"""The tag panel beside the editor."""

from tagging.panel.choices import read_choices

__all__ = ["read_choices"]
