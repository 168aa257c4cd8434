"""What a column's name says about its role in the table."""

import re
from collections.abc import Callable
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
    "subject|subj|sub|patient|pat|pt|participant|person|individual|speaker|respondent|volunteer"
    "|proband|paciente|sujet|환자|피험자|참가자|대상자|患者|被験者"
)
_LIKELY_SUBJECTS = (
    "user|customer|cust|client|student|pupil|child|infant|author|writer|donor|household|family"
    "|employee|member|athlete|player|driver|animal|rat|mouse|pig|cow|dog|사용자|고객|학생"
)
_CLUSTERS = (
    "school|classroom|teacher|hospital|clinic|ward|doctor|physician|site|centre|center|lab|village"
    "|district|community|commune|firm|company|store|herd|farm|litter|nest|plot|block|batch|plate"
    "|session|trial|recording|video|slide|device|machine|cluster|judge|rater|operator|worker|lot"
    "|pair|stratum|replicate|experiment|병원|학교"
)
_MARKS: dict[Mark, re.Pattern[str]] = {
    "subject": re.compile(
        rf"(?!(?:sub|pat|pt)$)(?:{_SUBJECTS})|id|uid|mrn|usubjid|등록번호"
        rf"|(?:.* )?(?:{_SUBJECTS}) ?(?:{_ID})|id (?:{_SUBJECTS}|{_LIKELY_SUBJECTS})"
        rf"|(?:.* )?(?:{_LIKELY_SUBJECTS}) ?(?:id|uuid|guid|key|번호|아이디)"
    ),
    "likely subject": re.compile(rf"(?:{_LIKELY_SUBJECTS})(?: ?(?:{_ID}))?|pid"),
    "identifier": re.compile(rf".* (?:id|uuid|guid)|id .*|(?:{_CLUSTERS}|case|sample|image|item|group) ?id"),
    "cluster": re.compile(rf"(?:{_CLUSTERS})(?: ?(?:{_ID}))?"),
}
_CATEGORIES = "category|class|type|status|label|level|source|disposition|gender|sex|model|fold|repeat|run|version"
_ROW = "(?:row|record|obs|observation|line) ?(?:id|index|idx|names?|no|nr|num|number)?"
_CALENDAR = (
    r"\b(?:[a-z]?year|yr|date|datetime|timestamp|time|quarter|qtr|month|week|day|hour|period"
    r"|wave|visit|epoch|step|trend|t)s?\b|연도|년도|날짜|일자|일시|시간"
)
_MEASURES = "age|size|count|n|dose|score|rating|rank|grade|weight|height|length|price|income|population|pct|percent"
_KINDS = "type|kind|category|treatment|trt|condition|species|occupation|industry|zip|zipcode|postcode"


def _plain(name: str) -> str:
    return " ".join(name_words(name))


def _test_for(pattern: str) -> Callable[[str], bool]:
    """Whether a name, as lower-case words, holds the pattern."""
    compiled = re.compile(pattern)
    return lambda name: bool(compiled.search(_plain(name)))


names_a_row = _test_for(rf"^(?:{_ROW}|index|idx)$")
"""As "rowIndex" and ".row" do, in predictions from R."""
may_number_rows = _test_for(rf"^(?:(?:.* )?(?:{_ID}|index|idx|case|serial|seq|sample)|순번|연번|level 0)$")
"""As "No" and "serial" do, though "room number" and "price index" have a meaning."""
names_a_kind = _test_for(rf"\b(?:{_KINDS})\b")
"""A category that new rows will have too, and that a model should know."""
names_a_model = _test_for(r"^(?:model|llm|system|checkpoint|recipe)(?: ?(?:id|name))?$")
names_a_run = _test_for(r"^(?:train(?:ing)? |random )?(?:seed|run)(?: ?(?:id|no|number))?$")
names_a_cost = _test_for(
    r"^(?!.*\b(?:free|no|score|acc|accuracy|per (?:cost|price|time|ms|seconds)"
    r"|tokens per (?:s|sec|second|min|minute|hour|dollar|usd))\b).*\b"
    r"(?:latency|loss|cost|price|error|time|duration|seconds|ms|perplexity|ppl|nll|wer|cer|mse|mae|toxicity"
    r"|ttft|tpot|tokens|memory|hallucinat\w*|toxic|failures?|failed|violations?|regret|errors|costs)\b"
)
names_a_measure = _test_for(rf"\b(?:{_MEASURES})\b")
names_a_year = _test_for("^(?:year|yr|연도|년도)$")
names_a_birth = _test_for(r"birth|born|\bdob\b|생년")
_names_a_period = _test_for(_CALENDAR)
_names_a_category = _test_for(rf"\b(?:{_CATEGORIES})\b|{_CALENDAR}")


def names_a_time(name: str) -> bool:
    return _names_a_period(name) and not names_a_birth(name)


def mark_of(name: str) -> Mark | None:
    plain = _plain(name)
    mark = next((mark for mark, pattern in _MARKS.items() if pattern.fullmatch(plain)), None)
    return None if mark == "identifier" and _names_a_category(name) else mark
