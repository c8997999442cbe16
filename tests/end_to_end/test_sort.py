import random
import re

import numpy as np
import pytest
from tool import DTYPES, NATIVE_DRIVERS, outputs, passes, plant, public_data, refused, results, run

TILE = "--workgroup 32 --items 4"  # 128 items
SORT = "radix-sort --values u32"
DISTRIBUTIONS = "uniform,normal,zipf,sorted,reversed,constant,few-unique,low-entropy,narrow,extremes"

# The sample sort is slow to compile, and test_sample_sort.py has its drivers, bits and counts.
QUICK_ALGORITHMS = "--algorithm all --exclude *=sample-sort/*"

# Every native size, then every size emulated. `rank` is quadratic, so it sorts the most keys only once.
SETUPS = [(driver, "--algorithm all" if driver == "lavapipe8"
           else QUICK_ALGORITHMS + " --exclude */n=65536/*=rank/*")
          for driver in NATIVE_DRIVERS] + [
    ("lavapipe4" if size == 8 else "lavapipe8", f"--subgroup {size}")
    for size in (1, 4, 8, 16, 32, 64, 128)] + [("misreporting", "")]


def write_known_faults(folder):
    """Inputs that have broken other sorts, as a list for --input."""
    inputs = {
        "lane_masks": np.arange(10000) % 3,
        "equal_keys": np.r_[np.full(65535, 7), 6],
        "padding": np.r_[np.full(1022, 2**32 - 1), 0],
        "smaller_then_larger": np.random.default_rng(1).integers(0, 2**32, 2304),
        "larger": np.random.default_rng(2).integers(0, 2**32, 2560),
    }
    for name, keys in inputs.items():
        np.save(folder / name, keys.astype("u4"))
    return ",".join(f"{folder}/{name}.npy" for name in inputs)


@pytest.mark.parametrize("driver, setup", SETUPS)
def test_known_faults_at_every_subgroup_size(tmp_path, driver, setup):
    passes(f"{SORT} {setup} --input", write_known_faults(tmp_path), driver=driver)
    sizes = ",".join(map(str, random.Random(setup + driver).sample(range(3, 9000), 3)))
    passes(f"{SORT} {setup} --n 0,1,2,{sizes}", driver=driver)


@pytest.mark.parametrize("driver", NATIVE_DRIVERS)
def test_more_subgroups_than_lanes(driver):
    passes(f"{SORT} --workgroup 256 --n 100000", driver=driver)


@pytest.mark.parametrize("driver", [*NATIVE_DRIVERS, "lavapipe26"])
def test_tiles_that_never_publish(driver):
    passes(f"{SORT} {TILE} --n 127,128,129,5000 --algorithm onesweep --param stall=2 "
           "--param patience=3", driver=driver)


@pytest.mark.parametrize("driver", ["lavapipe8", "swiftshader"])
def test_unstable_atomic_ranks_are_repaired(driver):
    passes(f"radix-sort {TILE} --n 3001 --param atomic_ranks=1 --param misrank=1 --type u32,i64 "
           "--distribution uniform,extremes", driver=driver)


def test_atomic_ranks_are_not_used_where_they_cannot_be_checked():
    found = passes(f"radix-sort {TILE} --n 999 --param atomic_ranks=1 --param misrank=1 "
                   "--values none,u32 --bits 0:32,0:24")
    assert [result["params"]["atomic_ranks"] for result in found] == [1, 0, 0, 0]


@pytest.mark.parametrize("driver", ["lavapipe16", "swiftshader"])
def test_aligned_runs(driver):
    found = passes(f"{SORT} --workgroup 16,128 --items 12 --param digit_bits=6 --param aligned_runs=1 "
                   "--n 191,5000 --distribution uniform,low-entropy,sorted", driver=driver)
    assert {result["params"]["aligned_runs"] for result in found} == {1}


@pytest.mark.parametrize("driver", ["lavapipe8", "swiftshader"])
def test_whole_pairs_in_rounds(driver):
    found = passes(f"{SORT} --workgroup 32 --items 5 --type f32 --order descending --n 3001 "
                   "--distribution extremes,depth,constant --param rounds=1,3 --param stall=3",
                   driver=driver)
    assert {result["params"]["rounds"] for result in found} == {1, 3}


