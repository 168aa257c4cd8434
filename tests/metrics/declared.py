"""Metrics that pickles name, as a user's module would hold them."""

from heldout import metrics


def price(c):
    return metrics.ratio(5 * c.fn + c.fp, c.n)


def is_wrong(entries):
    return 1.0 * (entries.truth != entries.predicted)


def wrong_share(mean):
    return mean


@metrics.metric(metrics.Confusion, best="low")
def decorated_price(c):
    return price(c)


@metrics.metric(needs="labels", best="low")
def decorated_function(truth, predicted):
    return (5 * (truth > predicted) + (truth < predicted)).mean()
