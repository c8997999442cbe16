"""The sort on top digits with a finish, and the GPU's choice between it and the whole sort."""

import numpy as np
import pytest
from tool import outputs, passes, plant, results

# Windows of 448 keys.
SHORTCUT = "radix-sort --workgroup 64 --items 4 --param finish_items=7"


def random_keys(bits=32, size=6000):
    return np.random.default_rng(6).integers(0, 2**bits, size, dtype="u8")


def with_long_segment():
    """500 keys share their top half, where the totals of its two digits suggest 40."""
    keys = random_keys()
    keys[::12] = keys[::12] & 0xFFFF | 0x12340000
    return keys.astype("u4")


def with_crowded_bin():
    keys = random_keys()
    keys[::80] = keys[0]
    return keys.astype("u4")


def with_few_copies():
    return np.tile(random_keys(size=3000), 2).astype("u4")


def with_constant_top():
    return random_keys(bits=40)


def with_few_segments():
    """60 keys in each, far apart."""
    return random_keys(bits=48) & 0xFFFFFFFF | random_keys(bits=64, size=100).repeat(60) >> 32 << 32


def status_with(folder, fault, keys):
    np.save(folder / "keys.npy", keys)
    found = results(f"bench {SHORTCUT} --values u32 --samples 1 --expect-fail * --input",
                    folder / "keys.npy", "--kernel-dir", plant(folder / "kernels", *fault))
    return found[0]["status"]


NO_WHOLE_SORT = ("schedule_full_sort", "original(0);")
NO_FINISH = ("sort_locally", "return true;")


@pytest.mark.parametrize("driver", ["lavapipe4", "lavapipe16", "lavapipe26", "swiftshader"])
def test_every_driver(driver):
    passes(f"{SHORTCUT} --values u32 --n 1,447,448,449,9001 --param misjudge=1 "
           "--distribution uniform,few-unique,extremes", driver=driver)


@pytest.mark.parametrize("axes", [
    "--type i32 --order descending --param atomic_ranks=1 --param misrank=1",
    "--type u64 --param atomic_ranks=1 --param stall=3",
    "--type f64 --values u32 --order descending",
    "--type u32 --values u64 --count 0,1,5000"])
def test_types_orders_and_counts(axes):
    passes(f"{SHORTCUT} {axes} --n 7001 --distribution uniform,normal,sorted,low-entropy,constant")


@pytest.mark.parametrize("make", [with_few_copies, with_constant_top])
def test_random_keys_need_no_whole_sort(tmp_path, make):
    assert status_with(tmp_path, NO_WHOLE_SORT, make()) == "pass"


def test_skewed_keys_need_no_finish(tmp_path):
    skewed = (random_keys() & random_keys()[::-1]).astype("u4")
    assert status_with(tmp_path, NO_FINISH, skewed) == "pass"


@pytest.mark.parametrize("make", [with_long_segment, with_crowded_bin])
def test_keys_that_fool_the_estimate_are_sorted_after_all(tmp_path, make):
    # Both faults show, so the shortcut was taken and then given up.
    for name, fault in {"whole": NO_WHOLE_SORT, "finish": NO_FINISH}.items():
        (tmp_path / name).mkdir()
        assert status_with(tmp_path / name, fault, make()) == "wrong"
    found = outputs(tmp_path, f"{SHORTCUT} --values u32", make())
    assert (found["values"] == np.argsort(make(), kind="stable")).all()


@pytest.mark.parametrize("make", [with_few_copies, with_constant_top, with_few_segments])
def test_the_finish_is_stable(tmp_path, make):
    found = outputs(tmp_path, f"{SHORTCUT} --values u32 --param misjudge=1", make())
    assert (found["values"] == np.argsort(make(), kind="stable")).all()


def test_it_is_left_out_where_it_cannot_help():
    found = passes(f"{SHORTCUT} --n 99 --bits 0:24") + passes(f"{SHORTCUT} --n 99 --type u32,f32")
    assert [result["params"]["finish_items"] for result in found] == [0, 7, 0]


@pytest.mark.parametrize("shape, reason", [("--param finish_workgroup=100", "100"),
                                           ("--workgroup 512 --items 4", "8-bit digits")])
def test_a_shortcut_that_does_not_fit_is_skipped_and_not_left_out(shape, reason):
    [result] = results(f"bench radix-sort --algorithm onesweep --n 5000 --param finish_items=7 {shape}",
                       code=3)
    assert result["status"] == "skipped"
    assert reason in result["message"]
