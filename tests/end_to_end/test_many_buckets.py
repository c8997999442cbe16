"""Histograms and bucket sorts with more buckets than shared memory or a byte holds."""

import numpy as np
import pytest
from tool import outputs, passes, results


def skewed(buckets):
    return (np.random.default_rng(3).zipf(1.2, 30011) % buckets).astype("u4")


def test_bins_that_do_not_fit_in_shared_memory_are_counted_in_slices(tmp_path):
    keys = skewed(50000)
    found = outputs(tmp_path, "histogram --buckets 40001 --algorithm shared-bins", keys)
    assert np.array_equal(found["output"], np.bincount(keys, minlength=50000)[:40001])


@pytest.mark.parametrize("buckets, flags", [
    (65536, "--values none --algorithm counting"),
    (1000, "--algorithm counting --workgroup 32 --items 6 --param digit_bits=10 --param rounds=2"),
    (3000, "--algorithm onesweep")])
def test_a_bucket_sort_matches_numpy(tmp_path, buckets, flags):
    keys = skewed(buckets)
    found = outputs(tmp_path, f"bucket-sort --buckets {buckets} {flags}", keys)
    assert np.array_equal(found["output"], np.sort(keys))
    assert np.array_equal(found["offsets"], np.searchsorted(np.sort(keys), np.arange(buckets + 1)))
    assert "none" in flags or np.array_equal(found["values"], np.argsort(keys, kind="stable"))


def test_digits_are_as_narrow_as_the_passes_allow():
    found = passes("bucket-sort --algorithm onesweep --n 1000 --buckets 2,1000 --workgroup 32 --items 4")
    assert [result["params"]["digit_bits"] for result in found] == [4, 5]


def test_a_large_late_stage_runs_only_in_the_simulator():
    words = "bench bucket-sort --algorithm counting --n 9 --workgroup 64 --items 28 --param late_stage=1"
    [result] = results(words, code=3)
    assert result["status"] == "skipped" and "at most 15 items" in result["message"]
    assert results(words + " --device sim")[0]["status"] == "pass"
