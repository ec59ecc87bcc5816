"""The survey tools whose one-row header is recognised, and the columns that each adds to the answers."""

import re
from collections.abc import Sequence

from surveys.engine.kinds import Kind

QUALTRICS, SURVEYMONKEY, TAGVINE = "Qualtrics", "SurveyMonkey", "Tagvine"
KOBO, ODK, TYPEFORM, MICROSOFT_FORMS, LIMESURVEY = "KoboToolbox", "ODK", "Typeform", "Microsoft Forms", "LimeSurvey"
XFORM_TOOLS = (KOBO, ODK)

# A tool is recognised by any one of its sets of titles.
SIGNATURES = {
    KOBO: [{"_uuid"}, {"_submission_time"}, {"_index"}, {"_validation_status"}, {"__version__"}],
    ODK: [{"meta-instanceid"}, {"meta/instanceid"}, {"submissiondate", "key"}, {"parent_key", "key"}],
    TYPEFORM: [{"submit date (utc)"}, {"#", "network id"}],
    MICROSOFT_FORMS: [{"id", "start time", "completion time"}],
    LIMESURVEY: [{"submitdate"}, {"lastpage"}, {"interviewtime"}, {"last page", "start language"}],
}
XFORM_DEVICE = "deviceid|simserial|subscriberid|username|audit(_url)?|(meta[-/].*|instancename)(?<!instanceid)"
# Dates and ids that are not listed here are detected by their values.
TOOL_COLUMNS = {
    KOBO: {
        Kind.ID: "_id|_uuid|_index",
        Kind.CONTACT: "phonenumber|_geolocation|(.*/)?_.*_(latitude|longitude|altitude|precision)",
        Kind.METADATA: f"{XFORM_DEVICE}|__?version_[_0-9]*|_(validation_status|status|submitted_by|notes|tags|duration"
        "|attachments|xform_id(_string)?|parent_index|parent_table_name|submission__.*)|formhub/uuid",
    },
    ODK: {
        Kind.ID: "key|meta[-/]instanceid",
        Kind.CONTACT: "phonenumber|.*-(latitude|longitude|altitude|accuracy)",
        Kind.METADATA: f"{XFORM_DEVICE}|submitter(id|name)|attachments(present|expected)|reviewstate|edits"
        "|formversion|parent_key|(?-i:Status)",
    },
    TYPEFORM: {Kind.ID: "#", Kind.METADATA: "response type|network id|tags|ending|utm_.*"},
    MICROSOFT_FORMS: {Kind.METADATA: "total points|quiz feedback|grade posted time|(points|feedback) - .*"},
    LIMESURVEY: {Kind.METADATA: r"refurl|interviewtime|grouptime\d+|(?-i:\w+Time)"},
}


def detect_tool(titles: Sequence[str]) -> str:
    keys = {title.lower() for title in titles}
    return next((tool for tool, signatures in SIGNATURES.items() if any(keys >= one for one in signatures)), "")


def get_tool_column_kind(tool: str, title: str) -> Kind | None:
    patterns = TOOL_COLUMNS.get(tool, {}) if len(title) < 300 else {}
    return next((kind for kind, pattern in patterns.items() if re.fullmatch(pattern, title, re.IGNORECASE)), None)
