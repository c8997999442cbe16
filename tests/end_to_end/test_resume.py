"""Runs that are killed, stopped or interrupted lose nothing."""

import json
import os
import random
import signal
import subprocess
import time

import numpy as np
import pytest
from tool import command, environment, refused, report, run

BENCH = "bench copy --n 1..24:+1 --samples 1"
COMMANDS = {
    "bench": BENCH + " --repeat 2",
    "run": "run e.json --samples 1",
    "check": "check copy --type u32 --subgroup auto",
    "subgroups": "subgroups copy,reduce --n 1000 --subgroup 4,8,16 --samples 1",
    "ab": "ab e.json --repeat 2 --samples 1 --floor 1e9 --b-set items=4",
    "tune": "tune copy --n 10,100,1000,10000 --workgroup 64 --items 4 --samples 1",
}


def size_of(path):
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def started(folder, words):
    """The process, once it has added to its journal or ended."""
    journal = folder / "out.json.partial"
    before = size_of(journal)
    process = subprocess.Popen(command(words, "-o", "out.json", "--resume"), cwd=folder,
                               env=environment(), stdout=subprocess.DEVNULL, start_new_session=True)
    while process.poll() is None and size_of(journal) == before:
        time.sleep(0.001)
    return process


def outcome(found):
    return sorted((each["id"], each["device"], each["status"], len(each.get("samples_us", [])))
                  for each in found["results"])


@pytest.mark.parametrize("name", COMMANDS)
def test_a_killed_run_resumes_to_the_results_of_an_unbroken_one(tmp_path, name):
    (tmp_path / "e.json").write_text('{"experiments": [{"primitive": "copy", "n": "1..24:+1"}]}')
    words = COMMANDS[name]
    unbroken = report(words, "-o", "out.json", cwd=tmp_path)
    stored = (tmp_path / "out.json").read_text()
    moments = random.Random(name)
    for ending in (signal.SIGKILL, signal.SIGHUP, signal.SIGKILL):
        process = started(tmp_path, words)
        time.sleep(moments.uniform(0, 0.02))
        if process.poll() is None:
            os.killpg(process.pid, ending)
        process.wait()
        now = (tmp_path / "out.json").read_text()
        if now != stored:  # Then the run came to its end before the signal did.
            key = "choices" if name == "tune" else "results"
            assert len(json.loads(now)[key]) == len(json.loads(stored)[key])
            stored = now
    resumed = report(words, "-o", "out.json", "--resume", cwd=tmp_path)
    assert outcome(resumed) == outcome(unbroken) and "interrupted" not in resumed
    assert not (tmp_path / "out.json.partial").exists()


def test_a_torn_journal_is_resumed_only_by_the_same_command(tmp_path):
    words = "bench copy --n 1..300:+1 --samples 1"
    process = started(tmp_path, words)
    while len((tmp_path / "out.json.partial").read_text().splitlines()) < 4:
        time.sleep(0.001)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    with (tmp_path / "out.json.partial").open("a") as journal:
        journal.write('{"results": [{"id": "co')
    kept = report("report out.json.partial", cwd=tmp_path)["results"]
    assert "other cases" in run(BENCH, "-o", "out.json", "--resume", cwd=tmp_path, code=2).stderr
    assert "other labels" in run(words, "-o", "out.json", "--resume", "--label", "commit=b",
                                 cwd=tmp_path, code=2).stderr
    resumed = report(words, "-o", "out.json", "--resume", "--exclude", "*n=???", cwd=tmp_path)
    assert len(kept) >= 2 and resumed["results"][:len(kept)] == kept
    first, second = resumed["runs"]
    assert second["resumes"] == first["id"]


def test_a_suspended_run_does_not_time_out(tmp_path):
    process = started(tmp_path, BENCH + " --repeat 3 --timeout 4")
    os.killpg(process.pid, signal.SIGSTOP)
    time.sleep(5)
    os.killpg(process.pid, signal.SIGCONT)
    assert process.wait() == 0


def test_save_does_not_overwrite_the_input_through_a_link(tmp_path):
    np.save(tmp_path / "items.npy", np.arange(5, dtype="u4"))
    (tmp_path / "saved").mkdir()
    (tmp_path / "saved" / "output.npy").symlink_to(tmp_path / "items.npy")
    assert "overwrite the input" in refused("bench scan --input items.npy --save saved", cwd=tmp_path)
