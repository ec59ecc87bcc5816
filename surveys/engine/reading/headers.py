"""The header rows of Qualtrics, SurveyMonkey, Google Forms, LimeSurvey and plain spreadsheets."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from common.tables.writing import as_typed
from surveys.engine.columns import answer_key
from surveys.engine.kinds import NOT_OFFERED_SUFFIX, Kind
from surveys.engine.reading.tools import QUALTRICS, SURVEYMONKEY, TAGVINE, detect_tool, get_tool_column_kind

# What our own export puts before and after the questions.
OWN_FIRST, OWN_LAST = ["respondent", "answered at"], ["segment number", "segment"]
IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:\s*["']([^"']*)""", re.IGNORECASE)
TIME_ZONE_KEY = re.compile(r"""["']timeZone["']\s*:\s*["']([^"']*)""")
UTC_TITLE = re.compile(r"_submission_time|.*[(\[ _](utc|gmt)[)\]]?", re.IGNORECASE)
CHOICE_ID = re.compile(r"QID\d+", re.IGNORECASE)  # sliders and text entries have a suffix
QUALTRICS_OWN = {
    "startdate": Kind.TIMESTAMP, "enddate": Kind.TIMESTAMP, "recordeddate": Kind.TIMESTAMP, "responseid": Kind.ID,
    **dict.fromkeys(["ipaddress", "recipientlastname", "recipientfirstname", "recipientemail"], Kind.CONTACT),
    **dict.fromkeys(["locationlatitude", "locationlongitude"], Kind.CONTACT),
    **dict.fromkeys(["status", "progress", "durationinseconds", "finished", "externalreference"], Kind.METADATA),
    **dict.fromkeys(["distributionchannel", "userlanguage", "qrecaptchascore"], Kind.METADATA),
    **dict.fromkeys(["externaldatareference", "responseset", "locationaccuracy", "qballotboxstuffing"], Kind.METADATA),
}  # fmt: skip
QUALTRICS_EXTRA = re.compile(
    r"_(first.click|last.click|page.submit|click.count|do|browser|version|operating.system|resolution)$"
    r"|(?-i:_DO_)|^q_(relevantid|duplicate|totalduration|url|terminateflag|datapolicy)",
    re.IGNORECASE,
)
OPEN_ENDED = "open-ended response"
PLAIN_PARTS = {"response", OPEN_ENDED}
TYPED_PART = re.compile(r"other \(please specify\)|(.*\]\s*\[)?comment", re.IGNORECASE)
BRACKETED = re.compile(r"(.*\S)\s*[\[［](.+)[\]］]")
REDCAP_BOX = re.compile(r"(.*\S) \(choice=(.+)\)|([a-z]\w*?)___(\w+)")


@dataclass(frozen=True)
class Heading:
    """A column of a grid or of a set of boxes has a `group`, its question, and a `part`, its row or box."""

    title: str
    group: str = ""
    part: str = ""
    kind: Kind | None = None
    named: bool = True
    code: str = ""  # the short name that Qualtrics puts above the wording
    is_added: bool = False  # by our own export
    label: str = ""  # the title before a suffix made it distinct
    is_typed: bool = False  # the header shows that respondents typed the answers
    is_choice: bool = False  # the header shows that they chose them
    time_zone: str = ""  # of the column's timestamps, if the header shows it

    @property
    def box_label(self) -> str:
        return self.part or self.label or self.title


def header_rows(rows: list[list[str]]) -> tuple[str, int]:
    """The tool whose header starts at the first row, or "", and the header's height."""
    first, second, third = ([cell.strip() for cell in row] for row in [*rows[:3], [], []][:3])
    if any(map(IMPORT_ID.match, third)):
        return QUALTRICS, 3
    if sum(_squash(a) == _squash(b) and _squash(a) in QUALTRICS_OWN for a, b in zip(first, second, strict=False)) > 1:
        return QUALTRICS, 2
    pairs = list(zip(first, second, strict=False))
    ids = [b for a, b in pairs if _squash(a) in ("respondentid", "collectorid")]
    if any(a and b.lower() in PLAIN_PARTS for a, b in pairs) or (
        ids and not any(ids) and any(b and not a for a, b in pairs)
    ):
        return SURVEYMONKEY, 2
    if {cell.lower() for cell in first}.issuperset(OWN_FIRST):
        return TAGVINE, 1
    return detect_tool(first), 2 if _has_subheadings(pairs, rows[2:]) else 1


def _has_subheadings(pairs: list[tuple[str, str]], body: list[list[str]]) -> bool:
    """Whether some headings span several subheadings, and all others span both rows, as merged cells do."""
    filled = [(index, top, bottom) for index, (top, bottom) in enumerate(pairs) if top or bottom]
    spanned = {index + step for index, top, _ in filled if not top for step in (-1, 0)}
    subheadings = [(index, bottom) for index, _, bottom in filled if index in spanned]
    return (
        0 < len(subheadings) < len(filled)
        and bool(body and filled[0][1])
        and all(bottom in ("", top) for index, top, bottom in filled if index not in spanned)
        and all(any(map(str.isalpha, text)) for _, text in subheadings)
        and not all(any(row[index : index + 1] == [text] for row in body) for index, text in subheadings)
    )


