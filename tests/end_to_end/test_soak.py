"""scripts/soak.py, which runs each choice of a profile many times."""

import json
import subprocess
import sys

from tool import BINARY, ROOT, environment, plant

SCAN = {"primitive": "scan", "use": {"algorithm": "lookback", "workgroup": 16, "items": 1}}


def soak(folder, choices, *flags):
    (folder / "profile.json").write_text(json.dumps({"format": 1, "choices": choices}))
    return subprocess.run(
        [sys.executable, ROOT / "scripts" / "soak.py", folder / "profile.json", "--n", "9000",
         "--samples", "10", "--jobs", "2", *flags],
        env={**environment(), "GPUPRIM": BINARY}, capture_output=True, text=True)


def test_each_distinct_choice_runs_and_a_gather_also_where_it_applies(tmp_path):
    gather = {**SCAN, "use": {**SCAN["use"], "gather": 1}}
    sort = {"primitive": ["radix-sort", "bucket-sort"], "when": {"type": ["u64"], "values": "u32"},
            "use": {"algorithm": "onesweep", "workgroup": 64, "items": 4}}
    done = soak(tmp_path, [{**SCAN, "max_n": 5}, SCAN, gather, sort])
    assert done.returncode == 0 and done.stdout.endswith("4 of 4 pass\n"), done.stdout
    assert "gather=1 --n 8192\n" in done.stdout


def test_an_algorithm_for_rows_or_segments_gets_them(tmp_path):
    shape = {"workgroup": 64, "items": 4}
    done = soak(tmp_path, [
        {"primitive": "scan", "use": {"algorithm": "segmented-lookback", **shape}},
        {"primitive": "reduce", "at_most": {"row": 512}, "use": {"algorithm": "rows", **shape}}])
    assert done.returncode == 0 and done.stdout.endswith("2 of 2 pass\n"), done.stdout
    assert "--segments skewed" in done.stdout and "--row 512" in done.stdout


def test_paths_for_small_inputs_run_at_a_size_that_takes_them(tmp_path):
    shape = {"workgroup": 256, "items": 4}
    done = soak(tmp_path, [{"primitive": "argsort", "use": {"algorithm": "rank", **shape}},
                           {"primitive": "histogram", "use": {"algorithm": "shared-bins", **shape}}],
                "--n", "2000000", "--samples", "1")
    assert done.returncode == 0 and done.stdout.endswith("3 of 3 pass\n"), done.stdout
    assert "--n 32768\n" in done.stdout and "--n 1048576\n" in done.stdout


def test_a_state_left_from_the_last_run_fails(tmp_path):
    kernels = plant(tmp_path, "reset_finished", "Words(args.finished).at[0] = 1;")
    reduce = {"primitive": "reduce", "use": {"algorithm": "single-pass", "workgroup": 64, "items": 4}}
    done = soak(tmp_path, [reduce], "--kernel-dir", kernels)
    assert done.returncode == 1 and "\n  wrong: " in done.stdout, done.stdout


def test_a_choice_that_cannot_run_is_no_pass(tmp_path):
    done = soak(tmp_path, [{**SCAN, "use": {**SCAN["use"], "ticket": 0}}])
    assert done.returncode == 1 and done.stdout.endswith("0 of 1 pass\n")
    assert "ticket=0 needs" in done.stdout
