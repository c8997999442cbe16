import numpy as np
import pytest
from tool import NATIVE_DRIVERS, outputs, passes, results

TILE = "--workgroup 32 --items 4"  # 128 items
EDGES = "0,1,2,3,5,7,9,15,17,127,128,129,2^14-1,2^14,2^14+1"


@pytest.mark.parametrize("driver", NATIVE_DRIVERS)
def test_edge_sizes_and_levels(driver):
    found = passes(f"scan,reduce,copy --algorithm all {TILE} --n {EDGES}", driver=driver)
    assert {r["params"]["subgroup_mode"] for r in found} == {"native"}


@pytest.mark.parametrize("driver", NATIVE_DRIVERS)
def test_more_subgroups_than_lanes(driver):
    passes("scan,reduce --algorithm all --workgroup 256 --n 100000 --type u64", driver=driver)


@pytest.mark.parametrize("primitive", ["scan", "reduce"])
def test_every_type_and_operator(primitive):
    passes(f"{primitive} {TILE} --n 1001 --type u32,i32,f32,u64,i64,f64 --op sum,min,max "
           "--distribution normal,extremes")


def test_every_subgroup_size():
    found = passes("scan,reduce --subgroup all --n 10003 --items 3")
    assert [r["params"]["subgroup_mode"] for r in found[:7]] == [
        "emulated", "emulated", "native", "emulated", "emulated", "emulated", "emulated"]


def test_a_misreported_subgroup_is_emulated_and_warned_of():
    for result in passes("scan,reduce --n 10003", driver="misreporting"):
        assert result["params"]["subgroup_mode"] == "emulated"
        assert "32 lanes but runs 16" in result["warnings"][0]
    results("bench scan --n 9 --samples 1 --strict", driver="misreporting", code=1)


@pytest.mark.parametrize("driver", NATIVE_DRIVERS)
def test_tiles_that_never_publish(driver):
    passes(f"scan --algorithm lookback {TILE} --n 20000 --param stall=2 --type u32,u64",
           driver=driver)


@pytest.mark.parametrize("driver, mode", [("lavapipe4", "exclusive"), ("lavapipe16", "inclusive")])
def test_64_bit_items_with_a_short_last_batch_of_rows(driver, mode):
    passes(f"scan --algorithm lookback --workgroup 32 --items 7,12 --n 2001 --type u64 --mode {mode}",
           driver=driver)


def test_no_flag_outruns_its_payload():
    found = results(f"bench scan {TILE} --n 2^16 --type u64 --samples 200 --param patience=1")
    assert found[0]["status"] == "pass" and found[0]["verified_runs"] > 200


def test_count_leaves_the_tail_untouched():
    passes(f"scan,reduce,copy --algorithm all {TILE} --n 20000 "
           "--count 0,1,127,129,16385,20000,2^32-1")


def test_more_workgroups_than_a_row_holds():
    shape = "--workgroup 8 --items 1 --n 65535*8+1"
    passes(f"scan,reduce --algorithm all {shape}")
    passes(f"scan --algorithm all {shape} --count 65535*8+1")


def test_state_from_another_size_does_not_leak():
    passes("scan,reduce --n 2304,2560,2304+1,4194305")


def test_f64_sums_are_skipped_without_float64():
    found = results("bench reduce --n 99 --type f64 --op sum,min --samples 1", driver="swiftshader")
    assert [r["status"] for r in found] == ["skipped", "pass"]
    assert "shaderFloat64" in found[0]["message"]


@pytest.mark.parametrize("algorithm", ["lookback", "hierarchical"])
def test_known_answers_of_scan(tmp_path, algorithm):
    scan = f"scan --algorithm {algorithm} {TILE}"
    single = np.zeros(300, "u4")
    single[127] = 1
    assert outputs(tmp_path, scan, single)["output"].tolist() == [0] * 128 + [1] * 172
    full = outputs(tmp_path, scan + " --mode inclusive", np.full(2**20, 2**32 - 1, "u4"))
    assert (full["output"] == 2**32 - 1 - np.arange(2**20)).all()


def test_known_answers_of_reduce(tmp_path):
    assert outputs(tmp_path, "reduce --op min", np.full(10, np.inf, "f4"))["output"] == [np.inf]
    assert outputs(tmp_path, "reduce --op max", np.array([-2, -1], "i4"))["output"] == [-1]
    assert np.signbit(outputs(tmp_path, "reduce --op min", np.array([0.0, -0.0]))["output"][0])
    assert outputs(tmp_path, "reduce", np.ones(2**25, "f4"))["output"] == [33554432]
