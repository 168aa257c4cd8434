"""Finds the threshold that turned scores into labels."""

from heldout.analysis.study import Study
from heldout.data.output import Output

_DEFAULT = 0.5


def applied_threshold(study: Study, model: str | None = None) -> float | None:
    """Of one model, or of all that give probabilities. None if no single number did it."""
    given, positive = study.resampling.plan.threshold, study.task.positive
    if given is not None:
        return None if isinstance(given, str) else float(given)
    if positive is None or study.source.predictions is None:
        return None
    outputs = [output for name, output in study.outputs.items() if output.are_probabilities and model in (None, name)]
    return _DEFAULT if outputs and all(_follows_default(output, positive) for output in outputs) else None


def _follows_default(output: Output, positive: int) -> bool:
    """Ties aside, which models break as they like."""
    assert output.scores is not None
    agrees = (output.scores > _DEFAULT) == (output.predicted == positive)
    return bool(agrees.all() or (agrees | (output.scores == _DEFAULT)).all())
