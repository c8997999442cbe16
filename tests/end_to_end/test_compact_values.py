"""Compact with values: the built-in kernels, and manifests with and without them."""

import numpy as np
import pytest
from shaders import changed, manifest
from tool import outputs, passes, plant, results, run

PLAIN = {"uint source[]": "input", "uint below": "below", "uint target[]": "output",
         "uint kept": "output_count"}
PAIRS = {**PLAIN, "uint ids[]": "input_values", "uint kept_ids[]": "values"}


def serial(folder, store, buffers, **keys):
    """A manifest whose one thread keeps the items from the last to the first."""
    body = f"kept = 0; for (uint j = n; j-- > 0;) if (source[j] < below) {{ {store} ++kept; }}"
    path = manifest(folder, "compact", body, buffers, groups=1, workgroup=1, stable=False,
                    supports={"type": "u32"}, constraints=["n <= 3000"])
    return changed(path, keys)


@pytest.mark.parametrize("kind, words", [
    ("f4", "--values u32 --param gather=1"),
    ("i8", "--values u32 --param gather=0 --param stall=2 --param patience=2"),
    ("u4", "--values u64 --algorithm count-scan-scatter --n 6000")])
def test_the_kept_items_keep_their_ids(tmp_path, kind, words):
    items = np.random.default_rng(1).integers(0, 300, 5003).astype(kind)
    found = outputs(tmp_path, f"compact --below 100 --workgroup 64 --items 5 {words}", items)
    assert np.array_equal(found["values"], np.flatnonzero(items < 100))
    assert np.array_equal(found["output"], items[items < 100])


def test_only_a_compact_with_values_names_them():
    plain, pairs = passes("compact --n 99 --values none,u32")
    assert plain["id"] == "compact/n=99" and "values" not in plain["params"]
    assert pairs["id"] == "compact/n=99/values=u32" and pairs["params"]["values"] == "u32"
    assert passes("radix-sort+compact --n 99")[0]["params"]["values"] == "none"


def test_check_finds_a_fault_in_the_values_alone(tmp_path):
    plant(tmp_path, "store_value", "", under="select/values")
    found = results("check compact --type u32 --n 99 --algorithm lookback --subgroup auto "
                    "--workgroup 16 --items 2 --kernel-dir", tmp_path, code=1)
    assert {result["params"].get("values") for result in found
            if result["status"] == "wrong"} == {"u32", "u64"}


@pytest.mark.parametrize("store, code", [
    ("kept_ids[kept] = ids[j];", 0),
    ("kept_ids[kept] = j;", 1),
    # Both outputs hold the right numbers, but not side by side.
    ("kept_ids[kept] = kept_ids[0]; kept_ids[0] = ids[j];", 1)])
def test_a_manifest_in_any_order_must_keep_its_pairs(tmp_path, store, code):
    path = serial(tmp_path, "target[kept] = source[j];" + store, PAIRS)
    [result] = results("bench --n 99 --samples 1 --kernel", path, code=code)
    assert result["params"]["values"] == "u32"
    assert code == 0 or result["mismatch"]["buffer"] == "values"


def test_a_manifests_own_buffer_may_be_called_values(tmp_path):
    path = serial(tmp_path, "spare[j] = source[j]; target[kept] = spare[j];",
                  {**PLAIN, "uint spare[]": "values"})
    changed(path, {"buffers": {"values": "4 * n"}})
    [result] = passes("--n 99 --kernel", path)
    assert "values" not in result["params"]
    assert "values=" not in run("check --dry-run --kernel", path).stdout
