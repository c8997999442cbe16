"""The published figures are those of results/, and a run that lacks a case never reaches them."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from tool import BINARY, ROOT, environment

PUBLISHED = ["README.md", "docs/performance.md",
             *(f"results/{path.name}" for path in (ROOT / "results").glob("*.*"))]


@pytest.fixture
def project(tmp_path):
    for folder in ("docs", "results", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    return tmp_path


def draw(project):
    return subprocess.run([sys.executable, project / "scripts" / "figures.py"], capture_output=True,
                          text=True)


def changed(project):
    return [name for name in PUBLISHED if (project / name).read_bytes() != (ROOT / name).read_bytes()]


def test_the_figures_are_those_of_the_stored_runs(project):
    readme = project / "README.md"
    readme.write_bytes(readme.read_bytes().replace(b"<!-- real -->\n", b"<!-- real -->\nstale\n"))
    assert draw(project).returncode == 0
    assert changed(project) == []


def test_a_tie_is_marked_in_every_table_and_is_no_lead(project):
    for path in (project / "results").glob("*.json"):
        report = json.loads(path.read_text())
        for result in report["results"]:
            if "cub_ratio" in result:
                result.update(cub_ratio=1.23, cub_tie=True)
        path.write_text(json.dumps(report))
    assert draw(project).returncode == 0
    for name in ("README.md", "docs/performance.md"):
        rows = [line for line in (project / name).read_text().splitlines() if line.startswith("|")]
        assert any("1.23 (tie)" in row for row in rows) and not any("| 1.23 |" in row for row in rows)


def test_a_scan_is_published_against_the_faster_version_of_cub(project):
    [path] = (project / "results").glob("other-cub/*.json")
    report = json.loads(path.read_text())
    for result in report["results"]:
        if "cub_ratio" in result:
            result["cub_ratio"] = 0.12 if result["params"]["type"] == "u32" else 9.87
    path.write_text(json.dumps(report))
    assert draw(project).returncode == 0
    readme = (project / "README.md").read_text()
    assert "**0.12**" in readme and "9.87" not in readme


@pytest.mark.parametrize("spoil, cause", [
    (lambda report: report["results"][0].update(status="wrong"), "its status is wrong"),
    (lambda report: report["results"][1].update(status="skipped"), "its status is skipped"),
    (lambda report: report.update(interrupted=True), "did not finish"),
    (lambda report: report["tool"].update(cub_version="3.0.1"), "one version of CUB"),
    (lambda report: report["results"].pop(0), "do not all have the same cases"),
])
def test_a_run_that_lacks_a_case_draws_nothing(project, spoil, cause):
    path = min((project / "results").glob("*-real-compute.json"))
    report = json.loads(path.read_text())
    spoil(report)
    path.write_text(json.dumps(report))
    done = draw(project)
    assert done.returncode == 1 and cause in done.stderr
    assert changed(project) == [f"results/{path.name}"]


def test_a_run_without_cub_replaces_no_stored_run(project):
    (project / "configs").mkdir()
    for name in ("real-world.json", "wide.json"):
        (project / "configs" / name).write_text(json.dumps(
            {"experiments": [{"primitive": "reduce", "n": 1000, "backend": ["vulkan", "cub"]}]}))
    as_gpu = project / "as-gpu"
    # This leaves out the flags that ask for a GPU and its queues, which lavapipe does not have.
    as_gpu.write_text(f'#!/bin/bash\nwords="$*"\nwords=${{words/--require-gpu}}\n'
                      f'exec "{os.path.abspath(BINARY)}" ${{words%--queue*}}\n')
    as_gpu.chmod(0o755)
    done = subprocess.run([project / "scripts" / "reference", "--add"], capture_output=True, text=True,
                          env={**environment(), "GPUPRIM": str(as_gpu)})
    assert done.returncode == 1 and "its status is skipped" in done.stderr
    assert changed(project) == []
