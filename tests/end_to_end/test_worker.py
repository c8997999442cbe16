"""A crash, a hang or an interrupt costs as little as it can."""

import json
import os
import pathlib
import pty
import signal
import subprocess

import pytest
from tool import assert_no_time, command, environment

CASES = "bench copy --n 1000,2000,3000 --items 2,4 --samples 60"


def run_until_progress(path, act, *more):
    """Calls `act(run, worker)` once the progress bar shows two finished cases."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(command(CASES, "-o", path, *more), stderr=theirs,
                               stdout=subprocess.DEVNULL, env={**environment(), "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    while b"] 2/6" not in shown:
        shown += os.read(ours, 4096)
    act(process.pid, worker_of(process.pid))
    code = process.wait(timeout=300)
    os.close(ours)
    return code, json.loads(path.read_text())


def worker_of(parent):
    for stat in pathlib.Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == parent:
                return int(stat.parent.name)
        except OSError:
            continue
    raise AssertionError("no worker is running")


@pytest.mark.parametrize("blow, status, cause", [
    (signal.SIGKILL, "error", "killed by signal 9"),
    (signal.SIGSTOP, "timeout", "no progress for 5 s"),
])
def test_a_lost_worker_costs_one_case(tmp_path, blow, status, cause):
    code, report = run_until_progress(tmp_path / "r.json", lambda _, worker: os.kill(worker, blow),
                                      "--timeout", 5)
    assert code == 1
    [lost] = [result for result in report["results"] if result["status"] != "pass"]
    assert len(report["results"]) == 6
    assert lost["status"] == status and cause in lost["message"]
    assert_no_time(lost)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_finished_cases(tmp_path, stop):
    code, report = run_until_progress(tmp_path / "r.json", lambda run, _: os.kill(run, stop))
    assert code == 130 and report["interrupted"]
    assert 2 <= len(report["results"]) < 6
    assert {result["status"] for result in report["results"]} == {"pass"}
    assert os.listdir(tmp_path) == ["r.json"]
