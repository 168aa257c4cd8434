"""Finds the values that other tools computed on public data. HELDOUT_REFERENCE names their folder."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("HELDOUT_REFERENCE", ""))
MODELS, USABILITY = ROOT / "models", ROOT / "usability"
needs_reference = pytest.mark.skipif(not (MODELS / "expected.json").exists(), reason="HELDOUT_REFERENCE is not set")


def expected_case(name):
    return next(case["expected"] for case in json.loads((MODELS / "expected.json").read_text()) if case["id"] == name)
