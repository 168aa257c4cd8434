import gzip
import pickle
import sys
from datetime import datetime, timedelta
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from lightgbm import LGBMClassifier
from pyarrow import feather, parquet

import heldout
from heldout.errors import InputError

SOME_UUID = UUID("cfcd2084-95d5-65ef-66e7-dff9f98764da")
TABLE = pd.DataFrame({"y": pd.Categorical(["well", "sick", "well"], ["well", "sick"]), "x": [0.5, None, 2]})
TABLE = TABLE.assign(town=["Oslo", "Köln", "007"], day=pd.to_datetime(["2024-01-31", "2024-02-01", "2024-02-02"]))


def write_spss(path):
    coded = TABLE.assign(y=TABLE["y"].cat.codes.astype(float))
    pyreadstat.write_sav(coded, path, variable_value_labels={"y": {0: "well", 1: "sick"}})


def write_stream(path):
    table = pa.Table.from_pandas(TABLE)
    with pa.ipc.new_stream(path, table.schema) as stream:
        stream.write(table)


WRITERS = {
    "parquet": TABLE.to_parquet,
    "feather": TABLE.to_feather,
    "arrow stream": write_stream,
    "stata 114": lambda path: TABLE.to_stata(path, write_index=False),
    "stata 118": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "spss": write_spss,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_table_comes_back_with_its_types(tmp_path, kind):
    WRITERS[kind](path := str(tmp_path / "no suffix"))
    frame = heldout.read(path)
    assert frame["y"].dtype == "category"
    assert frame["x"].equals(TABLE["x"])
    assert frame.drop(columns="x").to_dict("list") == TABLE.drop(columns="x").to_dict("list")


def test_value_labels_give_way_to_codes_where_those_are_needed(tmp_path, values):
    coded = pd.DataFrame({"y": [0.0, 1.0], "guess": [1.0, 1.0], "age": [30.0, 99.0]})
    labels = {"y": {0: "well", 1: "sick"}, "age": {99: "99 or over"}}
    pyreadstat.write_sav(coded, path := str(tmp_path / "data.sav"), variable_value_labels=labels)
    assert values(path, {"y": "label", "age": "feature"}) == {"y": ["well", "sick"], "age": [30, 99]}
    assert values(path, {"y": "label", "guess": "label"}) == {"y": [0, 1], "guess": [1, 1]}
    assert values(path, {"y": "number"}) == {"y": [0, 1]}


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    write_spss(path := str(tmp_path / "data.sav"))
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match='"readstat" extra'):
        heldout.read(path)


@pytest.mark.parametrize(("zone", "hours"), [("Asia/Tokyo", 9), ("+05:30", 5.5)])
def test_zoned_nanoseconds_stay_apart(tmp_path, zone, hours):
    moments = pd.to_datetime(["2024-01-31 09:00:00.000000001", "2024-01-31 09:00:00.000000002"])
    pd.DataFrame({"at": moments.tz_localize(zone)}).to_parquet(path := tmp_path / "data.parquet")
    assert heldout.read(path)["at"].tolist() == list(moments - pd.Timedelta(hours=hours))


@pytest.mark.filterwarnings("ignore:Extension type")
@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (pa.array([timedelta(hours=25), timedelta(milliseconds=500)]), [90_000, 0.5]),
        (pa.array([b"caf\xc3\xa9", None]), ["café", None]),
        (pa.array([SOME_UUID.bytes, None], pa.binary(16)), [str(SOME_UUID), None]),
        (pa.array([1, 2**31 - 1], pa.date32()), [datetime(1970, 1, 2), None]),
        (pa.array([1, 1 - 2**63], pa.timestamp("us")), [datetime(1970, 1, 1, microsecond=1), None]),
        (pa.array(pd.Categorical(["a", None])), ["a", None]),
        (pa.array(pd.period_range("1970-01", periods=2, freq="M").array), [0, 1]),
    ],
    ids=["durations", "bytes", "uuid", "infinite date", "infinite time", "category with a gap", "periods"],
)
def test_rarer_types(tmp_path, values, write, stored, expected):
    write(pa.table({"x": stored}), path := tmp_path / "data")
    assert values(path, {"x": "feature"}) == {"x": expected}


@pytest.mark.filterwarnings("ignore::heldout.LeakWarning")
def test_lightgbm_takes_the_categories_of_a_file(tmp_path):
    shop = pd.Categorical(np.random.default_rng(0).choice(["north", "south"], 200))
    pd.DataFrame({"shop": shop, "y": shop.codes}).to_parquet(path := tmp_path / "data.parquet")
    result = heldout.evaluate(LGBMClassifier(verbose=-1), path, "y", cv=2, metrics="accuracy", independent=True)
    assert result.estimate("accuracy").value == 1


def test_numpy_arrays(tmp_path):
    np.save(tmp_path / "matrix.npy", np.array([[1, 0.5], [0, 0.25]], ">f4"))
    assert heldout.read(tmp_path / "matrix.npy").to_dict("list") == {"column 1": [1, 0], "column 2": [0.5, 0.25]}
    np.save(tmp_path / "records.npy", np.array([(b"cat", "2024-01-31")], [("y", "S3"), ("day", "M8[D]")]))
    assert heldout.read(tmp_path / "records.npy").to_dict("list") == {"y": ["cat"], "day": [datetime(2024, 1, 31)]}
    np.savez_compressed(tmp_path / "run.npz", y=["a", "b"], p=np.eye(2), s=[[1], [2]], seed=7)
    expected = {"y": ["a", "b"], "p.0": [1, 0], "p.1": [0, 1], "s": [1, 2]}
    assert heldout.read(tmp_path / "run.npz").to_dict("list") == expected


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"train": np.zeros(3), "test": np.zeros(2)}, r'"train" has the shape \(3,\)'),
        ({"images": np.zeros((2, 2, 2))}, r"\(2, 2, 2\)"),
        ({"y": np.array([{}, None])}, "pickle"),
    ],
)
def test_arrays_that_are_no_table(tmp_path, arrays, message):
    np.savez(path := tmp_path / "data.npz", **arrays)
    with pytest.raises(InputError, match=message):
        heldout.read(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps(TABLE), "Python pickle"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "R's own"),
        (gzip.compress(b"X\n\0\0\0\3"), "R's own"),
        (b"\xfd7zXZ\0", "xz"),
    ],
    ids=["pickle", "rda", "rds", "xz"],
)
def test_other_formats_are_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        heldout.read(saved(content, "data"))
