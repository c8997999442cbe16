"""Each limit, under a cap on memory and on processor time."""

import json
import resource
import subprocess
import sys

import pytest
from tool import ROOT, assert_no_time, command, environment, refused, results, run


def capped(megabytes, seconds):
    def apply():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)
    # Each thread reserves address space, so the cap must not depend on the number of cores.
    return {"preexec_fn": apply, "env": {"LP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}}


def experiments(*entries):
    return json.dumps({"experiments": [{"primitive": "scan", **entry} for entry in entries]})


PAST_A_LIMIT = {
    "bytes": (lambda: experiments({}).ljust(2**24 + 1), "limit of 16 MiB"),
    "levels": (lambda: "[" * 100_000, "more than 64 levels"),
    "experiments": (lambda: experiments(*[{}] * 100_001), "limit of 100000"),
    "lists": (lambda: experiments(*({"n": [i, i + 10**6]} for i in range(50_001))), "limit of 100000"),
    "product": (lambda: experiments({"n": list(range(10**5)), "seed": [1, 2]}), "limit of 100000"),
    "ranges": (lambda: experiments(*[{"n": "1..100000:+1"}] * 20_000), "limit of 100000"),
    "parameters": (lambda: experiments({"params": {f"p{i}": "1..100000:+1" for i in range(9999)}}),
                   "over 64 parameters"),
    "size": (lambda: experiments({"n": 2**32}), "outside 0 to 4294967295"),
}


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_an_experiment_past_a_limit_is_refused(tmp_path, limit):
    text, cause = PAST_A_LIMIT[limit]
    (tmp_path / "e.json").write_text(text())
    assert cause in refused("run", tmp_path / "e.json", **capped(400, 20))


@pytest.mark.parametrize("limit", ["bytes", "levels"])
def test_a_manifest_past_a_limit_is_refused(tmp_path, limit):
    text, cause = PAST_A_LIMIT[limit]
    (tmp_path / "m.json").write_text(text())
    assert cause in refused("bench --kernel", tmp_path / "m.json", **capped(400, 20))


def test_what_is_at_a_limit_is_taken(tmp_path):
    (tmp_path / "e.json").write_text(experiments({"n": "1..100000:+1"}).ljust(2**24))
    listed = run("run --dry-run", tmp_path / "e.json", **capped(1000, 60))
    assert len(listed.stdout.split()) == 100_000


def test_running_out_of_memory_skips_the_case_and_says_how_much():
    large, small = results("bench radix-sort --n 2e8,100 --samples 1", **capped(2000, 120))
    assert large["status"] == "skipped" and "out of" in large["message"]
    assert " MB" in large["message"] or " GB" in large["message"]
    assert_no_time(large)
    assert small["status"] == "pass"


def test_an_endless_input_runs_out_of_memory_with_a_message():
    done = run("bench scan --type u32 --input /dev/zero", code=3, **capped(400, 20))
    assert "out of host memory: needed" in done.stderr and "/dev/zero" in done.stderr


def test_results_nested_past_the_limit(tmp_path):
    stored = (ROOT / "tests" / "fixtures" / "results-format-1.json").read_text()
    deep = "[" * 10**6 + "]" * 10**6
    (tmp_path / "r.json").write_text(stored.replace('"params": {', f'"params": {{"x": {deep}, ', 1))
    assert "more than 64 levels" in refused("report", tmp_path / "r.json", **capped(400, 20))


def peak_mib(words):
    # A child's peak starts at its parent's, so the parent is a fresh process and not this one.
    parent = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=2); "
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    env = {**environment(), "LP_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"}
    return int(subprocess.check_output([sys.executable, "-c", parent, *words], env=env)) / 1024


def test_memory_does_not_grow_with_the_kernels_of_a_sweep(tmp_path):
    def peak_with(items):
        peak = peak_mib(command(
            "check copy --n 100 --type u32 --subgroup 8 --distribution uniform --jobs 1 --workgroup "
            f"8..320:+8 --items 1..{items}:+1 --exclude *count=* -o", tmp_path / "r.json"))
        found = json.loads((tmp_path / "r.json").read_text())["results"]
        assert [result["status"] for result in found] == ["pass"] * 40 * items
        return peak

    assert peak_with(4) < peak_with(2) + 30, "keeping 80 more pipelines takes about 70 MiB"
