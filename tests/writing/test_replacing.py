import errno

import pytest

from heldout.errors import InputError
from heldout.writing.atomic import replacing


def test_the_target_changes_only_at_the_end(saved):
    target = saved("old")
    target.chmod(0o600)
    with replacing(target) as draft:
        draft.write_text("new")
        assert (target.read_text(), draft.suffix) == ("old", ".csv")
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(errno.ENOSPC, "No space"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failure_leaves_nothing_behind(saved, failure, raised):
    target = saved("old")
    with pytest.raises(raised), replacing(target) as draft:
        draft.write_text("half")
        raise failure
    assert target.read_text() == "old"
    assert list(target.parent.iterdir()) == [target]


def test_places_that_cannot_be_written(tmp_path):
    for target in (tmp_path, tmp_path / "absent" / "out.csv"):
        with pytest.raises(InputError, match="Cannot write"), replacing(target):
            pytest.fail("the block must not run")
