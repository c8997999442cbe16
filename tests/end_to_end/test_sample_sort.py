"""The sample sort, and which of its routes the GPU takes for which keys."""

import numpy as np
import pytest
from tool import outputs, passes, plant, results

# One part holds up to 12,288 items.
SHAPE = "--algorithm sample-sort --workgroup 64 --items 3"
ONE_PART = 12000
PARTS = 40000

# Each fault spoils one route, and so shows whether that was taken.
ROUTES = {
    "map": ("apply_map", "original(...); EACH_ITEM bins[item] = BINS - 1 - bins[item];"),
    "splitters": ("search_splitters", "original(...); EACH_ITEM nodes[item] = BINS - 1 - nodes[item];"),
    "more rounds": ("rank_in_more_rounds", "EACH_ITEM ranks[item] = striped_index(item);"),
    "shared bits": ("drop_shared_bits", "original(...); EACH_ITEM items[item] = ~items[item];"),
    "way out": ("cut_at", "return original(item_count() - min(rank, item_count()));"),
    "onesweep": ("is_skipped", "return true;"),
}


def random(bits, size, seed=5):
    return np.random.default_rng(seed).integers(0, 2**bits, size, dtype="u8")


def smooth(size):
    return np.random.default_rng(5).uniform(1, 40, size).astype("f4")


def periodic(size):
    """Regular samples could all see the same phase."""
    return (np.arange(size) % 6 * 2**29 + random(29, size)).astype("u4")


def clustered(size):
    return (random(32, 150)[random(30, size, 6) % 150] ^ random(12, size, 7)).astype("u4")


