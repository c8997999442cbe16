"""Faults that random data does not show. Each shader has a mended twin, which must pass."""

import json
import shlex

import numpy as np
import pytest
from shaders import manifest
from tool import assert_no_time, outputs, passes, refused, report, results, run


def failures(path, *more, code=1):
    found = results("check --jobs 1 --kernel", path, *more, code=code)
    assert {result["status"] for result in found} <= {"pass", "wrong"}
    return [result for result in found if result["status"] == "wrong"]


def assert_passes_check(path, *more):
    assert failures(path, *more, code=0) == []


def rank_sort(folder, value, values="u32"):
    """Each thread counts the keys that come before its own."""
    kind = {"u32": "uint", "u64": "uvec2"}[values]
    return manifest(
        folder, "radix-sort",
        "if (i >= n) return; uint rank = 0;\n"
        "for (uint j = 0; j < n; ++j) rank += uint(keys[j] < keys[i] || keys[j] == keys[i] && j < i);\n"
        f"sorted[rank] = keys[i]; sorted_values[rank] = {value};",
        {"uint keys[]": "input", f"{kind} values[]": "input_values", "uint sorted[]": "output",
         f"{kind} sorted_values[]": "values"},
        supports={"type": "u32", "values": values, "order": "ascending", "bits": "0:32"})


@pytest.mark.parametrize("value, values", [("i", "u32"), ("uvec2(values[i].x, 0)", "u64")])
def test_values_that_are_not_really_carried(tmp_path, value, values):
    path = rank_sort(tmp_path, value, values)
    assert failures(path, "--n", 300, "--fail-fast")[0]["mismatch"]["buffer"] == "values"
    [timed] = results("bench --n 300 --kernel", path, code=1)
    assert "random bits in input_values" in timed["message"]
    assert_no_time(timed)
    assert_passes_check(rank_sort(tmp_path, "values[i]", values), "--n", 300)


def test_saved_values_are_the_indices(tmp_path):
    found = outputs(tmp_path, "radix-sort --values u64", np.array([7, 3, 5], "u4"))
    assert found["values"].tolist() == [1, 2, 0]


def maximum(folder, groups, condition="i < n"):
    return manifest(folder, "reduce", f"if ({condition}) atomicMax(target[0], source[i]);",
                    groups=groups, supports={"type": "u32", "op": "max"}, clear=["output"])


@pytest.mark.parametrize("groups, condition, distribution", [
    ("n < 64 ? 1 : floor(n / 64)", "i < n", "lone"),
    ("ceil(n / 64)", "i < n && (i > 0 || n < 100)", "lone:0"),
    ("ceil(n / 64)", "i < n && i % 3072 != 3071", "lone:3071"),
    ("ceil(n / 64)", "i < n && i != 8192", "lone:8192"),
])
def test_one_item_that_decides_the_answer(tmp_path, groups, condition, distribution):
    found = failures(maximum(tmp_path, groups, condition))
    assert distribution in {result["params"]["distribution"] for result in found}
    assert "wrong" in run("", *shlex.split(found[-1]["command"])[1:], code=1).stdout


def test_a_maximum_that_reads_every_item(tmp_path):
    assert_passes_check(maximum(tmp_path, "ceil(n / 64)"))


def argmax(folder, wins="key > best || at == ~0u && key == best", item="source[j]", **keys):
    """One thread, on floats in totalOrder."""
    return manifest(
        folder, "reduce",
        "uint best = ordered(0xFF800000u), at = ~0u;\n"
        f"for (uint j = 0; j < n; ++j) {{ uint key = ordered({item}); "
        f"if ({wins}) {{ best = key; at = j; }} }}\n"
        "target = at == ~0u ? 0xFF800000u : source[at]; index = at;",
        {"uint source[]": "input", "uint target": "output", "uint index": "values"}, 1, 1,
        "uint ordered(uint x) { return x ^ (uint(int(x) >> 31) | 0x80000000u); }",
        supports={"type": "f32", "op": "argmax"}, **keys)


@pytest.mark.parametrize("fault, distribution", [
    ({"wins": "key > best"}, "identity"),
    ({"item": "(source[j] & 0x7F800000u) == 0 ? 0u : source[j]"}, "denormals"),
    ({"wins": "key >= best && (j % 8 == 0 || key > best || at == ~0u)"}, "ties"),
])
def test_an_argmax_that_fails_on_one_kind_of_input(tmp_path, fault, distribution):
    found = failures(argmax(tmp_path, **fault), "--n", 3000)
    assert distribution in {result["params"]["distribution"] for result in found}