def test_counting_in_rounds():
    found = passes("bucket-sort --algorithm counting --workgroup 32 --items 11 --n 3001 "
                   "--distribution uniform,constant --param rounds=3", driver="swiftshader")
    assert {result["params"]["rounds"] for result in found} == {3}


def test_keys_that_are_out_of_order_only_between_rounds_are_repaired(tmp_path):
    # In the second pass each tile has one digit, so the wrong ranks just swap its two rounds.
    keys = np.r_[0:16, 272:288].astype("u4")
    found = outputs(tmp_path, "radix-sort --algorithm onesweep --workgroup 8 --items 2 "
                    "--param late_stage=2 --param atomic_ranks=1 --param misrank=1", keys,
                    driver="lavapipe8")
    assert np.array_equal(found["output"], keys)


def test_keys_in_rounds_need_no_repair_if_their_ranks_are_stable(tmp_path):
    plant(tmp_path, "scatter_in_order", "Elements(tile.keys.target).at[0] = Element(1);")
    passes("radix-sort --algorithm onesweep --workgroup 32 --items 5 --n 3001 --param late_stage=3 "
           f"--param atomic_ranks=1 --kernel-dir {tmp_path}")


@pytest.mark.parametrize("driver", ["lavapipe8", "swiftshader"])
def test_the_rank_sort_keeps_ties_in_order_across_workgroups(tmp_path, driver):
    keys = np.random.default_rng(1).integers(-3, 3, 2017) << 40
    found = outputs(tmp_path, f"{SORT} --algorithm rank --workgroup 96", keys, driver=driver)
    assert np.array_equal(found["values"], np.argsort(keys, kind="stable"))


@pytest.mark.parametrize("words, ignored", [
    (f"{SORT} --param rounds=2 --param aligned_runs=0,1", ["aligned_runs=1"]),
    (f"{SORT} --algorithm onesweep --param late_stage=2", ["late_stage=2"]),
    ("radix-sort --row 50 --param rounds=2", ["rounds=2"]),
    ("scan+radix-sort --param patience=7 --param radix-sort.aligned_runs=1",
     ["radix_sort.aligned_runs=1"])])
def test_the_table_names_a_setting_that_had_no_effect(words, ignored):
    table = run(f"bench {words} {TILE} --n 300 --samples 1").stdout
    assert re.findall(r"had no effect: (\S+)", " ".join(table.split())) == ignored


def test_the_rank_sort_skips_a_large_input():
    [result] = results("bench radix-sort --algorithm rank --n 65537", code=3)
    assert result["status"] == "skipped" and "an n of at most 65536" in result["message"]


def test_the_repair_is_what_makes_them_stable(tmp_path):
    plant(tmp_path, "repair_if_unstable", "")
    found = results(f"bench radix-sort {TILE} --n 3001 --param atomic_ranks=1 "
                    "--param misrank=1 --kernel-dir", tmp_path, code=1)
    assert [result["status"] for result in found] == ["wrong"]


def test_every_distribution():
    passes(f"radix-sort,bucket-sort {TILE} --values u32 --n 3001 --distribution {DISTRIBUTIONS}")


@pytest.mark.parametrize("name", DTYPES)
def test_every_key_type_against_numpy(tmp_path, name):
    keys = np.random.default_rng(5).normal(0, 40, 3000).round().astype("i8").astype(DTYPES[name])
    found = outputs(tmp_path, f"radix-sort {TILE} --values u64", keys)
    assert (found["values"] == np.argsort(keys, kind="stable")).all()
    assert (found["output"] == np.sort(keys)).all()


def test_wide_keys_without_wide_arithmetic():
    passes(f"{SORT} {TILE} --n 3001 --type i64,f64 --order descending "
           "--distribution normal,extremes", driver="swiftshader")
    passes(f"{SORT} {TILE} --n 3001 --type u64 --bits 3:61", driver="swiftshader")