def copies_far_apart(size):
    """Each key has a twin, which only its index can order."""
    return np.tile(random(64, size // 2), 2)


def with_sentinels(size):
    """They would just overfill a bin, so the map must not be trusted."""
    return np.where(random(30, size, 6) % size < 200, 2**32 - 1, random(32, size)).astype("u4")


def staircase(size):
    """Each step is a little over half a tile, so its batch cannot take the next."""
    return (np.arange(size) // 110 * 2**25 + random(8, size)).astype("u4")


def narrow(size):
    return (random(8, size) << 8).astype("u4")


def few_different(size):
    return random(32, 12).astype("u4")[random(16, size) % 12]


def in_runs(size):
    return random(32, size // 40).repeat(40).astype("u4")


def in_few_wide_runs(size):
    """They are too few for onesweep to stand in."""
    return np.concatenate([random(64, size - 2000), random(64, 100, 6).repeat(20)])


def same_halves(size):
    """Each key has just one copy, which lies where a fixed distance would look."""
    return np.tile(random(32, size // 2), 2).astype("u4")


def evenly_spaced(size):
    """Keys that lie half the input apart agree in all their low bits."""
    return (np.arange(size, dtype="u8") * 2**32 // size).astype("u4")


def wide_zipf(size):
    """They differ in three bytes, and a third of them only in the lowest."""
    return random(24, size) >> random(16, size, 6) % np.uint64(24)


def biased(size):
    return (random(32, size) & random(32, size, 6) & random(32, size, 7)).astype("u4")


def sampled_indices(size, samples):
    """As in samples.glsl."""
    mask = 2**32 - 1
    number = np.arange(samples, dtype="u8")
    mixed = (number + 1) * 0x9E3779B9 & mask
    mixed = (mixed ^ mixed >> 15) * 0x85EBCA6B & mask
    mixed = (mixed ^ mixed >> 13) * 0xC2B2AE35 & mask
    return (number * (mask // samples) + mixed // samples) * size >> 32


def against_the_sample(size):
    """The sample sees keys all over the range, and the others lie in one small part of it."""
    samples = 8 * -(-size // 48) if size == ONE_PART else 64 * 14
    keys = random(20, size) + 2**31
    keys[sampled_indices(size, samples)] = random(32, samples, 6)
    return keys.astype("u4")


def routes_taken(folder, keys, routes, shape=SHAPE):
    np.save(folder / "keys.npy", keys)
    return {route for route in routes
            if results(f"bench argsort {shape} --samples 1 --expect-fail * --input", folder / "keys.npy",
                       "--kernel-dir", plant(folder / route, *ROUTES[route], under="sort/")
                       )[0]["status"] != "pass"}


@pytest.mark.parametrize("make, size, taken, not_taken", [
    (smooth, ONE_PART, {"map"}, {"splitters", "way out", "onesweep"}),
    (periodic, ONE_PART, {"map"}, {"way out"}),
    (clustered, ONE_PART, {"splitters", "more rounds"}, {"map", "way out"}),
    (copies_far_apart, ONE_PART, {"more rounds"}, set()),
    (with_sentinels, ONE_PART, {"splitters"}, {"way out"}),
    (staircase, ONE_PART, set(), {"way out"}),
    (smooth, 400, {"map"}, {"onesweep"}),
    (narrow, ONE_PART, {"onesweep"}, {"map"}),
    (wide_zipf, ONE_PART, {"onesweep"}, set()),
    (few_different, ONE_PART, {"onesweep"}, {"map"}),
    (same_halves, ONE_PART, {"map"}, {"onesweep"}),
    (in_runs, ONE_PART, {"onesweep"}, set()),
    (in_few_wide_runs, ONE_PART, {"shared bits"}, set()),
    (against_the_sample, ONE_PART, {"way out"}, {"onesweep"}),
    (smooth, PARTS, {"map"}, {"onesweep"}),
    (clustered, PARTS, {"splitters"}, {"onesweep"}),
    (against_the_sample, PARTS, {"onesweep"}, set())])
def test_each_kind_of_keys_takes_its_route_and_is_sorted_stably(tmp_path, make, size, taken, not_taken):
    keys = make(size)
    order = outputs(tmp_path, f"argsort {SHAPE}", keys)["output"]
    assert (order == np.argsort(keys, kind="stable")).all()
    assert routes_taken(tmp_path, keys, taken | not_taken) == taken


@pytest.mark.parametrize("make, taken", [(biased, {"onesweep"}), (evenly_spaced, set())])
def test_a_large_sort_tells_biased_keys_from_evenly_spaced_ones(tmp_path, make, taken):
    shape = "--algorithm sample-sort --workgroup 256 --items 7"
    assert routes_taken(tmp_path, make(2_050_000), {"onesweep"}, shape) == taken


def test_one_common_key_is_split_among_bins(tmp_path):
    keys = np.where(random(8, ONE_PART, 6) < 180, np.uint64(2**64 - 1), random(45, ONE_PART))
    found = outputs(tmp_path, f"radix-sort {SHAPE} --values u32", keys)
    assert (found["values"] == np.argsort(keys, kind="stable")).all()
    assert routes_taken(tmp_path, keys, {"way out", "onesweep"}) == set()


@pytest.mark.parametrize("axes", [
    "--type i32 --order descending",
    "--type f64 --values u64 --order descending --count 0,1,9000,40001",
    "--type u64 --bits 5:45",
    "--type u32 --bits 0:0 --values u32 --param misjudge=1"])
def test_types_orders_bits_and_counts(axes):
    passes(f"radix-sort {SHAPE} {axes} --n {ONE_PART},{PARTS} --distribution normal,extremes")


@pytest.mark.parametrize("driver, words", [
    ("lavapipe4", ""), ("lavapipe16", ""), ("lavapipe26", ""), ("swiftshader", ""),
    ("lavapipe16", "--subgroup 64"), ("lavapipe16", "--portable")])
def test_every_driver_and_emulated_subgroups(driver, words):
    passes(f"radix-sort {SHAPE} {words} --values u32 --n 13000 --distribution uniform,morton,narrow",
           driver=driver)


def test_a_chain_goes_on_with_its_own_count_whichever_route_sorted():
    passes("compact+radix-sort+scan --n 9000 --algorithm sample-sort "
           "--distribution uniform,narrow")


def test_the_scratch_is_shared_with_onesweep():
    [result] = passes("radix-sort --algorithm sample-sort --values u32 --n 4e5")
    assert result["scratch_bytes"] < 1.75 * 8 * 4e5


@pytest.mark.parametrize("words, reason", [("--workgroup 4", "from 8 to 1024"),
                                           ("--workgroup 8 --items 1", "at most 268 items")])
def test_a_shape_that_cannot_do_it_is_skipped(words, reason):
    [result] = results(f"bench argsort --algorithm sample-sort --n 5000 {words}", code=3)
    assert reason in result["message"]
