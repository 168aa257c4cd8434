"""Every file holds one matrix: of 60 rows that are no, 55 are called so, and of 40 that are yes, 28."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from heldout import InputError, from_confusion

COUNTS = [[55, 5], [12, 28]]
TRUTH = pd.Series(np.repeat(["no", "no", "yes", "yes"], np.ravel(COUNTS)), name="actual")
SAID = pd.Series(np.repeat(["no", "yes", "no", "yes"], np.ravel(COUNTS)), name="predicted")
AS_NUMBERS = (TRUTH == "yes").astype(int), (SAID == "yes").astype(int)
TELLING = {
    "crosstab": pd.crosstab(TRUTH, SAID).to_csv(),
    "crosstab, turned": pd.crosstab(SAID, TRUTH, margins=True).to_csv(),
    "crosstab of numbers": pd.crosstab(*AS_NUMBERS, margins=True).to_csv(),
    "crosstab, printed": str(pd.crosstab(SAID, TRUTH)),
    "crosstab of numbers, printed": str(pd.crosstab(*AS_NUMBERS[::-1], margins=True)),
    "caret": "Confusion Matrix and Statistics\n\n          Reference\nPrediction no yes\n       no  55  12\n"
    "       yes  5  28\n\n               Accuracy : 0.83\n                 95% CI : (0.7418, 0.8977)\n",
    "caret of numbers": "          Reference\nPrediction  0  1\n         0 55 12\n         1  5 28\n",
    "weka": "Kappa statistic   0.6352\n 0.917 0.300 0.821 no\n=== Confusion Matrix ===\n\n"
    "  a  b   <-- classified as\n 28 12 |  a = yes\n  5 55 |  b = no\n",
    "R's table": "      pred\ntruth  no yes\n   no  55   5\n   yes 12  28\n",
    "diagnostic table": ",No disease,Disease\nTest positive,5,28\nTest negative,55,12\n",
    "epiR's table": "          Outcome +    Outcome -      Total\nTest +           28            5         33\n"
    "Test -           12           55         67\nTotal            40           60        100\n",
    "corner": "Predicted \\ Actual;yes;no\nno;12;55\nyes;28;5\n",
    "corner with an arrow": "Predicted →,no,yes\nno,55,5\nyes,12,28\n",
    "in the labels": ",Actual: No,Actual: Yes,Total\nPredicted: No,55,12,67\nPredicted: Yes,5,28,33\nTotal,60,40,\n",
    "after the labels": "\tno (predicted)\tyes (predicted)\nno (true)\t55\t5\nyes (true)\t12\t28\n",
    "labels with spaces": str(pd.DataFrame(COUNTS, ["Actual 0", "Actual 1"], ["Predicted 0", "Predicted 1"])),
    "labels with underscores": pd.DataFrame(COUNTS, ["true_0", "true_1"], ["pred_0", "pred_1"]).to_csv(),
    "merged cells": "Results of model 2,,,\n,,True class,\n,,no,yes\nPredicted class,no,55,12\n,yes,5,28\n",
    "labels on two lines": ',"Predicted\nno","Predicted\nyes"\n"Actual\nno",55,5\n"Actual\nyes",12,28\n',
    "markdown": "| actual / predicted | no | yes |\n|---|--:|--:|\n| no | 55 | 5 |\n| yes | 12 | 28 |\n",
    "remarks": "Table 2\n\nactual,no,yes\nno,55,5\nyes,12,28\n\nAccuracy,0.83\nSource: the trial\n",
}
SILENT = {
    "bare": "55,5\n12,28\n",
    "spaces": "55 5\n12 28",
    "savetxt": "5.5e+01 5.0e+00\n1.2e+01 2.8e+01\n",
    "printed array": str(np.array(COUNTS)),
    "repr": repr(np.array(COUNTS)),
    "json": json.dumps(COUNTS, indent=1),
    "frame": pd.DataFrame(COUNTS).to_csv(),
    "frame without index": pd.DataFrame(COUNTS).to_csv(index=False),
    "frame, printed": str(pd.DataFrame(COUNTS)),
    "header only": "no,yes\n55,5\n12,28\n",
    "row labels only": "no,55,5\nyes,12,28\n",
    "write.table": '"no" "yes"\n"no" 55 5\n"yes" 12 28\n',
    "write.table with tabs": "no\tyes\nno\t55\t5\nyes\t12\t28\n",
    "a title that names no axis": "Model predictions\n,yes,no\nno,5,55\nyes,28,12\n",
    "a model in the corner": "Model,no,yes\nno,55,5\nyes,12,28\n",
    "other case": ",No,Yes\nno,55,5\nyes,12,28\n",
}


def assert_is_the_matrix(result):
    assert result.n == 100
    assert [result.estimate(name).value for name in ("recall", "specificity")] == pytest.approx([28 / 40, 55 / 60])


@pytest.mark.parametrize("form", TELLING)
def test_labels_tell_the_axes(form, saved):
    result = from_confusion(saved(TELLING[form]))
    assert_is_the_matrix(result)
    assert any("has the truth in its" in note for note in result.notes)


@pytest.mark.parametrize("form", SILENT)
def test_other_files_need_the_axis(form, saved):
    with pytest.raises(InputError, match="--truth-in rows or --truth-in columns"):
        from_confusion(saved(SILENT[form]))
    assert_is_the_matrix(from_confusion(saved(SILENT[form]), truth_in="rows"))
    assert from_confusion(saved(SILENT[form]), truth_in="columns").estimate("recall").value == pytest.approx(28 / 33)


def test_a_pivot_table_leaves_out_zeros(tmp_path):
    book = openpyxl.Workbook()
    rows = [["Count of id", "predicted"], ["actual", "a", "b", "c", "Grand Total"]]
    rows += [["a", 7, None, None, 7], ["b", 1, 8, None, 9], ["c", None, 2, 9, 11], ["Grand Total", 8, 10, 9, 27]]
    for row in [[], *rows]:
        book.active.append([None, *row])
    book.save(tmp_path / "pivot.xlsx")
    assert from_confusion(tmp_path / "pivot.xlsx").confusion().to_numpy().tolist() == [[7, 0, 0], [1, 8, 0], [0, 2, 9]]


@pytest.mark.parametrize("classes", [["on_target", "off_target"], ["real news", "real ads"]])
def test_a_class_may_be_named_like_an_axis(classes, saved):
    frame = pd.DataFrame(COUNTS, classes, classes)
    assert from_confusion(frame).confusion().to_dict() == frame.to_dict()
    with pytest.raises(InputError, match="which axis holds the truth"):
        from_confusion(saved(frame.to_csv(index=False)))


def test_an_array_file(tmp_path):
    np.save(tmp_path / "matrix.npy", COUNTS)
    assert_is_the_matrix(from_confusion(tmp_path / "matrix.npy", truth_in="rows"))


def test_a_first_row_like_the_first_column_is_no_header(saved):
    result = from_confusion(saved("10,0,1\n0,9,2\n1,3,8\n"), truth_in="rows")
    assert result.confusion().to_numpy().tolist() == [[10, 0, 1], [0, 9, 2], [1, 3, 8]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of counts"),
        (",no,yes\nno,92%,8%\nyes,30%,70%", "no rows of counts"),
        (",no,yes\nno,0.92,0.08\nyes,0.3,0.7", "Shares give no interval"),
        (",no,yes\nno,55,5\nyes,l2,28", '"l2" on line 3 is not a count'),
        ("9,1,2\n1,9,3\n2,x,y", "shape is|not a count"),
        ("no,yes,class\n55,5,no\n12,28,yes", '"no" on line 2 is not a count'),
        ("   dog big cat\nbig cat  5  55\ndog  28  12", "run together"),
        (",5\n12,28", "missing on line 1"),
        ("9,1,2\n1,9\n2,3,9", "missing on line 2"),
        (",no,yes\nno,55,\nyes,12,28", "missing on line 2"),
        (",no,yes\nno,55,5\nyes,12,", "missing on line 3"),
        (",no,yes,Total\nno,55,5,60\nyes,12,28,40\nTotal,67,33,101", '"Total" does not hold the sums'),
        (",no,yes,Errors\nno,55,5,5\nyes,12,28,12", 'Only the columns have "Errors"'),
        ("55,5,60\n12,28,40\n67,33,100", "sums of the others"),
        (",ill,well\nsick,55,5\nwell,12,28", "must name the same classes"),
        (",ill,well\nIll,55,5\nwell,12,28", "--case fold"),
        (",a,a\na,55,5\na,12,28", "twice"),
        (";no;yes\nno;1.055;5\nyes;12;28", "--decimal"),
        ("40,000\t5\n12\t28,000", "--decimal"),
        ("40.000;5\n12;28.000", "--decimal"),
        ("[[1 2]\n [3 4]]\n[[5 6]\n [7 8]]", "several matrices"),
        (",no,yes\nno,55,5\nyes,12,28\n\n,no,yes\nno,50,10\nyes,2,38", "must hold one matrix"),
        ("[[9 1 ... 0]\n [1 9 ... 0]\n ...\n [0 0 ... 9]]", r'"\.\.\." on line 1'),
        ("Predicted,no,yes\nno,55,12\nyes,5,28", "truth in its columns, but truth_in"),
        ("truth,said\n" + "1,0\n0,0\n1,1\n" * 3, "must be square|same classes|twice"),
    ],
)
def test_doubt_is_an_error_that_names_its_cause(text, message, saved):
    with pytest.raises(InputError, match=message):
        from_confusion(saved(text), truth_in="rows")


def test_the_command(cli, saved):
    saved(TELLING["caret"], "old.txt")
    saved("actual,yes,no\nyes,76,4\nno,10,110\n", "new.csv")
    code, out, _ = cli("score --confusion old.txt --confusion new.csv --metric recall --format json --save kept")
    [pair] = json.loads(out)["comparisons"]
    assert (code, pair["a"], pair["b"], pair["value"]) == (0, "old", "new", pytest.approx(28 / 40 - 76 / 80))
    printed = cli("report kept")[1]
    assert "truth in its columns" in printed and "unpaired" in printed


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score", "Name a file"),
        ("score m.csv --confusion m.csv", "not both"),
        ("score --confusion m.csv --by site", "does not go with --by"),
        ("score --confusion m.csv --threshold 0", "does not go with --threshold"),
        ("score --confusion m.csv --classes yes,No!", "but classes names"),
        ("score --confusion m.csv --report m.csv", "would replace the input"),
    ],
)
def test_the_command_refuses(command, message, cli, saved):
    saved(TELLING["crosstab"], "m.csv")
    code, _, error = cli(command)
    assert code == 2 and message in error


def test_a_positive_class_that_the_labels_do_not_tell_is_stated():
    assert 'Positive  "healthy". To look for "cancer"' in str(from_confusion([[9, 1], [3, 7]], ["cancer", "healthy"]))
    assert "Positive " not in str(from_confusion([[9, 1], [3, 7]], ["no", "yes"]))
