"""`check` follows a manifest to its own edges, and blames nothing without evidence."""

import re

import numpy as np
import pytest
from shaders import changed, manifest
from tool import passes, report, results, run

COPY = "if (i < n) target[i] = source[i];"
U32 = {"type": "u32"}
FLOATS = {"float source[]": "input", "float target[]": "output"}


def sizes(path, *more):
    ids = run("check --dry-run --kernel", path, *more).stdout
    return {int(size) for size in re.findall(r"/n=(\d+)", ids)}


def serial(folder, op, body, element="f32", **keys):
    buffers = FLOATS if element == "f32" else None
    keys.setdefault("constraints", ["n <= 3000"])
    return manifest(folder, "reduce", body, buffers, groups=1, workgroup=1,
                    supports={"type": element, "op": op}, **keys)


def test_sizes_lie_on_both_sides_of_the_tile_and_of_a_new_pass(tmp_path):
    path = manifest(tmp_path, "copy", COPY, groups="ceil(n / 700)", supports=U32)
    step = {"shader": "k.comp", "groups": "ceil(n / 700)", "bindings": ["input", "output"],
            "push": ["n"]}
    changed(path, {"passes": [step, {**step, "when": "n > 777777"}]})
    assert {699, 700, 701, 700 * 700 + 1, 777777, 777778, 65536, 2**24 + 2} <= sizes(path)


def test_a_fault_beyond_a_million_items_is_found_and_the_coverage_is_stated(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i & 0x1fffffu];", supports=U32)
    found = report("check --kernel", path, code=1)
    assert 2**20 < found["largest_n"] <= 2**21
    [reason] = found["left_out"]
    assert "over 4194240 items" in reason and "over the device's limit of 65535" in reason


def test_every_input_runs_within_a_small_limit(tmp_path):
    path = serial(tmp_path, "max", "target[0] = 0;", constraints=["n <= 30", "mod(n, 4) == 0"])
    ids = run("check --dry-run --kernel", path).stdout
    for name in ("identity", "ties", "denormals", "neighbours", "one-nan", "sorted"):
        assert f"distribution={name}/" in ids
    assert sizes(path) <= set(range(0, 29, 4))


@pytest.mark.parametrize("limit, wanted", [
    ("n <= 500", {0, 499, 500}), ("n == 777", {777}), ("n >= 300000 && n <= 400000", {300000, 400000}),
    ("n == 2^floor(log2(max(n, 1))) && n <= 512", {1, 64, 512})])
def test_sizes_reach_the_ends_of_any_limit(tmp_path, limit, wanted):
    assert wanted <= sizes(manifest(tmp_path, "copy", COPY, supports=U32, constraints=[limit]))


def test_integers_that_are_compared_as_floats_are_found(tmp_path):
    body = ("uint best = 0; for (uint j = 0; j < n; ++j)"
            "if (KEY(source[j]) > KEY(best)) best = source[j]; target[0] = best;")
    path = serial(tmp_path, "max", body, "u32", defines={"KEY": {"text": "uint"}})
    run("check --kernel", path)
    run("bench --n 999 --distribution neighbours --kernel",
        changed(path, {"defines": {"KEY": {"text": "float"}}}), code=1)


@pytest.mark.parametrize("item, flags", [
    ("isinf(x) ? 0 : x", "--distribution one-infinity"),
    ("isnan(x) ? 0 : x", "--distribution one-nan"),
    ("uintBitsToFloat(floatBitsToUint(x) + 0x400u & ~0x7ffu)", ""),
])
def test_a_sum_that_drops_or_rounds_items_gets_no_time(tmp_path, item, flags):
    body = ("float sum = 0; for (uint j = 0; j < n; ++j) {{ float x = source[j]; sum += {}; }}"
            "target[0] = sum;")
    passes(f"--n 3000 {flags} --kernel", serial(tmp_path, "sum", body.format("x")))
    run(f"bench --n 3000 {flags} --kernel", serial(tmp_path, "sum", body.format(item)), code=1)


