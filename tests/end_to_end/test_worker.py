"""A crash, a hang or an interrupt costs as little as it can."""

import contextlib
import json
import os
import pathlib
import signal
import subprocess

import pytest
from tool import assert_no_time, command, environment

EXPERIMENTS = [{"primitive": "copy", "n": 1000},
               {"primitive": "reduce", "n": 1000, "algorithm": "hierarchical"},
               {"primitive": "copy", "n": 2000}]


def run_and_act(folder, act, *more):
    """Calls `act(run)` during the second of three cases, which cannot end: its kernel is a pipe."""
    (folder / "e.json").write_text(json.dumps({"experiments": EXPERIMENTS}))
    (folder / "out").mkdir()
    (folder / "reduce").mkdir()
    kernel = folder / "reduce" / "tiles.comp"
    os.mkfifo(kernel)
    words = command("run e.json --samples 1 --kernel-dir . -o out/r.json", *more)
    with subprocess.Popen(words, cwd=folder, env=environment()) as run, open_once_read(kernel, run):
        act(run.pid)
        code = run.wait(timeout=300)
    return code, json.loads((folder / "out" / "r.json").read_text())


def open_once_read(pipe, run):
    while True:
        with contextlib.suppress(OSError):
            return open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb")
        with contextlib.suppress(subprocess.TimeoutExpired):
            pytest.fail(f"exit {run.wait(timeout=0.02)} before the kernel was read")


def kill_worker(parent):
    for stat in pathlib.Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == parent:
                return os.kill(int(stat.parent.name), signal.SIGKILL)
    raise AssertionError("no worker is running")


@pytest.mark.parametrize("act, timeout, status, cause", [
    (kill_worker, 120, "error", "killed by signal 9"),
    (lambda _: None, 15, "timeout", "no progress for 15 s"),
], ids=["crash", "hang"])
def test_a_lost_worker_costs_one_case(tmp_path, act, timeout, status, cause):
    code, report = run_and_act(tmp_path, act, "--timeout", timeout)
    assert code == 1
    assert [result["status"] for result in report["results"]] == ["pass", status, "pass"]
    assert cause in report["results"][1]["message"]
    assert_no_time(report["results"][1])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_finished_cases(tmp_path, stop):
    code, report = run_and_act(tmp_path, lambda run: os.kill(run, stop))
    assert code == 130 and report["interrupted"]
    assert [result["status"] for result in report["results"]] == ["pass"]
    assert os.listdir(tmp_path / "out") == ["r.json"]


def processor_seconds(pid):
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def test_an_interrupt_stops_check_while_it_picks_its_cases():
    words = command("check --full --dry-run")
    with subprocess.Popen(words, env=environment(), stdout=subprocess.PIPE) as run:
        # The worker opens the device, so this process spends its own time on the cases.
        while processor_seconds(run.pid) < 1:
            with contextlib.suppress(subprocess.TimeoutExpired):
                pytest.fail(f"exit {run.wait(timeout=0.02)} before the interrupt")
        run.send_signal(signal.SIGINT)
        listed, _ = run.communicate(timeout=300)
    assert (run.returncode, len(listed)) == (130, 0)
