"""Contracts other than gpuprim's own, each verified as strictly as its definition allows."""

import numpy as np
import pytest
from shaders import changed, manifest
from tool import results

NAN, INF = np.nan, np.inf
FLOATS = {"float source[]": "input", "uint target[]": "values"}


def argmin(folder, wins, **keys):
    """One thread walks the items, and gives only the index."""
    return manifest(folder, "reduce",
                    f"if (i > 0) return; uint best = 0; for (uint j = 1; j < n; ++j) {{\n"
                    f"float x = source[j], y = source[best]; if ({wins}) best = j; }} target[0] = best;",
                    FLOATS, outputs=["values"], supports={"type": "f32", "op": "argmin"}, **keys)


def verdict(folder, path, items, *more):
    np.save(folder / "items.npy", np.array(items, "f4"))
    [result] = results("bench --samples 1 --expect-fail * --input", folder / "items.npy",
                       "--kernel", path, *more)
    return result


NUMPY = "!isnan(y) && (isnan(x) || x < y)"


@pytest.mark.parametrize("wins, keys, items, status", [
    ("x < y", {}, [4, 1, 1, 9], "pass"),
    ("x <= y", {}, [4, 1, 1, 9], "wrong"),
    ("x <= y", {"ties": "any"}, [4, 1, 1, 9], "pass"),
    ("x < y + 1", {"ties": "any"}, [4, 1, 1.5, 9], "wrong"),
    (NUMPY, {"floats": "numpy"}, [4, NAN, -2, 9], "pass"),
    (NUMPY, {}, [4, NAN, -2, 9], "wrong"),
    ("x < y", {"floats": "numpy"}, [4, NAN, -2, 9], "wrong"),
    (NUMPY, {"floats": "numpy"}, [0.0, -0.0, 3], "pass"),
    (NUMPY, {}, [0.0, -0.0, 3], "wrong"),
])
def test_an_argmin_that_gives_only_the_index(tmp_path, wins, keys, items, status):
    result = verdict(tmp_path, argmin(tmp_path, wins, **keys), items)
    assert (result["status"], result["params"]["outputs"]) == (status, "values")


def test_a_comparison_that_flushes_denormals_is_named_as_a_cause(tmp_path):
    path = manifest(
        tmp_path, "argsort",
        "if (i >= n) return; uint rank = 0;\n"
        "for (uint j = 0; j < n; ++j) rank += uint(key(j) < key(i) || key(j) == key(i) && j < i);\n"
        "target[rank] = i;", floats="finite", supports={"type": "f32"},
        declarations="float key(uint i) {"
                     " return (source[i] & 0x7F800000u) == 0 ? 0.0 : uintBitsToFloat(source[i]); }")
    [result] = results("bench --n 200 --distribution extremes --kernel", path, code=1)
    assert "may flush denormals" in result["message"]


def test_shaders_for_finite_floats_are_given_nothing_else(tmp_path):
    path = argmin(tmp_path, "x < y", floats="finite")
    found = results("bench --n 99 --distribution extremes,identity,lone --samples 1 --kernel",
                    f"builtin,{path}", "--type", "f32", "--op", "argmin")
    assert [result["status"] for result in found] == ["pass"] * 6
    np.save(tmp_path / "items.npy", np.array([1, INF], "f4"))
    [result] = results("bench --input", tmp_path / "items.npy", "--kernel", path, code=3)
    assert "finite floats only, and the item at index 1 is inf" in result["message"]


@pytest.mark.parametrize("tie, keys, status", [
    ("j < i", {"floats": "numpy"}, "pass"), ("j < i", {}, "wrong"),
    ("j > i", {"floats": "numpy"}, "wrong"), ("j > i", {"floats": "numpy", "stable": False}, "pass"),
    ("false", {"floats": "numpy", "stable": False}, "wrong")])
def test_a_sort_that_puts_every_nan_last(tmp_path, tie, keys, status):
    path = manifest(
        tmp_path, "radix-sort",
        "if (i >= n) return; uint rank = 0; float y = uintBitsToFloat(source[i]);\n"
        "for (uint j = 0; j < n; ++j) { float x = uintBitsToFloat(source[j]);\n"
        f"  rank += uint(x == y || isnan(x) && isnan(y) ? {tie} : x < y || isnan(y)); }}\n"
        "target[rank] = source[i];", **keys)
    assert verdict(tmp_path, path, [-NAN, 0.0, 2, -0.0, NAN, -INF])["status"] == status


@pytest.mark.parametrize("keys, status", [({"floats": "numpy"}, "pass"), ({}, "wrong")])
def test_a_running_minimum_that_a_nan_wins(tmp_path, keys, status):
    path = manifest(tmp_path, "scan",
                    "if (i >= n) return; float y = source[0]; for (uint j = 1; j <= i; ++j) {\n"
                    f"float x = source[j]; if ({NUMPY}) y = x; }} target[i] = y;",
                    {"float source[]": "input", "float target[]": "output"},
                    supports={"op": "min", "mode": "inclusive"}, **keys)
    assert verdict(tmp_path, path, [3, 0.0, -0.0, NAN, -5])["status"] == status


@pytest.mark.parametrize("store, status", [("if (!isnan(sum))", "wrong"), ("", "pass")])
def test_a_sum_that_is_nan_must_still_be_written(tmp_path, store, status):
    path = manifest(tmp_path, "reduce", "float sum = 0; for (uint j = 0; j < n; ++j) sum += source[j];\n"
                    f"if (i == 0) {store} total = sum;",
                    {"float source[]": "input", "float total": "output"})
    result = verdict(tmp_path, changed(path, groups=1), [1, NAN, 2])
    assert result["status"] == status
    assert ("expected an infinity or a NaN" in result.get("message", "")) == (status == "wrong")