def test_a_maximum_that_is_never_reset_gets_no_time(tmp_path):
    body = "for (uint j = 0; j < n; ++j) kept = max(kept, source[j]); target[0] = kept;"
    buffers = {"uint source[]": "input", "uint target[]": "output", "uint kept": "kept"}
    for reset, code in (("kept = 0;", 0), ("", 1)):
        path = manifest(tmp_path, "reduce", body + reset, buffers, groups=1, workgroup=1,
                        persistent={"kept": 4})
        run("bench --op max --n 999 --distribution extremes --samples 1 --kernel", path, code=code)


def test_denormals_are_blamed_only_where_they_explain_the_answer(tmp_path):
    body = ("uint best = 0; for (uint j = 0; j < n; ++j) if (KEY(j) > KEY(best)) best = j;"
            "target[0] = source[best] + EXTRA;")
    flush = "#define KEY(j) (source[j] < 0x800000u || source[j] >= 0x80000000u ? 0 : source[j])"
    for extra, is_blamed in ((0, True), (0x3f800000, False)):
        path = manifest(tmp_path, "reduce", body, groups=1, workgroup=1, declarations=flush,
                        defines={"EXTRA": extra})
        [result] = results("bench --op max --type f32 --n 99 --distribution denormals --kernel", path,
                           code=1)
        assert ("DenormPreserve" in result["message"]) == is_blamed


def test_sum_depth_is_blamed_only_if_the_exact_sum_is_right(tmp_path):
    np.save(tmp_path / "x.npy", np.full(3000, 0.1, "f4"))
    body = "float sum = 0; for (uint j = {}; j < n; ++j) sum += source[j]; target[0] = sum;"
    for first, is_blamed in ((0, True), (1, False)):
        path = serial(tmp_path, "sum", body.format(first), sum_depth=1)
        [result] = results("bench --input", tmp_path / "x.npy", "--kernel", path, code=1)
        assert ("'sum_depth' allows" in result["message"]) == is_blamed


def test_many_parameter_values_are_planned_by_value_and_not_by_pair(tmp_path):
    values = list(range(1, 41))
    path = manifest(tmp_path, "copy", COPY, supports=U32, params={"a": values, "b": values})
    ids = run("check --dry-run --kernel", path).stdout
    assert len(set(re.findall(r"/a=(\d+)/b=(\d+)", ids))) == 40


def test_sizes_that_the_driver_cannot_run_become_one_line(tmp_path):
    if "Mesa 22." not in run("devices").stdout:
        pytest.skip("this lavapipe has no limit on loops")
    body = "uint sum = 0; for (uint j = 0; j < n; ++j) sum += source[j]; target[0] = sum;"
    found = report("check --kernel", serial(tmp_path, "sum", body, "u32", constraints=["n <= 99999"]))
    assert {result["status"] for result in found["results"]} == {"pass"}
    assert any("65,535 turns" in reason for reason in found["left_out"])


def test_a_scan_that_takes_a_total_of_zero_for_items_of_zero_is_found(tmp_path):
    body = ("uint total = 0, sum = 0; for (uint j = 0; j < n; ++j) total += source[j];"
            "for (uint j = 0; j < n; sum += source[j++]) target[j] = total == 0 ? 0 : sum;")
    path = manifest(tmp_path, "scan", body, groups=1, workgroup=1)
    run("bench --n 1000 --samples 1 --kernel", path)
    run("bench --n 1000 --distribution cancelling --kernel", path, code=1)
    assert "distribution=cancelling" in run("check --dry-run --type u32 --kernel", path).stdout


def test_strided_items_put_all_the_best_in_one_thread(tmp_path):
    passes("copy --n 5000 --distribution strided --save", tmp_path)
    order = np.argsort(np.load(tmp_path / "input.npy"))
    assert set(order[-20:] % 256) == {0} and set(order[:20] % 256) == {1}


def test_k_goes_up_to_the_limit_that_a_constraint_names(tmp_path):
    path = manifest(tmp_path, "top-k", "", supports=U32, constraints=["k <= 12", "n <= 999"])
    assert "distribution=strided/k=12/" in run("check --dry-run --kernel", path).stdout
