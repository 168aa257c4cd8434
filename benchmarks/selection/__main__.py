"""Times nested selection, and finds what its winners really score: python -m benchmarks.selection first|second

Each search is set against the first: `GridSearchCV` or, with an empty --peers, heldout without a race.
"""

import argparse
import time
import warnings
from collections import defaultdict

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import get_scorer

from benchmarks.selection.searches import GRIDS, PEERS, Problem, by_heldout, winners_of
from benchmarks.selection.tables import LARGE

ROWS_FOR_THE_TRUTH = 3000
SIZES = (500, 1000, 300)


def seconds_of(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def true_scores(problem, others):
    """By candidate and training set, on rows that no search saw. Then the standard error of the best on the sample."""
    trains = [*(train for train, _ in problem.splits), np.arange(len(problem.y))]
    scorer = get_scorer(problem.metric)

    def score(position):
        return [scorer(problem.fitted(position, rows), *others) for rows in trains]

    scores = np.array(Parallel(-1)(map(delayed(score), range(len(problem.settings)))))
    best, rng = problem.fitted(scores[:, -1].argmax(), trains[-1]), np.random.default_rng(0)
    draws = (rng.integers(len(others[1]), size=len(problem.y)) for _ in range(60))
    return scores, np.std([scorer(best, others[0][rows], others[1][rows]) for rows in draws], ddof=1)


def contest(problem, others, peers):
    """For each search: its seconds, its winners, and how far each falls short of the best, in standard errors."""
    scores, error = true_scores(problem, others)  # which also starts the workers
    found = {name: seconds_of(lambda name=name: PEERS[name](problem, -1)) for name in peers}
    for name, race in {"heldout, race=False": False, "heldout": "auto"}.items():
        selection, seconds = seconds_of(lambda race=race: by_heldout(problem, race))
        found[name] = winners_of(selection), seconds
    for name, (winners, seconds) in found.items():
        shortfalls = (scores.max(axis=0) - scores[winners, np.arange(len(winners))]) / error
        yield name, (seconds, winners, shortfalls)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", choices=LARGE)
    parser.add_argument("--samples", type=int, default=2, help="of each table")
    parser.add_argument("--only", default="", help="run only the grids whose name holds this text")
    parser.add_argument("--peers", nargs="*", default=list(PEERS), choices=PEERS)
    parser.add_argument("--metric", default="roc_auc", choices=("roc_auc", "accuracy"))
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Candidates | Search | Seconds | Ratio (least) | Same winner | Loss |\n|---|---|---:|---:|---:|---:|")
    for grid in filter(lambda name: options.only in name, GRIDS):
        runs = defaultdict(list)
        for table in LARGE[options.tables]:
            for seed in range(options.samples):
                rows, others = table.sample(SIZES[seed % len(SIZES)], seed, ROWS_FOR_THE_TRUTH)
                for name, run in contest(Problem(*GRIDS[grid], *rows, seed, options.metric), others, options.peers):
                    runs[name].append(run)
        full_seconds, full_winners, full_shortfalls = map(np.array, zip(*next(iter(runs.values())), strict=True))
        for name, of_search in runs.items():
            seconds, winners, shortfalls = map(np.array, zip(*of_search, strict=True))
            ratios = full_seconds / seconds
            ratio = f"{np.exp(np.log(ratios).mean()):.1f}x ({ratios.min():.1f})"
            losses = (shortfalls - full_shortfalls).mean(axis=1)
            loss = f"{losses.mean():.3f} ± {losses.std(ddof=1) / np.sqrt(len(losses)):.3f}"
            cells = f"{seconds.mean():.1f}", ratio, f"{(winners == full_winners).mean():.0%}", loss
            print(f"| {grid} | {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
