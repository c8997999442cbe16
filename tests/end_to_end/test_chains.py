import shlex

import numpy as np
import pytest
from tool import assert_no_time, outputs, passes, plant, refused, results, run

CHAIN = "compact+radix-sort+reduce"


def test_each_stage_is_saved_and_timed(tmp_path):
    items = np.random.default_rng(3).integers(0, 1000, 9000).astype("u4")
    found = outputs(tmp_path, f"{CHAIN} --below 400 --values u32", items)
    kept = items[items < 400]
    assert np.array_equal(found["compact.output"], kept)
    assert np.array_equal(found["radix-sort.values"],
                          np.flatnonzero(items < 400)[np.argsort(kept, kind="stable")])
    assert found["output"] == [kept.sum()]

    [result] = passes("Compact+Radix_Sort+Reduce --n 9000 --count 5000")
    assert result["id"] == f"{CHAIN}/n=9000/count=5000"
    assert [stage["name"] for stage in result["stages"]] == CHAIN.split("+")
    for stage in result["stages"]:
        own = [p["median_us"] for p in result["passes"] if p["name"].startswith(stage["name"] + ".")]
        assert stage["median_us"] == pytest.approx(sum(own)) and own


def test_counts_and_capacities_flow_between_stages(tmp_path):
    items = np.random.default_rng(4).integers(0, 40, 30).astype("u4")
    found = outputs(tmp_path, "histogram+scan+compact+radix-sort --buckets 300 --below 20 "
                    "--order descending --values u32 --n 100", items)
    starts = np.cumsum(np.bincount(items, minlength=300)) - np.bincount(items, minlength=300)
    assert np.array_equal(found["output"], starts[starts < 20][::-1])

    found = outputs(tmp_path, "radix-sort+run-length", items)
    assert np.array_equal([found["output"], found["counts"]], np.unique(items, return_counts=True))


def test_values_follow_their_items_for_as_long_as_those_last(tmp_path):
    items = np.random.default_rng(5).integers(0, 40, 3000).astype("u4")
    ids = np.argsort(items, kind="stable")
    found = outputs(tmp_path, "radix-sort+copy+compact --below 20 --values u64", items)
    assert np.array_equal(found["values"], ids[items[ids] < 20])

    found = outputs(tmp_path, "compact+run-length+radix-sort --below 20 --values u32", items)
    assert np.array_equal(found["values"], np.argsort(found["run-length.output"], kind="stable"))


def test_a_stage_may_repeat_and_take_its_own_parameters():
    [result] = passes("scan+scan --n 3000 --workgroup 64 --param scan-2.items=3")
    assert [result["params"][f"scan_{stage}.items"] for stage in (1, 2)] == [16, 3]
    assert result["params"]["scan_2.workgroup"] == 64


def test_an_empty_stage_and_a_final_float_sum():
    passes("compact+scan --n 3000 --type f32 --below 0,median")


@pytest.mark.parametrize("words, reason", [
    ("bench scan+reduce --type f32", "a float sum may only end a chain"),
    ("bench reduce+scan", "reduce gives a single item"),
    ("bench scan+bucket-sort", "bucket-sort needs keys below buckets"),
    ("bench compact+histogram --type f32", "choose from u16, u32, u8"),
    ("bench compact+", "empty stage"),
    ("bench compact+sort", "unknown primitive 'sort'"),
    ("bench " + "+".join(["copy"] * 17), "at most 16 stages"),
    ("tune compact+scan", "tune compact,scan instead"),
])
def test_stages_that_do_not_fit_are_refused(words, reason):
    assert reason in refused(words)


def test_keys_are_checked_where_they_reach_bucket_sort(tmp_path):
    keys = np.array([3, 999, 1], "u4")
    assert outputs(tmp_path, "compact+bucket-sort --below 256", keys)["output"].tolist() == [1, 3]
    assert "reach bucket-sort: the key at index 1 is 999" in refused(
        "bench compact+bucket-sort --below 1000 --input", tmp_path / "items.npy")


def test_a_wrong_middle_stage_shows_though_the_end_is_right(tmp_path):
    # Sorting the wrong way round leaves the sum as it was.
    plant(tmp_path, "to_key", "return ~original(...);", under="sort/common/keys")
    plant(tmp_path, "from_key", "return original(~key);", under="sort/")
    [result] = results(f"bench {CHAIN} --n 3000 --samples 1 --kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"
    assert result["mismatch"]["buffer"] == "radix-sort.output" and "stages" not in result
    assert_no_time(result)
    assert "wrong" in run("", *shlex.split(result["command"])[1:], code=1).stdout


def test_the_repeat_command_keeps_a_stages_algorithm(tmp_path):
    plant(tmp_path, "main", "", under="select/scatter")
    (tmp_path / "p.json").write_text("""{"format": 1, "choices": [
        {"primitive": "compact", "use": {"algorithm": "count-scan-scatter", "items": 2}}]}""")
    [result] = results("bench compact+copy --n 99 --samples 1 --profile p.json --kernel-dir .",
                       code=1, cwd=tmp_path)
    assert result["status"] == "wrong"
    assert "wrong" in run("", *shlex.split(result["command"])[1:], code=1, cwd=tmp_path).stdout


def test_subgroups_puts_no_float_sum_in_mid_chain():
    listed = run("subgroups scan+reduce --dry-run").stdout
    assert "n=8192/distribution=reversed" in listed and "f32" not in listed


def test_check_takes_a_chain():
    found = results("check compact+reduce --type u32 --op max --subgroup auto --jobs 1 --shard 1/3")
    assert len(found) > 20 and {result["status"] for result in found} == {"pass"}
