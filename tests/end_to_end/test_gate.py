import copy
import csv
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from tool import BINARY, ROOT, environment, plant, refused, report, run

STORED = json.loads((ROOT / "tests" / "fixtures" / "results-format-1.json").read_text())
HOSTILE = '=cmd|"</script><img src=x onerror=alert(1)>`*\x1b'


def edited(folder, name, change=lambda stored: None, slower=1.0, processes=5):
    stored = copy.deepcopy(STORED)
    for result in stored["results"]:
        if "median_us" in result:
            result["samples_us"] = [[1000 * slower + process] for process in range(processes)]
    change(stored)
    (folder / name).write_text(json.dumps(stored))
    return folder / name


def verdicts(base, new, *more, code=0):
    found = report("compare", base, new, *more, code=code)["comparisons"]
    return {each["verdict"] for each in found}


def test_a_stored_file_reads_back_whole():
    assert report("report", ROOT / "tests" / "fixtures" / "results-format-1.json") == STORED


def test_verdicts_and_exit_codes(tmp_path):
    base = edited(tmp_path, "base.json")
    assert verdicts(base, base) == {"same"}
    assert verdicts(base, edited(tmp_path, "n.json", slower=0.9)) == {"faster"}
    slower = edited(tmp_path, "slower.json", slower=1.06)
    assert verdicts(base, slower, code=4) == {"slower"}
    assert verdicts(base, slower, "--threshold", "8%") == {"same"}
    assert verdicts(base, slower, "--floor", "100") == {"same"}
    unclear = edited(tmp_path, "n.json", slower=1.03)
    assert verdicts(base, unclear) == {"inconclusive"}
    verdicts(base, unclear, "--fail-inconclusive", code=4)
    single = edited(tmp_path, "single.json", slower=1.06, processes=1)
    assert "--repeat 5" in run("compare", base, single).stdout
    assert "like 3%" in refused("compare", base, base, "--threshold", "0.03")


@pytest.mark.parametrize("change, verdict", [
    (lambda stored: stored["results"].pop(0), "missing"),
    (lambda stored: stored["results"][0].update(status="skipped", message="no room"), "missing"),
    (lambda stored: stored["results"][0].update(status="wrong", message="bad"), "failed"),
])
def test_a_broken_case_outranks_a_slower_one(tmp_path, change, verdict):
    base, new = edited(tmp_path, "base.json"), edited(tmp_path, "new.json", change, slower=2)
    assert verdicts(base, new, code=1) == {verdict, "slower"}
    verdicts(base, new, "--expect-fail", STORED["results"][0]["id"], code=4)
    assert "new" in verdicts(new, base)


def test_what_is_not_comparable(tmp_path):
    base = edited(tmp_path, "base.json")
    other = edited(tmp_path, "other.json", lambda s: s["devices"][0].update(device_id=9))
    assert verdicts(base, other, code=1) == {"missing", "new"}
    assert verdicts(base, other, "--cross-device") == {"same"}
    driver = edited(tmp_path, "driver.json", lambda s: s["devices"][0].update(driver="next"))
    assert "to next" in run("compare", base, driver).stdout
    for change, cause in [(lambda s: s["results"][0].update(validated=True), "--validate"),
                          (lambda s: s["results"][0]["params"].update(input_hash="x"), "hash"),
                          (lambda s: s.update(format=2), "format 2 is newer")]:
        assert cause in refused("compare", base, edited(tmp_path, "new.json", change))


def test_merged_devices_stay_apart(tmp_path):
    first = edited(tmp_path, "first.json")
    twin = edited(tmp_path, "twin.json", lambda s: s["devices"][0].update(uuid="b"), slower=2)
    run("report", first, twin, "-o", tmp_path / "fleet.json")
    run("report", twin, first, "-o", tmp_path / "reordered.json")
    assert verdicts(tmp_path / "fleet.json", tmp_path / "reordered.json") == {"same"}
    assert verdicts(tmp_path / "fleet.json", twin, code=1) == {"same", "missing"}


def test_the_same_run_twice_counts_once(tmp_path):
    first, second = edited(tmp_path, "1.json", processes=1), edited(tmp_path, "2.json", slower=1.01)
    assert len(report("report", *[first] * 5)["results"][0]["samples_us"]) == 1
    assert len(report("report", first, second, first)["results"][0]["samples_us"]) == 6


@pytest.mark.parametrize("change, cause", [
    (lambda stored: stored.update(interrupted=True), "interrupted"),
    (lambda stored: stored.update(results=[]), "base"),
    (lambda stored: [each.update(status="skipped", message="no") for each in stored["results"]], "base"),
])
def test_a_gate_with_no_whole_base_does_not_pass(tmp_path, change, cause):
    base = edited(tmp_path, "base.json", change)
    found = report("compare", base, edited(tmp_path, "new.json"), code=1)
    assert cause in found["gaps"][0]


def test_a_manifest_pairs_with_itself_however_it_was_typed(tmp_path):
    folder = ROOT / "configs" / "kernels"
    words = "bench --n 100 --samples 1 --kernel"
    run(words, "scan/manifest.json", "-o", tmp_path / "a.json", cwd=folder)
    run(words, folder / "scan" / ".." / "scan" / "manifest.json", "-o", tmp_path / "b.json")
    assert verdicts(tmp_path / "a.json", tmp_path / "b.json", "--floor", "1e9") == {"same"}


