import numpy as np
import pytest
from tool import DTYPES, NATIVE_DRIVERS, outputs, passes, public_data, refused, results

ALL = "compact,run-length,histogram --algorithm all"
TILE = "--workgroup 32 --items 4"  # 128 items


@pytest.mark.parametrize("driver", NATIVE_DRIVERS)
def test_edge_sizes(driver):
    passes(f"{ALL} {TILE} --n 0,1,2,5,127,128,129,2^14+1 --distribution runs", driver=driver)


def test_count_leaves_the_tail_untouched():
    passes(f"{ALL} {TILE} --n 20000 --count 0,1,127,129,16385,20000,2^32-1")


def test_more_workgroups_than_a_row_holds():
    passes(f"{ALL} --workgroup 8 --items 1 --param groups=70000 --buckets 4 --n 65535*8+9 "
           "--count 65535*8+1")


def test_emulated_subgroups():
    passes("compact,run-length,histogram --subgroup 1,128 --n 3001 --items 3 --distribution runs")


def test_tiles_that_never_publish():
    passes(f"compact,run-length --algorithm lookback {TILE} --n 20000 --param stall=2 "
           "--type u32,u64 --distribution runs,uniform")


@pytest.mark.parametrize("name", DTYPES)
def test_compact_keeps_what_numpy_keeps(tmp_path, name):
    items = np.random.default_rng(5).integers(-500, 500, 1000).astype(DTYPES[name])
    by_median = outputs(tmp_path, f"compact {TILE}", items)
    assert np.array_equal(by_median["output"], items[items < np.sort(items)[500]])
    assert by_median["output_count"] == [len(by_median["output"])]
    assert np.array_equal(outputs(tmp_path, f"compact {TILE} --below 2^7", items)["output"],
                          items[items < 128])


def test_compact_orders_floats_totally(tmp_path):
    items = np.array([np.nan, 0.0, -0.0, -np.inf, 1, -2.5], "f4")
    assert outputs(tmp_path, "compact --below 0", items)["output"].tolist() == [0, -np.inf, -2.5]
    assert outputs(tmp_path, "compact --below -2.5", items)["output"].tolist() == [-np.inf]


def test_the_threshold_is_reported_and_checked(tmp_path):
    np.save(tmp_path / "a.npy", np.array([9, -4, 7, 1, 8], "i4"))
    found = passes("compact --input a.npy --below median,-3", cwd=tmp_path)
    assert [(r["id"], r["params"]["below"]) for r in found] == [
        ("compact/n=5/input=a.npy/type=i32", 7), ("compact/n=5/below=-3/input=a.npy/type=i32", -3)]
    assert "outside the range of u32" in refused("bench compact --below -1")
    assert "not a whole number" in refused("bench compact --below 0.5")
    assert "not an axis of scan" in refused("bench scan --below 5")


@pytest.mark.parametrize("algorithm", ["lookback", "count-scan-scatter"])
def test_runs_are_told_apart_by_their_bits(tmp_path, algorithm):
    keys = np.array([0.0, -0.0, np.nan, 3, 0.0], "f8")
    lengths = [1, 127, 700, 2, 129]
    found = outputs(tmp_path, f"run-length {TILE} --algorithm {algorithm}", keys.repeat(lengths))
    assert found["output"].tobytes() == keys.tobytes() and found["counts"].tolist() == lengths


@pytest.mark.parametrize("buckets", [1, 256, 257, 65536])
def test_histogram_ignores_keys_past_its_bins(tmp_path, buckets):
    keys = np.random.default_rng(7).integers(0, buckets + 2, 30000).astype("u4")
    keys[::9] = 2**32 - 1
    found = outputs(tmp_path, f"histogram --buckets {buckets}", keys)["output"]
    assert np.array_equal(found, np.bincount(keys[keys < buckets], minlength=buckets))


@pytest.mark.parametrize("flags, passes_run", [
    ("--n 2^23-1 --portable", ["count"]), ("--n 2^23 --portable", ["clear", "count"]),
    ("--n 2^23", ["count"])])
def test_tallies_serve_only_while_a_bins_count_fits_in_them(flags, passes_run):
    [result] = passes(f"histogram {flags} --buckets 100 --distribution constant "
                      "--items 32 --param groups=256")
    assert [each["name"] for each in result["passes"]] == passes_run


def test_lidar_returns_match_the_surveys_own_header(tmp_path):
    passes("histogram --input", public_data("autzen_returns.bin"), "--save", tmp_path)
    assert np.load(tmp_path / "output.npy").tolist() == [0, 99257, 9021, 1623, 99] + [0] * 251


def test_an_experiment_that_names_a_retired_parameter_still_runs(tmp_path):
    path = tmp_path / "old.json"
    path.write_text('{"experiments": [{"primitive": "histogram", "n": 100, "params": {"copies": 4}}]}')
    [result] = results("run --samples 1", path)
    assert result["status"] == "pass" and "copies" not in result["params"]


@pytest.mark.parametrize("primitive", ["compact", "run-length", "histogram"])
def test_tune_knows_it(primitive):
    assert results(f"tune {primitive} --n 3000 --workgroup 64 --items 4 --budget 1 --max-time 0.02 "
                   "--algorithm", "global-bins" if primitive == "histogram" else "lookback")