@pytest.mark.parametrize("keys", [{}, {"stable": False}])
def test_a_right_argmax_passes_whether_or_not_it_claims_to_be_stable(tmp_path, keys):
    assert_passes_check(argmax(tmp_path, **keys), "--n", 3000)


def histogram(folder, bin_of_key, **keys):
    return manifest(folder, "histogram",
                    f"if (i < n && source[i] < target_bins) atomicAdd(target[{bin_of_key}], 1);",
                    {"uint source[]": "input", "uint target[]": "output",
                     "uint target_bins": {"words": ["buckets"]}}, clear=["output"], **keys)


def test_an_axis_that_a_manifest_leaves_open_is_varied(tmp_path):
    merges = "min(source[i], 2047)"
    done = run("check --n 999 --format json --kernel",
               histogram(tmp_path, merges, constraints=["buckets <= 8192"]), code=1)
    found = json.loads(done.stdout)["results"]
    assert {r["params"]["buckets"] for r in found if r["status"] == "wrong"} == {4096}
    assert 'does not limit buckets' in done.stderr and '"supports"' in done.stderr
    assert_passes_check(histogram(tmp_path, merges, supports={"buckets": [16, 2048]}), "--n", 999)
    assert_passes_check(histogram(tmp_path, "source[i]"), "--n", 999)


def in_place_scan(folder, end):
    return manifest(
        folder, "scan",
        f"uint sum = 0; for (uint j = 0; j < {end}; ++j) {{ uint x = a[j]; a[j] = sum; sum += x; }}",
        {"uint a[]": "output", "uint count": "count"}, 1, 1, in_place=True,
        supports={"type": "u32", "op": "sum", "mode": "exclusive"})


def test_a_write_past_the_count_in_place(tmp_path):
    [result] = results("bench --n 1000 --count 10 --kernel", in_place_scan(tmp_path, "n"), code=1)
    assert result["mismatch"]["index"] == 10 and "past the count" in result["message"]
    assert failures(tmp_path / "m.json", "--n", 1000, "--fail-fast")
    assert_passes_check(in_place_scan(tmp_path, "min(count, n)"), "--n", 1000)


def remembering_sum(folder, keeps):
    return manifest(
        folder, "reduce",
        "uint sum = kept; if (sum == 0) for (uint j = 0; j < n; ++j) sum += source[j];\n"
        f"target = sum; {keeps}",
        {"uint source[]": "input", "uint target": "output", "uint kept": {"words": [0]}}, 1, 1,
        supports={"type": "u32", "op": "sum"})


def test_an_answer_kept_from_the_run_before(tmp_path):
    [result] = results("bench --n 5000 --kernel", remembering_sum(tmp_path, "kept = sum;"), code=1)
    assert result["status"] == "wrong" and "constant data was overwritten" in result["message"]
    assert_no_time(result)
    passes("--n 5000 --kernel", remembering_sum(tmp_path, ""))


@pytest.mark.parametrize("source", ["--seed 5", "--input items.npy"])
def test_an_answer_that_is_right_for_one_input_only(tmp_path, source):
    np.save(tmp_path / "items.npy", np.arange(99, dtype="u4"))
    passes(f"reduce --n 99 {source} --save saved", cwd=tmp_path)
    [answer] = np.load(tmp_path / "saved" / "output.npy")
    path = manifest(tmp_path, "reduce", f"target[0] = {answer}u;")
    [result] = results(f"bench --n 99 {source} --kernel", path, code=1, cwd=tmp_path)
    assert "on its second input" in result["message"]
    assert_no_time(result)


def test_the_second_input_keeps_to_the_range_of_the_first(tmp_path):
    np.save(tmp_path / "items.npy", np.arange(99, dtype="u4"))
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] & 0xFFFF;")
    passes("--n 99 --distribution narrow --kernel", path)
    passes("--input", tmp_path / "items.npy", "--kernel", path)


def test_the_harness_does_no_kernels_work(tmp_path):
    (tmp_path / "m.json").write_text('{"primitive": "copy", "in_place": true, "passes": []}')
    assert "copy cannot run in place" in refused("bench --kernel", tmp_path / "m.json")
    idle_sort = manifest(tmp_path, "radix-sort", "", in_place=True)
    [result] = results("bench --n 99 --distribution sorted --kernel", idle_sort, code=1)
    assert result["status"] == "wrong"
    passes("--n 99 --kernel", manifest(tmp_path, "copy", "if (i < n) target[i] = source[i];"))