def read_headings(tool: str, header: list[list[str]]) -> list[Heading]:
    header = [[" ".join(cell.replace("\0", "").split()) for cell in row] for row in header]
    if tool == TAGVINE:
        return _tagvine(header[0])
    if tool == QUALTRICS:
        headings = _qualtrics(*header)
    elif len(header) == 2:
        headings = _read_two_row_header(*header)
    else:
        kinds = [get_tool_column_kind(tool, title) for title in header[0]]
        headings = [
            Heading(title, kind=kind) if kind else _bracketed(title)
            for title, kind in zip(header[0], kinds, strict=True)
        ]
    return _distinct([replace(one, time_zone="UTC") if UTC_TITLE.fullmatch(one.title) else one for one in headings])


def _squash(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _part_of(group: str, part: str) -> Heading:
    return Heading(f"{group} [{part}]", group, part, is_typed=len(part) < 300 and bool(TYPED_PART.fullmatch(part)))


def _bracketed(title: str) -> Heading:
    if len(title) >= 2_000:
        return Heading(title)
    if box := REDCAP_BOX.fullmatch(title):  # The title stays, because stored questions are matched by it.
        return Heading(title, box[1] or box[3], box[2] or box[4])
    parts = BRACKETED.fullmatch(title)
    return _part_of(parts[1], parts[2].strip()) if parts else Heading(title)


def _tagvine(titles: list[str]) -> list[Heading]:
    """A question keeps its title, even if that is “Segment”."""
    lowered = [title.lower() for title in titles]
    kinds = dict(zip(map(lowered.index, OWN_FIRST), (Kind.ID, Kind.TIMESTAMP), strict=True))
    last_places = {title: place for place, title in enumerate(lowered)}
    if last_places.keys() >= set(OWN_LAST):
        kinds |= {last_places[title]: Kind.METADATA for title in OWN_LAST}
    derived = {f"{title}{NOT_OFFERED_SUFFIX}" for title in titles}
    kinds |= {index: Kind.METADATA for index, title in enumerate(titles) if title in derived}
    order = sorted(range(len(titles)), key=kinds.__contains__)
    headings = [
        Heading(titles[at], kind=kinds[at], is_added=True) if at in kinds else _bracketed(as_typed(titles[at]))
        for at in order
    ]
    by_place = dict(zip(order, _distinct(headings), strict=True))
    return [by_place[place] for place in range(len(titles))]


def _read_two_row_header(questions: list[str], parts: list[str]) -> list[Heading]:
    headings, question = [], ""
    for own, part in zip(questions, parts, strict=True):
        question = own or question
        is_plain = part in ("", own) or part.lower() in PLAIN_PARTS
        headings.append(Heading(own, is_typed=part.lower() == OPEN_ENDED) if is_plain else _part_of(question, part))
    return headings


def _qualtrics(codes: list[str], texts: list[str], imports: list[str] | None = None) -> list[Heading]:
    """Columns of one question share its id. Two questions may share their wording, so the second gains its code."""
    ids = [parts[1] if (parts := IMPORT_ID.match(cell)) else "" for cell in imports or [""] * len(codes)]
    stems = [
        re.split(r"[_#-]", id)[0] if id else code.rpartition("_")[0] or code
        for id, code in zip(ids, codes, strict=True)
    ]
    sizes, owners = Counter(stems), dict[str, str]()
    headings = []
    for code, text, id, stem in zip(codes, texts, ids, stems, strict=True):
        question, _, part = text.removesuffix(" - Text").replace(" - Selected Choice", "").rpartition(" - ")
        if _squash(code) in QUALTRICS_OWN:
            headings.append(Heading(text or code, kind=QUALTRICS_OWN[_squash(code)]))
        elif QUALTRICS_EXTRA.search(id) or QUALTRICS_EXTRA.search(code):
            headings.append(Heading(code, kind=Kind.METADATA))
        elif sizes[stem] > 1 and question:
            repeated = owners.setdefault(question, stem) != stem
            headings.append(_part_of(f"{question} ({code.rpartition('_')[0] or code})" if repeated else question, part))
        else:
            headings.append(Heading(text.removesuffix(" - Selected Choice") or code))
    zones = [match[1] if (match := TIME_ZONE_KEY.search(cell)) else "" for cell in imports or [""] * len(codes)]
    return [
        replace(
            heading,
            code=code,
            is_typed=(id or code).upper().endswith("_TEXT"),
            is_choice=bool(CHOICE_ID.fullmatch(id)),
            time_zone=zone.replace("\\/", "/"),
        )
        for heading, code, id, zone in zip(headings, codes, ids, zones, strict=True)
    ]


def _distinct(headings: list[Heading]) -> list[Heading]:
    seen: Counter[str] = Counter()
    distinct = []
    for place, heading in enumerate(headings, start=1):
        base = title = heading.title or f"Column {place}"
        while seen[answer_key(title)]:
            seen[answer_key(base)] += 1
            title = f"{base} ({seen[answer_key(base)]})"
        seen[answer_key(title)] += 1
        distinct.append(replace(heading, title=title, named=bool(heading.title), label=heading.title))
    return distinct
