"""Finds the threshold that turned scores into labels."""

from heldout.analysis.study import Study

_DEFAULT = 0.5


def applied_threshold(study: Study, model: str | None = None) -> float | None:
    """Of one model, or of all that give probabilities. None if no single number did it."""
    stated, positive = study.resampling.plan.threshold, study.task.positive
    if stated is not None:
        return None if isinstance(stated, str) else float(stated)
    if positive is None or study.source.predictions is None:
        return None
    outputs = study.outputs.values() if model is None else [study.outputs[model]]
    outputs = [output for output in outputs if output.are_probabilities]
    for output in outputs:
        assert output.scores is not None
        differs = (output.scores > _DEFAULT) != (output.predicted == positive)
        if (output.scores[differs] != _DEFAULT).any():  # models break ties as they like
            return None
    return _DEFAULT if outputs else None
