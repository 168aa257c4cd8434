"""How the rows were split, and why."""

from heldout.analysis.study import Study
from heldout.report.document import Block, Paragraph, Section
from heldout.report.plots.kinds import PLOTS
from heldout.report.plots.registry import PlotRequest
from heldout.report.sections.notes import shortcuts_in_words
from heldout.words import counted


def splits_section(study: Study, *more: str) -> Section:
    resampling, n_folds = study.resampling, study.resampling.n_folds
    sentences = [f"The plan was chosen because {reason}."] if (reason := resampling.plan.reason) else []
    if resampling.train_sizes is not None:
        low, high = int(resampling.train_sizes.min()), int(resampling.train_sizes.max())
        rows = counted(high, "row") if low == high else f"{low:,} to {counted(high, 'row')}"
        sentences.append(f"{'The split' if n_folds == 1 else f'Each of the {n_folds:,} splits'} trained on {rows}.")
    sentences += [*shortcuts_in_words(study), *more]
    blocks: list[Block] = [Paragraph(" ".join(sentences))] if sentences else []
    blocks += [] if resampling.fold is None else [PLOTS["splits"](PlotRequest(study))]
    return Section("How the data were split", blocks, is_folded=True)
