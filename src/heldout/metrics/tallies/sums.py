"""The sums tally: the weighted means of a few terms."""

from heldout.metrics.tallies.entries import Term


class Sums:
    """The tally of a metric that is a formula over means, as the RMSE is.

    Parameters
    ----------
    *terms : callable
        Each gets the entries, with their arrays `truth`, `predicted` and `scores`, and gives one number for each.
        The formula gets the terms' weighted means, in this order.

    Examples
    --------
    >>> from heldout import score
    >>> from heldout.metrics import Sums, metric
    >>> @metric(Sums(lambda entries: entries.predicted - entries.truth), best=0)
    ... def bias(mean_error):
    ...     return mean_error
    >>> score([1.5, 2.0, 4.5], [2.0, 2.5, 5.0]).estimate(bias).value
    0.5
    """

    def __init__(self, *terms: Term) -> None:
        self.terms = terms