def atomic_float_sum(folder):
    return manifest(
        folder, "reduce",
        "float sum = 0; for (uint j = 512 * i; j < min(512 * (i + 1), n); ++j) sum += source[j];\n"
        "for (uint seen = 0, old = 1; seen != old;) { old = seen;\n"
        "  seen = atomicCompSwap(target, old, floatBitsToUint(uintBitsToFloat(old) + sum)); }",
        {"float source[]": "input", "uint target": "output"}, "ceil(n / 512)", 1, clear=["output"],
        supports={"type": "f32", "op": "sum"})


def test_a_float_sum_that_depends_on_arrival_order(tmp_path):
    words = "bench reduce --n 300000 --type f32 --samples 40 --kernel builtin,m.json"
    atomic_float_sum(tmp_path)
    found = results(words, cwd=tmp_path)
    assert [(r["status"], r["repeatable"]) for r in found] == [("pass", True), ("pass", False)]
    steady, varying = results(words, "--require-repeatable", cwd=tmp_path, code=1)
    assert (steady["status"], varying["status"]) == ("pass", "wrong")
    assert "--require-repeatable" in varying["command"]
    assert_no_time(varying)


def test_only_float_sums_say_whether_they_are_repeatable():
    found = passes("scan --algorithm hierarchical --n 9000 --type u32,f32,f64 --seed 1,2 --repeat 2 "
                   "--require-repeatable")
    assert [result.get("repeatable") for result in found] == [None, True, True] * 2
    assert len({result["output_hash"] for result in found if "repeatable" in result}) == 4


def test_a_median_that_is_a_nan_keeps_its_payload(tmp_path):
    bits = np.array([0x7FC00003, 0x7FC00001, 0x3F800000, 0x7FC00004, 0x7FC00002], "u4")
    found = outputs(tmp_path, "compact", bits.view("f4"))
    assert found["output"].view("u4").tolist() == [0x7FC00001, 0x3F800000]


@pytest.mark.parametrize("words", ["bench --n 1..5:+1 --samples 1", "check --jobs 1"])
def test_fail_fast_stops_at_the_first_failure_that_is_not_expected(tmp_path, words):
    path = manifest(tmp_path, "copy", "if (i < n && n != 1 && n != 2) target[i] = source[i];",
                    supports={"type": "u32"})
    stopped = report(f"{words} --fail-fast --expect-fail copy/n=1/* --kernel", path, code=1)
    assert stopped["stopped_early"] and "interrupted" not in stopped
    assert [(r["params"]["n"], r["status"]) for r in stopped["results"]][-2:] == [
        (1, "wrong"), (2, "wrong")]


@pytest.mark.parametrize("count, is_right", [("min(kept, n - 1)", False), ("kept", True)])
def test_a_compact_that_keeps_every_item(tmp_path, count, is_right):
    path = manifest(
        tmp_path, "compact",
        "if (i > 0) return; uint kept = 0;\n"
        "for (uint j = 0; j < n; ++j) if (source[j] < below) target[kept++] = source[j];\n"
        f"count = {count};",
        {"uint source[]": "input", "uint below": "below", "uint target[]": "output",
         "uint count": "output_count"}, supports={"type": "u32"})
    found = failures(path, "--n", 300, code=0 if is_right else 1)
    assert [result["params"]["below"] for result in found] == ([] if is_right else [65536])


@pytest.mark.parametrize("key, is_right", [
    ("source[i] == 1u << 31 ? 0 : source[i]", False), ("source[i] & 0xFFFF", False),
    ("source[i]", True)])
def test_keys_past_a_histograms_last_bin(tmp_path, key, is_right):
    path = manifest(tmp_path, "histogram",
                    f"if (i >= n) return; uint key = {key}; if (key < 256) atomicAdd(target[key], 1);",
                    clear=["output"], supports={"buckets": 256})
    failures(path, "--n", 300, code=0 if is_right else 1)


def test_the_repeat_command_gives_a_text_files_type(tmp_path):
    (tmp_path / "items.txt").write_text("1\n2\n3\n")
    path = manifest(tmp_path, "copy", "")
    [result] = results("bench --type u32 --input", tmp_path / "items.txt", "--kernel", path, code=1)
    run(*shlex.split(result["command"])[1:], code=1)


def test_many_skips_for_one_reason_take_one_line(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i];", constraints=["n < 3"])
    text = run("bench --n 1..40:+1 --samples 1 --kernel", path).stdout
    assert "(38 cases)" in text and "n=17" not in text
