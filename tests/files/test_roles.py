from datetime import datetime

import numpy as np
import pytest

from heldout.errors import InputError
from heldout.files import ReadOptions, open_table

LONG_ID = 1234567890123456789


@pytest.mark.parametrize(
    ("role", "cells", "expected"),
    [
        ("label", ["None", "Mild", ""], ["None", "Mild", None]),
        ("label", ["+", "-"], ["+", "-"]),
        ("label", ["1", "0.0", " 1 ", "+1"], [1, 0, 1, 1]),
        ("label", ["Yes", "YES", "no", "Yes"], ["Yes", "Yes", "no", "Yes"]),
        ("label", ["caf\u00e9", " cafe\u0301\u00a0"], ["café", "café"]),
        ("label", ["it's", "a'); --"], ["it's", "a'); --"]),
        ("label", [LONG_ID, LONG_ID + 1], [LONG_ID, LONG_ID + 1]),
        ("label", ["2024_01", "2024_02"], ["2024_01", "2024_02"]),
        ("key", ["007", "7", "7.0"], ["007", "7", "7.0"]),
        ("key", [LONG_ID, LONG_ID + 1], [LONG_ID, LONG_ID + 1]),
        ("key", [LONG_ID, ""], [str(LONG_ID), None]),
        ("key", ["9" * 19, "1"], ["9" * 19, "1"]),
        ("number", ["1e-3", ".5", "NA", "n/a", "", "−2", "１２"], [0.001, 0.5, None, None, None, -2, 12]),
        ("number", ["0,5", "1.234,5", "1\u00a0000"], [0.5, 1234.5, 1000]),
        ("number", ["1,234.5", "2"], [1234.5, 2]),
        ("time", ["3", "1.5"], [3, 1.5]),
        ("time", [LONG_ID, LONG_ID + 1], [LONG_ID, LONG_ID + 1]),
        ("time", ["01/02/2024", "13/02/2024", ""], [datetime(2024, 2, 1), datetime(2024, 2, 13), None]),
        ("time", ["01/02/2024", "2/13/24"], [datetime(2024, 1, 2), datetime(2024, 2, 13)]),
        ("time", ["2024-03", "Apr 2024"], [datetime(2024, 3, 1), datetime(2024, 4, 1)]),
        ("feature", ["1", "?", "NA", "2.5"], [1, None, None, 2.5]),
        ("feature", ["Yes", "yes", "yes", "NA"], ["yes", "yes", "yes", "NA"]),
        ("feature", ["007", "7"], ["007", "7"]),
        ("feature", [LONG_ID, ""], [str(LONG_ID), None]),
        ("feature", ["2024-01-31", "NA"], [datetime(2024, 1, 31), None]),
        ("feature", [f"{2000 + n} Jan" for n in range(30)], [datetime(2000 + n, 1, 1) for n in range(30)]),
        ("label", [f"{2000 + n} Jan" for n in range(30)], [f"{2000 + n} Jan" for n in range(30)]),
        ("feature", ["2011-12", "2012-13"], ["2011-12", "2012-13"]),
        ("feature", ["1.5", "(2.5)", "3-"], [1.5, -2.5, -3]),
        ("label", ["1", "2-", "3-", "2"], ["1", "2-", "3-", "2"]),
        ("label", ["(1)", "(2)"], ["(1)", "(2)"]),
        ("time", ["31/12/68", "31/12/69"], [datetime(2068, 12, 31), datetime(1969, 12, 31)]),
        (
            "time",
            ["1998 Q2", "2024-W05", "1990M3"],
            [datetime(1998, 4, 1), datetime(2024, 1, 29), datetime(1990, 3, 1)],
        ),
        ("feature", ["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        ("feature", ["2", "3", "4", "5more"] * 5, ["2", "3", "4", "5more"] * 5),
    ],
)
def test_cells_are_read_for_their_role(column, role, cells, expected):
    assert column(cells, role) == expected


@pytest.mark.parametrize(
    "written",
    [
        "2024-01-31 14:05",
        "2024-01-31T14:05:00Z",
        "2024-01-31T23:05:00.000+09:00",
        "2024/1/31 14:05:00",
        "31.01.2024 14:05",
        "1/31/2024 2:05 PM",
        "31-Jan-24 14:05",
        "Wednesday, January 31st, 2024 2:05pm",
        "2024년 1월 31일 14:05",
    ],
)
def test_spellings_of_one_moment(column, written):
    assert column([written], "time") == [datetime(2024, 1, 31, 14, 5)]


@pytest.mark.parametrize(
    ("role", "cells", "message", "options", "expected"),
    [
        ("label", ["EU", "NA"], 'line 3.*--na-values "NA".*--na-values ""', {"na_values": ["NA"]}, ["EU", None]),
        ("key", ["EU", "NA"], "--na-values", {"na_values": []}, ["EU", "NA"]),
        ("label", ["1", "NA"], "--na-values", {"na_values": "NA"}, [1, None]),
        ("label", ["hid", "hId"], "--case fold.*--case keep", {"case": "keep"}, ["hid", "hId"]),
        ("feature", ["Aa", "aa"], "--case keep", {"case": "keep"}, ["Aa", "aa"]),
        ("key", ["Cat", "cat", "cat"], "line 3.*line 2", {"case": "fold"}, ["cat"] * 3),
        ("number", ["1,234", "5"], "--decimal", {"decimal": ","}, [1.234, 5]),
        ("feature", ["1,234", "5"], "--decimal", {"decimal": "."}, [1234, 5]),
        ("time", ["01/02/2024"], "--date-order", {"date_order": "dmy"}, [datetime(2024, 2, 1)]),
        ("feature", ["01/02/2024"], "--date-order", {"date_order": "mdy"}, [datetime(2024, 1, 2)]),
        ("label", ["1", "2", "3+"], 'line 4.*--as-text "x"', {"as_text": ["X"]}, ["1", "2", "3+"]),
        ("feature", ["1.5 kg", "2 kg"], "unit", {"as_text": ["x"]}, ["1.5 kg", "2 kg"]),
    ],
)
def test_doubt_names_the_option_that_settles_it(column, role, cells, message, options, expected):
    with pytest.raises(InputError, match=message):
        column(cells, role)
    assert column(cells, role, **options) == expected


@pytest.mark.parametrize(
    ("role", "cells", "options", "message"),
    [
        ("number", ["1", "10²", "1_0"], {}, r'"x" is not a number in 2 rows \(first: "10²" on line 3 of ".*data.csv"'),
        ("number", ["1", "NA"], {"na_values": []}, '"NA" on line 3'),
        ("number", ["1", "nan"], {"na_values": []}, '"nan" on line 3'),
        ("feature", ["0.5", "0,25"], {}, "mixes decimal points and commas"),
        ("feature", ["0.5", "0.25"], {"decimal": ","}, "does not fit the decimal mark"),
        ("feature", ["1/31/2024"], {"date_order": "dmy"}, "other way round"),
        ("feature", ["2024-01-30", "2024-01-31", "soon"], {}, '"soon" on line 4'),
        ("time", ["2024-01-31", "2024-02-30"], {}, '"2024-02-30" on line 3'),
    ],
)
def test_bad_cells_are_located(column, role, cells, options, message):
    with pytest.raises(InputError, match=message):
        column(cells, role, **options)


@pytest.mark.parametrize("role", ["label", "number", "feature", "time"])
def test_a_late_fraction_is_kept_and_a_late_word_is_an_error(column, role):
    integers = [row % 2 for row in range(29_999)]
    assert column([*integers, 0.5], role) == [*integers, 0.5]
    with pytest.raises(InputError, match='"oops" on line 30001'):
        column([*integers, "oops"], role)


def test_a_number_that_means_missing_rounds_no_id(column):
    assert column([LONG_ID, -999], "key", na_values=["-999"]) == [str(LONG_ID), None]
    assert column([0.5, -999], "number", na_values=["-999"]) == [0.5, None]


def test_label_columns_are_spelled_alike(saved, values):
    roles = {"y": "label", "p": "label"}
    path = saved("y,p\ncat,Cat\ncat,dog\n")
    with pytest.raises(InputError, match=r'column "y".*column "p"'):
        values(path, roles)
    assert values(path, roles, case="fold") == {"y": ["cat", "cat"], "p": ["cat", "dog"]}
    assert values(saved("y,p\n1,1\nother,1\n"), roles) == {"y": ["1", "other"], "p": ["1", "1"]}


def test_decimal_commas_elsewhere_decide_or_cast_doubt(saved, values):
    path = saved("a;b;c\n0,5;1,234;1.234\n")
    assert values(path, {"b": "number"}) == {"b": [1.234]}
    with pytest.raises(InputError, match="--decimal"):
        values(path, {"c": "number"})


def test_types(saved):
    columns = open_table(saved("a,b,c,d\n1,1,1,1\n")).read({"a": "label", "b": "key", "c": "number", "d": "feature"})
    assert [column.dtype for column in columns.values()] == [np.int64, np.int64, np.float64, np.int64]


@pytest.mark.parametrize("options", [{"case": "lower"}, {"decimal": ";"}, {"separator": "::"}, {"header_line": 0}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


def test_iso_moments_with_offsets(saved, values):
    path = saved("when,y\n2024-03-01T00:30:00.25+09:00,1\n2024-03-01 10:00:00Z,0\n2024-02-29T23:00:00-00:30,1\n")
    assert [moment.isoformat() for moment in values(path, {"when": "time"})["when"]] == [
        "2024-02-29T15:30:00.250000",
        "2024-03-01T10:00:00",
        "2024-02-29T23:30:00",
    ]


@pytest.mark.parametrize("slip", ["north.", "ｎｏｒｔｈ"])
def test_a_slip_of_typing_makes_no_new_key_in_silence(slip, saved, values):
    path = saved(f"site,y\nnorth,1\n{slip},0\nnorth,1\n")
    with pytest.raises(InputError, match="--case fold"):
        values(path, {"site": "key"})
    assert values(path, {"site": "key"}, case="fold")["site"] == ["north"] * 3
