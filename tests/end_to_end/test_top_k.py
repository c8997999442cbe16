"""top-k: exact, sorted and stable, whatever k and the data."""

import numpy as np
import pytest
from shaders import manifest
from tool import outputs, passes, plant, refused, results

SELECT = "top-k --algorithm select --workgroup 32 --items 3"
TIES = np.array([2, 5, 1, 5, 5, 0], "u4")


@pytest.mark.parametrize("flags, best, indices", [
    ("--k 2", [5, 5], [1, 3]), ("", [5], [1]), ("--k 0", [], []),
    ("--k 2 --order ascending", [0, 1], [5, 2]),
    ("--k 99", [5, 5, 5, 2, 1, 0], [1, 3, 4, 0, 2, 5])])
def test_ties_go_to_the_first(tmp_path, flags, best, indices):
    found = outputs(tmp_path, f"top-k {flags}", TIES)
    assert found["output"].tolist() == best and found["values"].tolist() == indices


def test_places_that_stay_empty_are_not_counted_as_moved():
    [result] = results("bench top-k --n 1000 --row 100 --k 5000 --samples 1")
    assert result["bytes_per_s"] / result["items_per_s"] == pytest.approx(12)


@pytest.mark.parametrize("driver", ["lavapipe8", "swiftshader"])
def test_a_deep_tree_on_data_that_overflows_the_tile(driver):
    passes(f"{SELECT} --param fan=8 --n 30011 --k 1,40,72 --type f32 "
           "--distribution uniform,sorted,reversed,constant,few-unique,extremes", driver=driver)


def test_nans_beyond_the_infinities_are_found_through_the_tree(tmp_path):
    items = np.full(5000, 0xFFFFFFFF, "u4")
    items[[4000, 77]] = 0xFFC00000, 0xFFC00001
    found = outputs(tmp_path, f"{SELECT} --k 3", items.view("f4"))
    assert found["values"].tolist() == [4000, 77, 0]


def test_a_large_k_sorts():
    [result] = passes("top-k --n 20000 --k 15000")
    assert result["params"]["algorithm"] == "onesweep"


def test_a_write_to_a_place_that_a_short_row_cannot_fill_is_wrong(tmp_path):
    plant(tmp_path, "store_chosen", "original(args.k);", under="top_k")
    [result] = results(f"bench {SELECT} --n 303 --row 100 --k 5 --kernel-dir", tmp_path, code=1)
    assert result["mismatch"]["index"] == 18


def test_it_can_only_end_a_chain():
    passes("compact+top-k --n 3000 --k 9")
    assert "can only end a chain" in refused("bench top-k+scan")


@pytest.mark.parametrize("rank, ties, status", [
    ("source[j] > source[i] || source[j] == source[i] && j > i", "first", "wrong"),
    ("source[j] > source[i] || source[j] == source[i] && j > i", "any", "pass"),
    ("source[j] > source[i] || source[j] == source[i] && j > i + 40", "any", "wrong")])
def test_a_users_top_k_may_take_any_tie_once(tmp_path, rank, ties, status):
    path = manifest(
        tmp_path, "top-k",
        f"if (i >= n) return; uint rank = 0; for (uint j = 0; j < n; ++j) rank += uint({rank});\n"
        "if (rank < K) target[rank] = i;", {"uint source[]": "input", "uint target[]": "values"},
        ties=ties, outputs=["values"], defines={"K": "k"})
    [result] = results("bench --n 200 --k 30 --distribution few-unique --samples 1 --expect-fail *",
                       "--kernel", path)
    assert result["status"] == status


@pytest.mark.parametrize("k", [18, 300])
def test_copies_that_crowd_a_bin_are_ordered_by_their_indices(tmp_path, k):
    """The best key has 200 copies, so they fill the last bin that is wanted or an earlier one."""
    items = np.random.default_rng(3).integers(0, 3, 9000).astype("u8")
    items[::45] = 3
    found = outputs(tmp_path, f"top-k --algorithm select --workgroup 128 --items 5 --k {k}", items)
    assert np.array_equal(found["values"], np.argsort(-items.astype("i8"), kind="stable")[:k])


@pytest.mark.parametrize("algorithm", ["select", "threshold"])
def test_a_small_count_has_kernels_of_its_own(algorithm):
    found = passes(f"top-k --algorithm {algorithm} --n 130000 --count 7,30000,30001 --k 20 "
                   "--param small_limit=30000")
    assert all(result["passes"][0]["name"].startswith("small ") for result in found)


THRESHOLD = "top-k --algorithm threshold --workgroup 64 --items 4"


@pytest.mark.parametrize("missample", [0, 1, 2, 3])
def test_a_threshold_keeps_the_first_of_the_ties(tmp_path, missample):
    items = np.random.default_rng(1).integers(0, 40, 70001).astype("u4")
    found = outputs(tmp_path, f"{THRESHOLD} --k 400 --param missample={missample}", items)
    assert np.array_equal(found["values"], np.argsort(-items.astype("i8"), kind="stable")[:400])


def test_a_threshold_needs_no_way_out_on_ordinary_keys(tmp_path):
    plant(tmp_path, "list_exactly", "")
    passes(f"{THRESHOLD} --n 70001 --count 300,9000,70001 --k 400 --type f32 --kernel-dir {tmp_path} "
           "--distribution uniform,sorted,reversed,constant,few-unique,runs,strided")
    found = results(f"bench {THRESHOLD} --n 9000 --k 400 --type f32 --param missample=1,2,3 "
                    f"--kernel-dir {tmp_path}", code=1)
    # With 3, the reserves make up for the favourites.
    assert [result["status"] for result in found] == ["wrong", "wrong", "pass"]


@pytest.mark.parametrize("row, k, siblings", [(64, 8, 2), (101, 3, 4), (21, 5, 1), (3, 8, 1)])
def test_short_rows_take_sorting_networks(tmp_path, row, k, siblings):
    items = np.random.default_rng(2).integers(0, 20, (70, row)).astype("f4")
    found = outputs(tmp_path, f"top-k --algorithm rows --row auto --k {k} --param siblings={siblings}",
                    items)
    best = np.argsort(-items, axis=1, kind="stable")[:, :k]
    assert np.array_equal(found["values"].reshape(70, k)[:, :row], best)


def test_long_segments_merge_only_their_best():
    passes("top-k --algorithm merge --workgroup 32 --items 4 --n 9001 --segments giant --k 1,130,700 "
           "--distribution sorted,few-unique")
