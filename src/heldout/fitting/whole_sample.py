"""Harrell's bootstrap scores each resample's fit on all rows, and not only on those that it left out."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from heldout.data.output import Output
from heldout.fitting.fits import FitLog, Fits, Wanted
from heldout.fitting.job import Job
from heldout.fitting.options import FitOptions
from heldout.plans.splits import Splits


class WholeSampleFits(Fits):
    """Its outputs are still the out-of-bag ones, so that no threshold or choice sees a training row."""

    def __init__(self, job: Job, options: FitOptions, log: FitLog) -> None:
        splits = self._out_of_bag = job.splits
        tests = [np.arange(splits.n_rows if size else 0) for size in splits.test_sizes]
        whole = Splits.of_tests(splits.design, splits.n_rows, tests, train=splits.training_rows)
        super().__init__(replace(job, splits=whole), options, log)

    def outputs(self, wanted: Wanted) -> dict[str, Output]:
        return {name: self._parted(output, wanted[name]) for name, output in super().outputs(wanted).items()}

    def _parted(self, output: Output, folds: Collection[int]) -> Output:
        splits = self._out_of_bag
        own = sorted(set(folds).intersection(splits.tested_folds))
        left_out = np.concatenate([splits.test(fold) + at * splits.n_rows for at, fold in enumerate(own)])
        return replace(output[left_out], apparent=output.apparent, refitted=output[None])
