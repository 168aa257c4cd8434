"""`split` and `heldout split`."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_classification

from heldout import InputError, split

X, Y = make_classification(240, 6, n_informative=3, weights=[0.75], random_state=0)


def test_split_sizes_and_strata():
    y = np.arange(100) < 25
    parts = split(np.zeros((100, 1)), y, test_size=0.2, validation_size=0.08)
    assert [(len(rows), y[rows].sum()) for rows in parts] == [(72, 18), (8, 2), (20, 5)]
    assert sorted(np.concatenate(parts)) == list(range(100))


def test_split_by_group_and_by_time():
    key = np.random.default_rng(0).integers(20, size=240)
    by_group = [set(key[rows]) for rows in split(X, Y, groups=key, validation_size=0.2)]
    assert sum(map(len, by_group)) == 20
    train, validation, test = (key[rows] for rows in split(X, Y, time=key, validation_size=0.2))
    assert train.max() < validation.min() <= validation.max() < test.min()
    with pytest.raises(InputError, match="would cut"):
        split(X, time=key, groups=Y)


def test_split_files_keep_cells_and_overwrite_nothing(cli):
    lines = [f'00{row};1,50;"a;b";{"NA" if row % 3 else ""};{"xy"[row % 2]}' for row in range(50)]
    Path("in.csv").write_text("\n".join(["id;price;text;gap;y", *lines]))
    command = "split in.csv --target y --out parts"
    assert cli(f"{command} --validation 0.2")[0] == 0
    written = {path.name: path.read_text().splitlines() for path in Path("parts").iterdir()}
    assert sorted(line for content in written.values() for line in content[1:]) == sorted(lines)
    assert cli(f"{command} --seed 1")[0] == 2
    assert written == {path.name: path.read_text().splitlines() for path in Path("parts").iterdir()}
    assert cli(f"{command} --overwrite")[0] == 0
    assert sorted(path.name for path in Path("parts").iterdir()) == ["test.csv", "train.csv"]
