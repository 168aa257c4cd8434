"""What the parts of a diagnosis that fit a model again share: the fits, or else what was saved of them."""

from typing import TYPE_CHECKING

from heldout.analysis.findings import Diagnosis
from heldout.analysis.study import Study
from heldout.errors import InputError
from heldout.metrics.base import Metric

if TYPE_CHECKING:
    from heldout.fitting.refits import Refits


def saved_diagnosis(study: Study, metric: Metric, model: str) -> Diagnosis:
    """That of a loaded result, if it is of this model and metric. Or else an empty one."""
    own = study.diagnosis if study.training is None else None
    return own if own and (own.model, own.metric) == (model, metric.name) else Diagnosis(model, metric.name)


def refits_of(study: Study, metric: Metric, model: str) -> "Refits":
    if study.training is None:
        raise InputError(
            "This needs the features and the models, and the result holds only predictions. "
            "Run evaluate. Before saving, diagnose() (--diagnose) keeps what it finds."
        )
    metric.require_good_end()
    from heldout.fitting.refits import Refits  # this imports scikit-learn

    return Refits.of(study.training, model)
