"""Which usernames are valid, how they are stored, and which ones count as the same."""

import hashlib
import re
import unicodedata

import regex
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

MAX_USERNAME_LENGTH = 150

_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
# A username is part of an author's public URL, so it cannot be an e-mail address. Burmese stacks five marks.
_VALID_USERNAME = regex.compile(r"(?![.-])(?:\p{L}[\p{Mn}\p{Mc}]{0,6}|[\p{N}_.-])+")
_MARK_SEQUENCE = regex.compile(r"\p{M}{2,}")
# Cyrillic and Greek letters whose lower case is drawn like a Latin one, and Thai lakkhangyao, drawn like sara aa.
_HOMOGLYPHS = str.maketrans("аеорсухѕіјһԁԛԝӏοινρυϳɡıๅ", "aeopcyxsijhdqwloivpujgiา")
_EQUIVALENT_SEQUENCES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("(?<=[ij])\u0307", ""),  # the lower case of İ
        ("\u0e4d\u0e32([\u0e48-\u0e4b])", "\\1\u0e4d\u0e32"),  # a Thai tone mark typed after sara am
        ("\u0ecd\u0eb2([\u0ec8-\u0ecb])", "\\1\u0ecd\u0eb2"),  # the same in Lao
        ("\u0e36", "\u0e34\u0e4d"),  # Thai sara ue is drawn as sara i with nikhahit
        ("\u0e41", "\u0e40\u0e40"),  # Thai sara ae is drawn as two sara e
        ("\u0ec1", "\u0ec0\u0ec0"),  # the same in Lao
    )
]


def normalize_username(username: str) -> str:
    """Return the stored form. It is NFC, as Django's NFKC would split Thai sara am in two."""
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", username[: 4 * MAX_USERNAME_LENGTH]).lower())


def validate_username(username: str) -> None:
    normalized = normalize_username(username)
    if not _VALID_USERNAME.fullmatch(normalized):
        raise ValidationError(_("Use letters, digits, dots, hyphens and underscores."), code="invalid")
    if len(normalized) > MAX_USERNAME_LENGTH >= len(username):  # the field reports input that is itself too long
        raise ValidationError(_("That username is too long."), code="max_length")


def compute_username_key(username: str) -> str:
    """Return a digest shared by usernames that look alike. It is stored, so a change here needs a data migration."""
    skeleton = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", normalize_username(username)).lower())
    skeleton = skeleton.translate(_HOMOGLYPHS)
    for pattern, replacement in _EQUIVALENT_SEQUENCES:
        skeleton = pattern.sub(replacement, skeleton)
    # The marks on one letter are drawn alike in any order, and a repeated mark is drawn over itself.
    skeleton = _MARK_SEQUENCE.sub(lambda match: "".join(sorted(set(match[0]))), skeleton)
    return hashlib.sha256(skeleton.encode(errors="replace")).hexdigest()
