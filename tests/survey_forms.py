"""Made-up questionnaires, for the usability tests."""

import csv

import pandas as pd

LABELS = ["", "Strongly Disagree", "disagree", "Neither agree nor disagree", "Agree", "STRONGLY AGREE"]
WORDING = [
    "I think that I would like to use the app frequently.",
    "I found the app unnecessarily complex.",
    "I thought the app was easy to use.",
    "I think that I would need the support of a technical person to be able to use the app.",
    "I found the various functions in the app were well integrated.",
    "I thought there was too much inconsistency in the app.",
    "I would imagine that most people would learn to use the app very quickly.",
    "I found the app very cumbersome to use.",
    "I felt very confident using the app.",
    "I needed to learn a lot of things before I could get going with the app.",
]
NUMBERED = [f"sus_{at:02}" for at in range(1, 11)]


def frame(header, *rows):
    return pd.DataFrame(rows, columns=header)


def save(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as out:
        csv.writer(out).writerows(rows)
