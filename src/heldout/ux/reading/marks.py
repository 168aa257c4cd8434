"""The ways in which people write yes and no."""

_TICKS = ("✓", "✔", "✔️", "☑", "✅", "√")
YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", *_TICKS), 1.0),
    **dict.fromkeys(("no", "n", "false", "0", "✗", "✘", "❌", "☐"), 0.0),
}
SUCCESS = {
    **YES_OR_NO,
    **dict.fromkeys(("success", "successful", "succeeded", "s", "pass", "passed", "ok", "done", "solved"), 1.0),
    **dict.fromkeys(("complete", "completed", "correct"), 1.0),
    **dict.fromkeys(("fail", "failed", "failure", "f", "unsuccessful", "incomplete", "not completed"), 0.0),
    **dict.fromkeys(("incorrect", "gave up", "abandoned", "timeout", "timed out", "dnf"), 0.0),
}
FOUND = {**YES_OR_NO, **dict.fromkeys(("x", "×", "*", "•", "●", "+", "found"), 1.0), "f": 0.0}
"""In a matrix of who found what, a cross is a mark. As a task's outcome it could mean either."""
