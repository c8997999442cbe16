"""argsort, whose passes leave out the work that sorted keys and given values would need."""

import numpy as np
import pytest
from shaders import manifest
from tool import outputs, passes, refused, results

TILE = "--workgroup 32 --items 4"


@pytest.mark.parametrize("order, indices", [("ascending", [5, 2, 0, 1, 3, 4]),
                                            ("descending", [1, 3, 4, 0, 2, 5])])
def test_ties_keep_their_order(tmp_path, order, indices):
    found = outputs(tmp_path, f"argsort {TILE} --order {order}", np.array([2, 5, 1, 5, 5, -1], "f4"))
    assert found.keys() == {"input", "output"}
    assert found["output"].dtype == np.uint32 and found["output"].tolist() == indices


@pytest.mark.parametrize("setup", ["--algorithm all", "--param aligned_runs=1 --param stall=3",
                                   "--param rounds=3 --param stall=3"])
def test_any_passes_may_be_the_first_the_packing_and_the_last(tmp_path, setup):
    keys = np.random.default_rng(1).integers(0, 2**32, 777).astype("u4")
    for varying in range(16):
        mask = sum(0xFF << 8 * digit for digit in range(4) if varying >> digit & 1)
        np.save(tmp_path / f"{varying}.npy", keys & np.uint32(mask))
    passes(f"argsort {TILE} {setup} --input", ",".join(map(str, tmp_path.glob("*.npy"))))


def test_wide_keys_the_top_digit_route_and_a_count():
    found = passes(f"argsort {TILE} --type i64 --n 9000 --count 7001 --distribution uniform,extremes "
                   "--param finish_items=3 --param misjudge=1")
    assert {result["params"]["finish_items"] for result in found} == {3}


def test_it_can_only_end_a_chain():
    passes(f"compact+argsort {TILE} --n 999 --type f32 --distribution depth")
    assert "argsort gives indices" in refused("bench argsort+scan")


@pytest.mark.parametrize("stable, status", [(True, "wrong"), (False, "pass")])
def test_a_users_argsort_that_reverses_ties(tmp_path, stable, status):
    path = manifest(
        tmp_path, "argsort",
        "if (i >= n) return; uint rank = 0;\n"
        "for (uint j = 0; j < n; ++j)\n"
        "  rank += uint(source[j] < source[i] || source[j] == source[i] && j > i);\n"
        "target[rank] = i;", stable=stable)
    [result] = results("bench --n 200 --distribution few-unique --samples 1 --expect-fail *",
                       "--kernel", path)
    assert result["status"] == status
