"""A histogram's even bins over a range."""

import math
from fractions import Fraction

import numpy as np
import pytest
from shaders import manifest
from tool import DTYPES, outputs, passes, refused, results


@pytest.mark.parametrize("items, dtype, ends, bins", [
    ([0, 1, 3, 4, 6, 9, 50], "u4", "0:10", [2, 2, 1, 1]),
    ([0, 1, 3, 4, 6, 9, 50], "f4", "0:10", [2, 2, 1, 1]),
    ([-2e9, -5, 5, 2e9], "i4", "-2147483648:2147483647", [1, 1, 1, 1]),
    ([0, 2**62 - 1, 2**62, 2**64 - 1], "u8", "0:2^64", [2, 1, 0, 1]),
    ([-1, -1e-40, -0.0, 0, 1, np.nan, np.inf], "f4", "-1:1", [1, 1, 2, 0]),
    ([-0.0, 0.7, 0.69], "f4", "0:0.7", [1, 0, 0, 1]),
    ([-1e308, -1, 1e308], "f8", "-1.5e308:1.5e308", [1, 1, 0, 1]),
    ([0, 1, 1, 3, 4], "i8", "-0.5:3.5", [1, 2, 0, 1]),
    ([0, 7], "u4", "-9:-1", [0, 0, 0, 0])])
def test_known_bins(tmp_path, items, dtype, ends, bins):
    found = outputs(tmp_path, f"histogram --buckets 4 --range={ends}", np.array(items, dtype))
    assert found["output"].tolist() == bins


@pytest.mark.parametrize("name", DTYPES)
def test_items_on_and_beside_the_edges_are_binned_exactly(tmp_path, name):
    low, high = (3, 2**31 - 5) if name.endswith("32") else (2**40 + 3, 2**52 - 5)
    passes(f"histogram --type {name} --range {low}:{high} --buckets 77 --n 3000 --distribution extremes",
           "--save", tmp_path)
    items = np.load(tmp_path / "input.npy").tolist()
    if name == "f32":
        high = int(np.float32(high))
    bins = [math.floor((Fraction(item) - low) * 77 / (high - low))
            for item in items if low <= item < high]
    assert len(bins) > 500
    assert np.load(tmp_path / "output.npy").tolist() == np.bincount(bins, minlength=77).tolist()


def test_normal_floats_match_numpy(tmp_path):
    items = np.random.default_rng(5).normal(size=20_000).astype("f4")
    found = outputs(tmp_path, "histogram --buckets 100 --range=-2.5:3", items)
    assert np.array_equal(found["output"], np.histogram(items.astype("f8"), 100, (-2.5, 3))[0])


def test_generated_integers_fill_the_range(tmp_path):
    passes("histogram --type i64 --range=-50:50 --buckets 10 --n 5000 --save", tmp_path)
    bins = np.load(tmp_path / "output.npy")
    assert bins.sum() == 5000 and bins.min() > 400


def test_its_bins_go_on_in_a_chain():
    passes("histogram+scan --type f64 --range 0:1 --n 3000")


@pytest.mark.parametrize("flags, message", [
    ("--range 5:5", "LO must be less than HI"), ("--range 5", "not LO:HI"),
    ("--range 0:1e39 --type f32", "f32 cannot hold"), ("--range 1:1.00000001 --type f32", "same number"),
    ("--type f32", "with no range")])
def test_bad_ranges_are_refused(flags, message):
    assert message in refused("bench histogram " + flags)


@pytest.mark.parametrize("nudge, status", [(0, "pass"), (-0.01, "wrong")])
def test_a_users_shader_may_round_at_an_inner_edge(tmp_path, nudge, status):
    path = manifest(
        tmp_path, "histogram",
        "if (i >= n) return; float x = uintBitsToFloat(source[i]); if (!(x >= LO && x < HI)) return;\n"
        f"atomicAdd(target[min(int((x - LO) * (77 / (HI - LO)) + {nudge}), 76)], 1);", clear=["output"],
        defines={"LO": {"float": "range_low"}, "HI": {"float": "range_high"}}, supports={"type": "f32"},
        floats="finite")
    [result] = results("bench --n 3000 --range 0.3:0.9 --buckets 77 --distribution strays --samples 1 "
                       "--expect-fail * --kernel", path)
    assert result["status"] == status
