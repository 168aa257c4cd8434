"""Coverage and false alarms of comparisons between confusion matrices: python -m benchmarks.unpaired"""

import numpy as np
from sklearn import metrics

import heldout

N_DRAWS = 2000
SCORERS = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1_macro": lambda *rows, **weights: metrics.f1_score(*rows, average="macro", **weights),
    "mcc": metrics.matthews_corrcoef,
}
EVEN, EVEN_WORSE = np.array([[0.43, 0.07], [0.1, 0.4]]), np.array([[0.35, 0.15], [0.13, 0.37]])
RARE, RARE_WORSE = np.array([[0.87, 0.03], [0.02, 0.08]]), np.array([[0.82, 0.08], [0.04, 0.06]])
FIVE, FIVE_WORSE = (np.eye(5) * right / 5 + (1 - right) / 25 for right in (0.8, 0.6))
DESIGNS = {
    "two classes, 50 and 50 rows": (EVEN, EVEN_WORSE, 50, 50),
    "two classes, 60 and 600 rows": (EVEN, EVEN_WORSE, 60, 600),
    "a tenth positive, 200 and 1,000 rows": (RARE, RARE_WORSE, 200, 1000),
    "five classes, 100 and 300 rows": (FIVE, FIVE_WORSE, 100, 300),
}


def true_value(name, shares):
    return SCORERS[name](*np.indices(shares.shape).reshape(2, -1), sample_weight=shares.ravel())


def drawn(rng, shares, size):
    return rng.multinomial(size, shares.ravel()).reshape(shares.shape)


def on_the_same_rows(rng, recalls, shared):
    """Two models on 200 rows. On the `shared` part of the rows, both find the same ones hard."""
    truth, hardness = rng.integers(2, size=200), rng.random((2, 200))
    hardness[1] = np.where(rng.random(200) < shared, *hardness)
    said = [
        np.where(own < np.take(recall, truth), truth, 1 - truth) for own, recall in zip(hardness, recalls, strict=True)
    ]
    return {name: metrics.confusion_matrix(truth, labels) for name, labels in zip("ab", said, strict=True)}


def main():
    rng = np.random.default_rng(2027)
    for design, (good, worse, n_a, n_b) in DESIGNS.items():
        gaps = {name: true_value(name, good) - true_value(name, worse) for name in SCORERS}
        covers, alarms, of_five = [], [], []
        for _ in range(N_DRAWS):
            equals = {f"m{at}": drawn(rng, good, size) for at, size in enumerate([n_a, n_b, n_a, n_b, n_a])}
            result = heldout.from_confusion(equals | {"worse": drawn(rng, worse, n_b)})
            found = {name: result.compare("m0", "worse", name).difference for name in SCORERS}
            covers.append([found[name].low <= gap <= found[name].high for name, gap in gaps.items()])
            alarms.append([result.compare("m0", "m1", name).p_value < 0.05 for name in SCORERS])
            of_five.append((heldout.from_confusion(equals).comparisons().verdict != "inconclusive").any())
        print(f"{design}: any false alarm among five models {np.mean(of_five):.1%}")
        for name, covered, alarmed in zip(SCORERS, np.mean(covers, 0), np.mean(alarms, 0), strict=True):
            print(f"  {name}: covers {covered:.1%}, false alarms {alarmed:.1%}", flush=True)
    for design, recalls, shared in [
        ("alike", [(0.8, 0.8), (0.8, 0.8)], 0.5),
        ("each good at another class", [(0.95, 0.55), (0.55, 0.95)], 0),
    ]:
        results = [heldout.from_confusion(on_the_same_rows(rng, recalls, shared)) for _ in range(N_DRAWS)]
        for name in ("accuracy", "balanced_accuracy"):
            alarmed = np.mean([result.compare("a", "b", name).p_value < 0.05 for result in results])
            print(f"the same rows, {design}: {name}: false alarms {alarmed:.1%}")


if __name__ == "__main__":
    main()
