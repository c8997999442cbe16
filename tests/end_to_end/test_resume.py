"""Runs that are killed, stopped or interrupted lose nothing."""

import json
import os
import pathlib
import random
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
from shaders import manifest
from tool import ROOT, command, environment, refused, report, run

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


def started(folder, words, env=None):
    """The process, once it has added to its journal or ended."""
    journal = folder / "out.json.partial"
    before = size_of(journal)
    process = subprocess.Popen(command(words, "-o", "out.json", "--resume"), cwd=folder,
                               env={**environment(), **(env or {})}, stdout=subprocess.DEVNULL,
                               start_new_session=True)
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


LONG = "bench copy --n 1..300:+1 --samples 1"
FEW = ["--exclude", "*n=??", "--exclude", "*n=???", "--exclude", "*n=??/*", "--exclude", "*n=???/*"]


def killed(folder, words, env=None):
    process = started(folder, words, env)
    while len((folder / "out.json.partial").read_text().splitlines()) < 3:
        time.sleep(0.001)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def assert_resumed_only_unchanged(folder, words, edits, env=None):
    killed(folder, words, env)
    for path in edits:
        before = path.read_bytes() if path.exists() else None
        path.write_bytes((before or b"") + b"\n")
        assert f"{path.name} has changed" in run(words, "-o", "out.json", "--resume", cwd=folder,
                                                 env=env,
                                                 code=2).stderr
        path.unlink() if before is None else path.write_bytes(before)
    first, second = report(words, "-o", "out.json", "--resume", *FEW, cwd=folder, env=env)["runs"]
    assert second["resumes"] == first["id"] and "libraries" not in second


def test_a_run_is_not_resumed_after_its_shaders_have_changed(tmp_path):
    path = manifest(tmp_path, "copy", '#include "body.glsl"\n', include=["lib"])
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "body.glsl").write_text("#if 0\n#include <unused.glsl>\n#endif\n"
                                                "if (i < n) target[i] = source[i];\n")
    (tmp_path / "lib" / "unused.glsl").write_text("")
    shader = tmp_path / json.loads(path.read_text())["passes"][0]["shader"]
    shader.write_text(shader.read_text().replace("#include", "\n#include"))
    assert_resumed_only_unchanged(tmp_path, f"{LONG} --kernel {path.name}", [
        path, shader, tmp_path / "lib" / "body.glsl", tmp_path / "lib" / "unused.glsl"])


def test_a_run_is_not_resumed_after_its_kernels_profile_or_driver_have_changed(tmp_path):
    shutil.copytree(ROOT / "kernels" / "copy", tmp_path / "mine" / "copy")
    (tmp_path / "mine" / "lib").mkdir()
    (tmp_path / "p.json").write_text('{"format": 1, "choices": []}')
    icd = json.loads(pathlib.Path(environment()["VK_DRIVER_FILES"]).read_text())
    installed = next(pathlib.Path("/usr/lib").glob("*/" + os.path.basename(icd["ICD"]["library_path"])))
    icd["ICD"]["library_path"] = shutil.copy(installed, str(tmp_path / "driver.so"))
    (tmp_path / "icd.json").write_text(json.dumps(icd))
    assert_resumed_only_unchanged(
        tmp_path, f"{LONG} --kernel-dir mine --profile p.json",
        [tmp_path / name for name in ("mine/copy/copy.comp", "mine/lib/tile.glsl", "p.json",
                                      "driver.so")],
        env={"VK_DRIVER_FILES": str(tmp_path / "icd.json")})


def test_a_second_run_on_the_file_of_a_live_one_is_refused(tmp_path):
    (tmp_path / "out.json").write_text("")
    process = started(tmp_path, BENCH + " --repeat 3")
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        (tmp_path / "link.json").symlink_to("out.json")
        for words in ("bench reduce --n 9 -o out.json", "bench reduce --n 9 -o r.json -o ./link.json",
                      BENCH + " --repeat 3 -o out.json --resume", "report out.json.partial -o out.json"):
            assert "another run of gpuprim is writing" in refused(words, cwd=tmp_path)
        run("bench reduce --n 9 --samples 1 -o other.json", cwd=tmp_path)
    finally:
        os.killpg(process.pid, signal.SIGCONT)
    assert process.wait() == 0 and len(json.loads((tmp_path / "out.json").read_text())["results"]) == 24
    assert sorted(os.listdir(tmp_path)) == ["link.json", "other.json", "out.json"]


def test_a_new_run_keeps_a_killed_runs_journal_aside(tmp_path):
    for number in (1, 2):
        killed(tmp_path, LONG)
        journal = (tmp_path / "out.json.partial").read_text()
        done = run("bench reduce --n 9 --samples 1 -o out.json", cwd=tmp_path)
        assert f"kept as out.json.{number}.partial" in done.stderr
        assert (tmp_path / f"out.json.{number}.partial").read_text() == journal
    assert report("report out.json.1.partial", cwd=tmp_path)["results"][0]["id"] == "copy/n=1"


def test_a_journal_that_is_removed_in_mid_run_is_written_again(tmp_path):
    journal = tmp_path / "out.json.partial"
    process = started(tmp_path, LONG)
    while len(journal.read_text().splitlines()) < 3:
        time.sleep(0.001)
    journal.unlink()
    while size_of(journal) == 0:
        time.sleep(0.001)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert report("report", journal)["results"][0]["id"] == "copy/n=1"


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
