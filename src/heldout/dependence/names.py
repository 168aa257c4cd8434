"""What a column's name says about its role in the table."""

import re
from typing import Literal

from heldout.words import name_words

Mark = Literal["subject", "likely subject", "identifier", "cluster"]
"""How strongly a name says that rows with one value belong together.

subject         "patient", "user_id"
likely subject  "family", which may also be a size or a kind
identifier      "store_id": it names something, which may be a subject or a category
cluster         "school": subjects often come in these
"""

_ID = "id|ids|no|nr|nbr|num|number|code|name|key|uuid|guid|번호|아이디"
_SUBJECTS = (
    "subject|subj|sub|patient|pat|pt|participant|person|individual|speaker|respondent|volunteer|proband|paciente|sujet"
    "|환자|피험자|참가자|대상자|患者|被験者"
)
_LIKELY_SUBJECTS = (
    "user|customer|cust|client|student|pupil|child|infant|author|writer|donor|household|family|employee|member"
    "|athlete|player|driver|animal|rat|mouse|pig|cow|dog|사용자|고객|학생"
)
_CLUSTERS = (
    "school|classroom|teacher|hospital|clinic|ward|doctor|physician|site|centre|center|lab|village|district|community"
    "|commune|firm|company|store|herd|farm|litter|nest|plot|block|batch|plate|session|trial|recording|video|slide|device"
    "|machine|cluster|judge|rater|operator|worker|lot|pair|stratum|replicate|experiment|병원|학교"
)
_MARKS: dict[Mark, re.Pattern[str]] = {
    "subject": re.compile(
        rf"(?!(?:sub|pat|pt)$)(?:{_SUBJECTS})|id|uid|mrn|usubjid|등록번호"
        rf"|(?:.* )?(?:{_SUBJECTS}) ?(?:{_ID})|(?:.* )?(?:{_LIKELY_SUBJECTS}) ?(?:id|uuid|guid|key|번호|아이디)"
        rf"|id (?:{_SUBJECTS}|{_LIKELY_SUBJECTS})"
    ),
    "likely subject": re.compile(rf"(?:{_LIKELY_SUBJECTS})(?: ?(?:{_ID}))?|pid"),
    "identifier": re.compile(rf".* (?:id|uuid|guid)|id .*|(?:{_CLUSTERS}|case|sample|image|item|group) ?id"),
    "cluster": re.compile(rf"(?:{_CLUSTERS})(?: ?(?:{_ID}))?"),
}
_CATEGORIES = re.compile(
    r"\b(?:category|class|type|status|label|level|source|disposition|gender|sex|model|fold|repeat|run|version)\b"
)
_ROW_NUMBER = re.compile(r"(?:row|record|obs|observation|line) ?(?:id|index|idx|names?|no|nr|num|number)?|index|idx")
_NUMBERING = re.compile(rf"(?:.* )?(?:{_ID}|index|idx|case|serial|seq|sample)|순번|연번|level 0")
_CALENDAR = re.compile(
    r"\b(?:[a-z]?year|yr|date|datetime|timestamp|time|quarter|qtr|month|week|day|hour|period|wave|visit|epoch|step|trend|t)s?\b"
    r"|연도|년도|날짜|일자|일시|시간"
)
_BIRTH = re.compile(r"birth|born|\bdob\b|생년")
_MEASURE = re.compile(
    r"\b(?:age|size|count|n|dose|score|rating|rank|grade|weight|height|length|price|income|population|pct|percent)\b"
)
_KIND = re.compile(
    r"\b(?:type|kind|category|treatment|trt|condition|species|occupation|industry|zip|zipcode|postcode)\b"
)


def _plain(name: str) -> str:
    return " ".join(name_words(name))


def mark_of(name: str) -> Mark | None:
    plain = _plain(name)
    mark = next((mark for mark, pattern in _MARKS.items() if pattern.fullmatch(plain)), None)
    return None if mark == "identifier" and (_CATEGORIES.search(plain) or _CALENDAR.search(plain)) else mark


def names_a_row(name: str) -> bool:
    """As "rowIndex" and ".row" do, in predictions from R."""
    return bool(_ROW_NUMBER.fullmatch(_plain(name)))


def may_number_rows(name: str) -> bool:
    """As "No" and "serial" do, though "room number" and "price index" have a meaning."""
    return bool(_NUMBERING.fullmatch(_plain(name)))


def names_a_time(name: str) -> bool:
    return bool(_CALENDAR.search(_plain(name))) and not names_a_birth(name)


def names_a_year(name: str) -> bool:
    return _plain(name) in {"year", "yr", "연도", "년도"}


def names_a_birth(name: str) -> bool:
    return bool(_BIRTH.search(_plain(name)))


def names_a_kind(name: str) -> bool:
    """A category that new rows will have too, and that a model should know."""
    return bool(_KIND.search(_plain(name)))


def names_a_measure(name: str) -> bool:
    return bool(_MEASURE.search(_plain(name)))
