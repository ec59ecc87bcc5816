"""Errors that a person can act on. Pages, the API, commands and jobs show their message and no traceback."""

from collections.abc import Sequence
from dataclasses import dataclass


class InputError(Exception):
    """The input cannot be used. The message names the cause and, for a file, the place."""


class ConflictError(InputError):
    """Someone else changed the same thing first."""


class RateLimitError(InputError):
    """The same person has done this too often."""


@dataclass(frozen=True)
class Choice:
    """One value of an option. `preview` is a sample of the file as that value reads it."""

    value: str
    label: str
    preview: str = ""


class AmbiguousInputError(InputError):
    """A file can be read in several ways, and `option` selects one. A page offers `choices`; a command lists them."""

    def __init__(self, message: str, option: str, choices: Sequence[Choice]) -> None:
        super().__init__(message)
        self.option, self.choices = option, list(choices)