@pytest.mark.parametrize("algorithm", ["onesweep", "count-scan-scatter"])
def test_known_answers(tmp_path, algorithm):
    sort = f"{SORT} {TILE} --algorithm {algorithm}"
    zeros = np.array([0.0, -0.0, 0.0, -0.0], "f4")
    assert outputs(tmp_path, sort, zeros)["values"].tolist() == [1, 3, 0, 2]
    infinities = np.tile(np.array([np.inf, -np.inf], "f4"), 512)[:1023]
    assert (outputs(tmp_path, sort, infinities)["values"] == np.r_[1:1023:2, 0:1023:2]).all()
    signed = np.array([0, -2**31, 1, -1, 2**31 - 1, 0, -2**31], "i4")
    assert outputs(tmp_path, sort + " --order descending", signed)["values"].tolist() == [
        4, 2, 0, 5, 3, 1, 6]


def test_bit_ranges(tmp_path):
    passes(f"{SORT} {TILE} {QUICK_ALGORITHMS} --n 3001 --bits 0:0,32:32,0:8,0:24,5:18")
    keys = np.random.default_rng(3).integers(0, 2**64, 10**5, dtype="u8")
    found = outputs(tmp_path, f"{SORT} --bits 8:64", keys)
    assert (found["values"] == np.argsort(keys >> np.uint64(8), kind="stable")).all()
    assert "u32 or u64" in refused("bench radix-sort --type f32 --bits 0:8")
    assert "32 bits of u32" in refused("bench radix-sort --bits 8:33")


def test_count():
    passes(f"radix-sort,bucket-sort {TILE} --values u32 {QUICK_ALGORITHMS} --n 3000 "
           "--count 0,1,127,129,3000,3001")


def test_more_workgroups_than_a_row_holds():
    passes("bucket-sort --algorithm all --buckets 4 --param digit_bits=2 --workgroup 8 --items 1 "
           "--n 65535*8+1")


def test_buckets(tmp_path):
    buckets = f"bucket-sort {TILE} --n 10000 --distribution uniform,constant --buckets"
    passes(buckets, "1,2,256", "--algorithm", "all")
    passes(buckets, "257,1024,65536", "--algorithm", "onesweep,count-scan-scatter")
    keys = np.random.default_rng(4).integers(0, 300, 5000).astype("u4")
    found = outputs(tmp_path, "bucket-sort --buckets 301", keys)
    assert (found["offsets"] == np.r_[0, np.cumsum(np.bincount(keys, minlength=301))]).all()
    index = np.argmax(keys >= 299)
    assert f"index {index} is 299" in refused("bench bucket-sort --buckets 299 --input",
                                              tmp_path / "items.npy")


def test_up_to_256_buckets_take_one_scatter():
    [result] = passes("bucket-sort --n 5000")
    assert [each["name"] for each in result["passes"]] == ["histogram", "scatter 0"]


@pytest.mark.parametrize("driver", ["lavapipe4", "lavapipe16", "lavapipe26", "swiftshader"])
def test_counting(driver):
    passes("bucket-sort --algorithm counting --workgroup 64 --items 5 --values none,u32 "
           "--buckets 3,256 --n 0,319,5003 --distribution uniform,sorted,extremes,zipf", driver=driver)


def test_counting_gives_way_to_onesweep_past_one_digit_only_with_values():
    found = passes("bucket-sort --n 999 --values none,u32 --buckets 257")
    assert [result["params"]["algorithm"] for result in found] == ["counting", "onesweep"]


def test_a_stall_without_values_goes_to_a_sort_that_waits():
    found = passes("bucket-sort --n 9999 --values none --param stall=0,2")
    assert [result["params"]["algorithm"] for result in found] == ["counting", "onesweep"]


def test_sorted_output_with_a_duplicated_key_is_wrong(tmp_path):
    plant(tmp_path, "staged", "return original(what, args.pass == 3 && rank == 50 ? 49 : rank);")
    [result] = results(f"bench radix-sort {TILE} --n 100 --kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"


@pytest.mark.parametrize("name", ["autzen_z.npy", "autzen_returns.bin", "perlin.npy",
                                  "levy_fortran_order.npy"])
def test_real_data_against_numpy(tmp_path, name):
    path = public_data(name)
    is_raw = name.endswith(".bin")
    keys = np.fromfile(path, "<u4") if is_raw else np.load(path).ravel()
    passes(SORT + (" --type u32" if is_raw else ""), "--input", path, "--save", tmp_path)
    assert (np.load(tmp_path / "output.npy") == np.sort(keys, kind="stable")).all()
    assert (np.load(tmp_path / "values.npy") == np.argsort(keys, kind="stable")).all()
