"""Finds the threshold that turned scores into labels."""

from heldout.analysis.study import Study
from heldout.data.predictions import Output

_DEFAULT = 0.5


def applied_threshold(study: Study, model: str | None = None) -> float | None:
    """Of one model, or of all that give probabilities. None if no single number did it."""
    given = study.resampling.plan.get("threshold")
    if given is not None:
        return None if isinstance(given, str) else float(given)
    if study.target.positive is None or not study.holds_rows:
        return None
    outputs = [study.output(name) for name in ([model] if model else study.models)]
    outputs = [output for output in outputs if output.are_probabilities]
    return _DEFAULT if outputs and all(_follows_default(output, study.target.positive) for output in outputs) else None


def _follows_default(output: Output, positive: int) -> bool:
    """Ties aside, which models break as they like."""
    assert output.scores is not None
    agrees = (output.scores > _DEFAULT) == (output.predicted == positive)
    return bool(agrees.all() or (agrees | (output.scores == _DEFAULT)).all())
