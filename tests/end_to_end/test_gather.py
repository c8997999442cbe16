"""Tiles that add up the earlier tiles' own totals in place of looking back."""

import pytest
from tool import passes, plant, results

GATHER = "--workgroup 32 --items 4 --param gather=1"


@pytest.mark.parametrize("driver", ["lavapipe4", "lavapipe26", "swiftshader"])
def test_with_and_without_tiles_that_never_publish(driver):
    found = passes(f"scan,run-length,radix-sort,bucket-sort {GATHER} --values u32 --n 0,129,9001 "
                   "--param stall=0,5 --param patience=3", driver=driver)
    assert {result["params"]["gather"] for result in found} == {1}


def test_blocks_of_any_size_and_counts():
    passes(f"radix-sort {GATHER} --type u64 --n 5000 --count 0,384,385,5000 --param window=1,3,16")


def test_a_sort_needs_no_fall_back_where_every_tile_publishes(tmp_path):
    plant(tmp_path, "count_without_waiting", "return 0;")
    found = results(f"bench bucket-sort {GATHER} --n 3000 --param stall=0,5 --samples 1 --kernel-dir",
                    tmp_path, code=1, env={"LP_NUM_THREADS": "1"})
    assert [result["status"] for result in found] == ["pass", "wrong"]


def test_it_is_left_out_past_512_tiles_and_beside_the_shortcut():
    found = passes(f"scan {GATHER} --n 65536,65537")
    found += passes(f"radix-sort {GATHER} --n 3000 --param finish_items=7")
    assert [result["params"]["gather"] for result in found] == [1, 0, 0]
