"""Lavapipe as other kinds of device, which tests/layer makes it describe itself as."""

import pytest
from shaders import manifest
from tool import assert_no_time, passes, plant, report, results, run, under_test_layer

DEVICES = ["intel", "amd", "apple", "mali"]
ALL = "scan,reduce,radix-sort,bucket-sort,compact,histogram,run-length"


def on(device, **settings):
    return {"driver": "lavapipe16", "env": under_test_layer(device=device, **settings)}


@pytest.mark.parametrize("device", DEVICES)
def test_the_defaults_are_native_and_single_pass(device):
    found = passes(f"{ALL} --n 9001 --strict", **on(device))
    assert {result["params"]["subgroup_mode"] for result in found} == {"native"}
    assert [result["params"]["algorithm"] for result in found] == [
        "lookback", "single-pass", "onesweep", "onesweep", "lookback", "shared-bins", "lookback"]


@pytest.mark.parametrize("share, device", enumerate(DEVICES, 1))
def test_a_share_of_check_passes_with_the_validation_layer_silent(share, device):
    found = results(f"check --shard {share}/211 --validate --jobs 1", **on(device))
    assert len(found) > 40 and {result["status"] for result in found} == {"pass"}


def test_a_workgroup_over_the_devices_limit_is_skipped(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i];", workgroup=512)
    [result] = results("bench --n 9 --validate --kernel", path, code=3, **on("mali"))
    assert "limit of 384" in result["message"]


def test_only_the_pinned_sizes_that_measure_right_are_kept():
    [device] = report("devices", **on("intel"))["devices"]
    assert device["name"] == "pretended intel"
    assert device["subgroup"].items() >= {"min": 8, "max": 32, "measured": 16, "pinnable": [16]}.items()


def test_the_code_that_only_gpus_run():
    # Optimised SPIR-V, and workgroups that start in order, which they do on one thread.
    options = on("amd", as_gpu=1)
    options["env"]["LP_NUM_THREADS"] = "1"
    found = results("bench scan,compact,radix-sort --values u32 --n 5003 --workgroup 64 --items 4 "
                    "--param ticket=0 --param aligned_runs=1 --param gather=0,1 --samples 1", **options)
    assert {(r["status"], r["params"]["ticket"]) for r in found} == {("pass", 0)}
    assert found[-1]["params"]["aligned_runs"] == 1


def test_a_case_that_outgrows_the_heap_is_skipped():
    large, small = results("bench copy --n 2e7,1000 --samples 1", **on("amd", as_gpu=1))
    assert large["status"] == "skipped" and "of the 268 MB heap" in large["message"]
    assert_no_time(large)
    assert small["status"] == "pass"


def test_a_large_sample_is_submitted_in_parts():
    def submissions_for_each_round(n):
        counts = [run(f"check copy --n {n} --type u32 --distribution constant --subgroup auto "
                      f"--workgroup 256 --items 16 --exclude *count* --samples {rounds}",
                      env=under_test_layer(log=1)).stderr.count("submission") for rounds in (1, 2)]
        return counts[1] - counts[0]

    # A round is two runs, each of which moves 9 times the 64 MB of 2^24 items.
    assert (submissions_for_each_round(1000), submissions_for_each_round(2**24)) == (2, 4)


@pytest.mark.parametrize("device, status", [("amd", "wrong"), ("apple", "pass")])
def test_infinities_are_demanded_only_where_the_kernel_can_ask_for_them(tmp_path, device, status):
    plant(tmp_path, "store_result", "original((total & 0x7F800000u) == 0x7F800000u ? 0u : total);")
    [result] = results("bench reduce --n 999 --type f32 --distribution extremes --samples 1 "
                       "--expect-fail * --kernel-dir", tmp_path, **on(device))
    assert result["status"] == status