def test_shards_merge_into_the_whole(tmp_path):
    words = "bench copy --n 1..5:+1 --items 2,4 --samples 1"
    for index in (1, 2, 3):
        run(words, "--shard", f"{index}/3", "-o", tmp_path / f"{index}.json")
    merged = report("report", *tmp_path.glob("*.json"))
    assert len(merged["devices"]) == 1
    assert sorted(r["id"] for r in merged["results"]) == sorted(run(words, "--dry-run").stdout.split())
    run("report --gate", *tmp_path.glob("*.json"))
    two = [tmp_path / "1.json", tmp_path / "3.json"]
    assert report("report", *two)["missing_shards"] == ["2/3"]
    assert "2/3" in run("report --gate", *two, code=1).stdout.splitlines()[0]


def hostile(stored):
    stored["name"] = stored["devices"][0]["name"] = stored["results"][0]["id"] = HOSTILE
    stored["results"][1].update(status="wrong", message=HOSTILE)


def test_writers_keep_text_as_text(tmp_path):
    endings = ["csv", "md", "xml", "gbench.json"]
    run("report", edited(tmp_path, "in.json", hostile),
        *[word for ending in endings for word in ("-o", tmp_path / f"out.{ending}")])
    rows = list(csv.DictReader((tmp_path / "out.csv").open()))
    assert rows[0]["id"] == "'" + HOSTILE and rows[1]["median_us"] == ""
    markdown = (tmp_path / "out.md").read_text()
    assert "<" not in markdown and "cmd\\|" in markdown
    suites = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert suites.get("failures") == "1" and suites.get("tests") == str(len(rows))
    benchmark = json.loads((tmp_path / "out.gbench.json").read_text())
    assert benchmark["context"]["caches"] == []
    assert len(benchmark["benchmarks"]) == sum(row["status"] == "pass" for row in rows)
    assert benchmark["benchmarks"][0]["real_time"] == pytest.approx(1000 * float(rows[0]["median_us"]))


def test_the_page_draws_in_a_browser(tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    page = tmp_path / "page.html"
    run("compare", edited(tmp_path, "a.json", hostile), edited(tmp_path, "b.json", hostile, 1.2),
        "-o", page, code=1)
    drawn = subprocess.run(
        [chromium, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         f"--user-data-dir={tmp_path}/browser", *(["--no-sandbox"] if os.geteuid() == 0 else []),
         "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120, check=True).stdout
    assert int(re.search(r'<body data-charts="(\d+)"', drawn)[1]) >= 3
    assert 'class="heat"' in drawn and "<img" not in drawn


@pytest.fixture
def experiment(tmp_path):
    path = tmp_path / "experiment.json"
    path.write_text('{"experiments": [{"primitive": "reduce", "n": 50000}]}')
    return path


def test_ab_pairs_cases_across_what_is_set(experiment):
    found = report("ab --repeat 5 --samples 2 --threshold 10000% --a-set algorithm=single-pass "
                   "--b-set algorithm=hierarchical --b-env LP_NUM_THREADS=1 --a-exe", BINARY, experiment)
    [judgement] = found["comparisons"]
    assert judgement["id"] == "reduce/n=50000" and judgement["verdict"] != "slower"
    assert judgement["bounds"][0] <= judgement["ratio"] <= judgement["bounds"][1]
    assert [(r["device"], r["params"]["algorithm"], len(r["samples_us"])) for r in found["results"]] == [
        ("a", "single-pass", 5), ("b", "hierarchical", 5)]


def test_ab_gives_each_side_its_environment(experiment):
    swiftshader = "VK_DRIVER_FILES=" + environment("swiftshader")["VK_DRIVER_FILES"]
    words = "ab --repeat 1 --samples 1 --threshold 10000% --b-env " + swiftshader
    assert "--cross-device" in refused(words, experiment)
    assert "SwiftShader" in report(words, experiment, "--cross-device")["devices"][1]["name"]


def test_ab_fails_a_wrong_side(tmp_path, experiment):
    plant(tmp_path, "main", "", under="reduce/tiles")
    found = report("ab --repeat 2 --samples 1 --b-set algorithm=hierarchical --kernel-dir", tmp_path,
                   experiment, "--b-env", "SIDE=of b", code=1)
    assert [result["status"] for result in found["results"]] == ["pass", "wrong"]
    assert found["comparisons"][0]["verdict"] == "failed"
    assert found["results"][1]["command"].startswith("SIDE='of b' gpuprim bench reduce")
    assert found["runs"][0]["sides"]["b"]["env"] == {"SIDE": "of b"}


def test_ab_names_a_side_that_cannot_start_and_warns_of_twins(experiment):
    words = "ab --repeat 1 --samples 1 --threshold 10000%"
    assert "side b" in run(words, experiment, "--b-env", "VK_DRIVER_FILES=/absent.json", code=3).stderr
    assert "with itself" in report(words, experiment)["warnings"][0]
    assert "warnings" not in report(words, experiment, "--b-set", "items=4")
