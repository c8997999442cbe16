"""Provenance, histories, lists of known failures, and the scripts in configs/ci."""

import csv
import datetime
import json
import random
import re
import subprocess
from xml.etree import ElementTree

import pytest
from shaders import manifest
from tool import BINARY, ROOT, environment, plant, refused, report, results, run

SCRIPTS = ROOT / "configs" / "ci"


def test_a_run_says_when_where_and_how(tmp_path):
    found = report("bench copy --n 10 --samples 1 --label", "commit=a b", "-o", tmp_path / "r.csv")
    [record] = found["runs"]
    started = datetime.datetime.fromisoformat(record["started"])
    age = datetime.datetime.now(datetime.timezone.utc) - started
    assert 0 <= age.total_seconds() < 900
    assert record["command"].startswith("gpuprim bench copy --n 10") and record["host"]
    assert record["labels"] == {"commit": "a b"}
    [row] = csv.DictReader((tmp_path / "r.csv").open())
    assert row["driver"] == found["devices"][0]["driver"] and "a b" in row["labels"]


def nights(folder, factors, driver_from=None, dated=True):
    """A results file for each factor, by which the first case is slower."""
    stored = json.loads((ROOT / "tests" / "fixtures" / "results-format-1.json").read_text())
    for night, factor in enumerate(factors):
        for index, result in enumerate(stored["results"]):
            result["samples_us"] = [[1000 * (factor if index == 0 else 1) + night % 3]]
        if night == driver_from:
            stored["devices"][0]["driver"] = "next"
        if dated:
            stored["runs"] = [{"id": str(night), "started": f"2025-01-{night + 1:02}T02:00:00Z"}]
        (folder / f"{night}.json").write_text(json.dumps(stored))
    return [folder / f"{night}.json" for night in range(len(factors))]


def changed_trends(*files, code):
    return [trend for trend in report("history", *files, code=code)["trends"] if trend["changes"]]


def test_history_dates_a_step_in_whatever_order_the_files_come(tmp_path):
    files = nights(tmp_path, [1] * 6 + [1.08] * 4, driver_from=6)
    [trend] = changed_trends(*reversed(files), code=4)
    assert trend["verdict"] == "slower" and trend["ratio"] == pytest.approx(1.08, abs=0.002)
    [change] = trend["changes"]
    assert change["file"] == str(files[6]) and "to next" in change["message"]
    run("history", *files, "--expect-fail", trend["id"])
    run("history", *files[6:])


def test_history_finds_the_drift_that_each_nights_gate_passes(tmp_path):
    files = nights(tmp_path, [1.02 ** night for night in range(10)], dated=False)
    run("compare", *files[-2:])
    [trend] = changed_trends(*files, code=4)
    assert [change["kind"] for change in trend["changes"]] == ["drift"]
    assert changed_trends(*reversed(files), code=0)[0]["verdict"] == "faster"


def edit(path, change):
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored))
    return stored


def lose_time(result, **fields):
    for field in ("median_us", "ci_us", "samples_us"):
        del result[field]
    result.update(fields)


@pytest.mark.parametrize("change, verdict, code", [
    (lambda stored: lose_time(stored["results"][0], status="skipped"), "missing", 1),
    (lambda stored: lose_time(stored["results"][0]), "inconclusive", 0),
    (lambda stored: stored["results"].pop(0), "missing", 1)])
def test_history_does_not_take_an_old_time_for_tonights(tmp_path, change, verdict, code):
    files = nights(tmp_path, [1] * 6)
    for path in files[-2:]:
        edit(path, change)
    first, *others = report("history", *files, code=code)["trends"]
    assert first["verdict"] == verdict and {trend["verdict"] for trend in others} == {"same"}


def test_history_sees_a_gain_that_was_lost(tmp_path):
    [trend] = changed_trends(*nights(tmp_path, [2] * 3 + [1] * 3 + [1.9] * 3), code=4)
    assert trend["ratio"] == pytest.approx(1.9, abs=0.01)


def test_history_learns_the_noise_of_two_nights_from_all_their_cases(tmp_path):
    files, noise = nights(tmp_path, [1, 1]), random.Random(1)

    def hundred_cases(stored, slower=1):
        times = [1000 * noise.gauss(1, 0.02) * (slower if n == 0 else 1) for n in range(100)]
        stored["results"] = [{**stored["results"][0], "id": f"scan/n={n}",
                              "samples_us": [[time + process / 10] for process in range(5)]}
                             for n, time in enumerate(times)]

    for path in files:
        edit(path, hundred_cases)
    assert max(trend["ratio"] for trend in report("history", *files)["trends"]) < 1.1
    edit(files[1], lambda stored: hundred_cases(stored, slower=1.3))
    assert [trend["id"] for trend in report("history", *files, code=4)["trends"]
            if trend["verdict"] == "slower"] == ["scan/n=0"]


def make_wrong(stored):
    lose_time(stored["results"][0], status="wrong", message="output[3] is 1")


def test_history_lists_the_wrong_answers_of_earlier_nights(tmp_path):
    files = nights(tmp_path, [1] * 5)
    edit(files[2], make_wrong)
    first = report("history", *files)["trends"][0]
    assert first["failures"] == [{"file": str(files[2]), "status": "wrong", "message": "output[3] is 1"}]
    text = run("history", *files, "-o", tmp_path / "h.csv").stdout
    assert "(1 wrong)" in text.splitlines()[0] and f"was wrong in {files[2]}" in text
    assert next(csv.DictReader((tmp_path / "h.csv").open()))["failures"] == f"wrong in {files[2]}"


def test_history_fails_a_case_that_never_had_a_time(tmp_path):
    files = nights(tmp_path, [1] * 3)
    for path in files:
        edit(path, make_wrong)
    found = report("history", *files, "-o", tmp_path / "h.json", "-o", tmp_path / "h.html", "-o",
                   tmp_path / "h.csv", code=1)
    assert found["trends"][0]["verdict"] == "failed" and len(found["trends"][0]["failures"]) == 3
    assert report("report", tmp_path / "h.json") == found
    run("history", *files, "--expect-fail", "wrong:*")
    run("history", *files, "--expect-fail", "slower:*", code=1)


def test_history_misses_a_case_at_once_but_waits_for_a_rarer_experiment(tmp_path):
    files = nights(tmp_path, [1] * 8)
    for index, path in enumerate(files):
        if index % 4 != 1:
            edit(path, lambda stored: stored["results"].pop(0))
    assert {trend["verdict"] for trend in report("history", *files)["trends"]} == {"same"}
    files = nights(tmp_path, [1] * 8)
    edit(files[-1], lambda stored: stored["results"].pop(0))
    assert report("history", *files, code=1)["trends"][0]["verdict"] == "missing"


@pytest.mark.parametrize("entry, codes", [
    ("", (0, 0, 0, 0)), ("wrong:", (0, 1, 4, 1)), ("TimeOut: ", (1, 0, 4, 1)), ("error:", (1, 1, 4, 1)),
    ("slower:", (1, 1, 0, 1))])
def test_a_kind_excuses_that_kind_alone(tmp_path, entry, codes):
    base, wrong, hung, slow, gone = nights(tmp_path, [1, 1, 1, 2, 1])
    edit(wrong, make_wrong)
    edit(hung, lambda stored: lose_time(stored["results"][0], status="timeout", message="hung"))
    edit(gone, lambda stored: stored["results"].pop(0))
    (tmp_path / "fails.txt").write_text(entry + json.loads(base.read_text())["results"][0]["id"])
    for latest, code in zip((wrong, hung, slow, gone), codes):
        done = run("compare", base, latest, "--expect-fail", f"@{tmp_path / 'fails.txt'}", code=code)
        assert ("1 expected failure (1 " in done.stdout.splitlines()[0]) == (code == 0)


def test_a_stored_kind_goes_on_excusing_that_kind_alone(tmp_path):
    words = "bench copy --n 10 --samples 1 --strict --expect-fail"
    run(words, "slower:copy/*", "-o", tmp_path / "base.json")
    assert "unexpectedly" in run(words, "timeout:copy/*", "-o", tmp_path / "new.json", code=1).stdout
    edit(tmp_path / "new.json", lambda stored: (stored.pop("strict"),
                                                stored["results"][0].update(samples_us=[[1e9]])))
    run("compare", tmp_path / "base.json", tmp_path / "new.json", code=4)
    assert "unexpectedly" in run("compare", *[tmp_path / "base.json"] * 2, "--strict", code=1).stdout
    faulty = ["--kernel-dir", plant(tmp_path, "main", "", "copy")]
    run("bench copy --n 10 --expect-fail timeout:copy/*", *faulty, code=1)
    assert "with 1 expected failure (1 wrong)" in run("bench copy --n 10 --expect-fail wrong:*",
                                                      *faulty).stdout
    assert "choose from wrong, error" in refused("bench copy --expect-fail crash:copy/*")
    assert "only --expect-fail" in refused("bench copy --flaky wrong:copy/*")


def test_one_process_a_side_cannot_call_a_change_over_the_threshold_the_same(tmp_path):
    files = nights(tmp_path, [1, 1.09])
    assert report("compare", *files, "--threshold", "3%")["comparisons"][0]["verdict"] == "inconclusive"
    assert "--repeat 5" in run("compare", *files).stdout.splitlines()[0]
    run("compare", *files, "--fail-inconclusive", code=4)


def test_every_format_is_well_formed_whatever_bytes_a_label_has(tmp_path):
    files = [tmp_path / f"r.{ending}" for ending in ("xml", "csv", "md", "html", "json")]
    run("bench copy --n 10 --samples 1 --label", "a\udcff=\udcff \ufffe \uffff \x01 é",
        *(word for file in files for word in ("-o", file)))
    [label] = ElementTree.parse(files[0]).iter("property")
    assert label.attrib == {"name": "a\ufffd", "value": "\ufffd \ufffd \ufffd   é"}
    assert all("\ufffd" in file.read_text(encoding="utf-8") for file in files)


@pytest.mark.parametrize("started, cause", [("2999-01-01T00:00Z", "future"), ("yesterday", "ISO 8601")])
def test_history_refuses_a_date_that_would_hide_the_newest_run(tmp_path, started, cause):
    files = nights(tmp_path, [1] * 3)
    edit(files[0], lambda stored: stored["runs"][0].update(started=started))
    assert cause in refused("history", *files)


def test_history_sees_an_interrupted_shard_that_is_not_the_last_to_start(tmp_path):
    files = nights(tmp_path, [1] * 6)
    for index, path in enumerate(files):
        edit(path, lambda stored: stored.update(results=stored["results"][index % 2::2]))
    edit(files[2], lambda stored: stored.update(interrupted=True))
    assert {trend["verdict"] for trend in report("history", *files)["trends"]} == {"same"}
    edit(files[4], lambda stored: stored.update(interrupted=True))
    assert "4.json was interrupted" in run("history", *files, code=1).stdout


def two_files_a_night(folder, vary, count=3):
    """Some nights, each with two files that are a minute apart."""
    files = []
    for night, path in enumerate(nights(folder, [1] * count)):
        for part in (0, 1):
            stored = json.loads(path.read_text())
            stored["runs"] = [{"id": f"{night}-{part}",
                               "started": f"2025-01-0{night + 1}T02:0{part}:00Z"}]
            vary(stored, part)
            files.append(folder / f"{night}-{part}.json")
            files[-1].write_text(json.dumps(stored))
    return files


def test_history_misses_the_last_shard_of_the_newest_night(tmp_path):
    def shard(stored, part):
        stored["runs"][0].update(shard=f"{part + 1}/2", job="job")
        stored["results"] = stored["results"][part::2]
    files = two_files_a_night(tmp_path, shard)
    run("history", *files)
    assert report("history", *files[:-1], code=1)["gaps"] == ["the newest night lacks shard 2/2"]


def test_a_second_card_does_not_hide_the_first_ones_wrong_answer(tmp_path):
    files = two_files_a_night(tmp_path, lambda stored, part: stored["devices"][0].update(uuid=str(part)))
    for spoilt, code in ((files[2], 0), (files[4], 1)):
        stored = json.loads(spoilt.read_text())
        kept = {key: stored["results"][0][key] for key in ("id", "primitive", "params", "device")}
        stored["results"][0] = {**kept, "status": "wrong", "message": "planted"}
        spoilt.write_text(json.dumps(stored))
        run("history", *files, code=code)


def slow_down(files):
    for path in files:
        edit(path, lambda stored: stored["results"][0].update(samples_us=[[1200]]))


@pytest.mark.parametrize("slow", [0, 1])
def test_a_second_card_does_not_hide_that_the_other_has_slowed(tmp_path, slow):
    files = two_files_a_night(
        tmp_path, lambda stored, part: stored["devices"][0].update(uuid=f"GPU{part}"), count=8)
    run("history", *files)
    slow_down(files[slow::2][4:7])
    run("history", *files)  # It has recovered.
    slow_down(files[slow::2][7:])
    [trend] = changed_trends(*files, code=4)
    assert f"GPU{slow}" in trend["message"] and trend["ratio"] == pytest.approx(1.2, abs=0.01)
    assert trend["changes"][0]["file"] == str(files[8 + slow])
    run("history", *files[:12], *files[1 - slow::2][6:])  # It has been taken out.


def fleet(folder, changes, speeds=(1, 1), minutes=(0, 1), extra=()):
    """Eight nights on cards A and B, and `extra` runs of (card, minute) in the last. `changes` gives
    a card's status, or its time's factor, for the first case in that night."""
    [template] = nights(folder, [1])
    runs = [(night, *each) for night in range(8) for each in zip("AB", minutes)]
    files = []
    for index, (night, card, minute) in enumerate(runs + [(7, *each) for each in extra]):
        stored = json.loads(template.read_text())
        started = datetime.datetime(2025, 1, 1 + night) + datetime.timedelta(minutes=minute)
        stored["runs"] = [{"id": str(index), "started": f"{started.isoformat()}Z"}]
        stored["devices"][0]["uuid"] = card
        change = changes.get(card, 1) if night == 7 else 1
        for place, result in enumerate(stored["results"]):
            factor = speeds[card == "B"] * (1 if place or isinstance(change, str) else change)
            result["samples_us"] = [[1000 * factor + night % 3 + process / 10] for process in range(5)]
        if change == "interrupted":
            stored.update(interrupted=True, results=stored["results"][:1])
        elif isinstance(change, str):
            lose_time(stored["results"][0], status=change, message="planted")
        files.append(folder / f"{night}-{minute}-{card}.json")
        files[-1].write_text(json.dumps(stored))
    return files


@pytest.mark.parametrize("change, code", [(1, 0), ("wrong", 1), ("skipped", 1), ("interrupted", 1),
                                          (1.2, 4)])
@pytest.mark.parametrize("schedule", [{"extra": [("B", 30)]}, {"extra": [("C", 2)]},
                                      {"minutes": (0, 720)}, {"speeds": (1, 1.1)}])
def test_a_card_counts_whatever_runs_after_it_that_night(tmp_path, change, code, schedule):
    run("history", *fleet(tmp_path, {"A": change}, **schedule), code=code)


@pytest.mark.parametrize("change, code", [(1, 0), ("wrong", 1), (1.2, 4)])
def test_one_cards_known_hang_hides_nothing_on_another(tmp_path, change, code):
    run("history", *fleet(tmp_path, {"A": change, "B": "timeout"}), "--expect-fail", "timeout:*",
        "-o", tmp_path / "h.xml", code=code)
    assert ("the card A" in (tmp_path / "h.xml").read_text()) == (code != 0)


def test_a_slower_card_may_join_and_a_faster_one_may_leave(tmp_path):
    files = fleet(tmp_path, {}, speeds=(1, 1.1))
    run("history", *files[::2], *files[9::2], "--fail-inconclusive")
    run("history", *files[:8:2], *files[1::2], "--fail-inconclusive")
    # With no night in common, nothing tells a slower card from a slower driver.
    run("history", *files[:8:2], *files[9::2], code=4)


def test_a_listed_slowdown_passes_a_strict_gate(tmp_path):
    files = nights(tmp_path, [1, 1, 2, 2])
    slow = json.loads(files[0].read_text())["results"][0]["id"]
    (tmp_path / "fails.txt").write_text(slow)
    listed = ["--strict", "--expect-fail", f"@{tmp_path / 'fails.txt'}"]
    run("compare", files[0], files[3], *listed)
    assert "unexpectedly" in run("compare", files[0], files[1], *listed, code=1).stdout
    run("history", *files, "--exclude", slow, *listed)


def test_a_base_with_no_times_does_not_pass(tmp_path):
    base, latest = nights(tmp_path, [1, 2])
    edit(base, lambda stored: [lose_time(each) for each in stored["results"] if "median_us" in each])
    assert "the base has no times" in run("compare", base, latest, code=1).stdout


def test_lists_of_known_failures(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < min(n, 700)) target[i] = source[i];")
    listed = tmp_path / "fails.txt"
    words = ["bench --n 10,800 --samples 1 --kernel", path, "--expect-fail", f"@{listed}"]
    listed.write_text(f"# known\r\ncopy/n=800/kernel={path}  # the tail\r\n")
    assert "1 expected failure" in run(*words, "--strict").stdout

    listed.write_text("copy/n=800/*\ncopy/n=9*\n")
    assert "fails.txt:2: copy/n=9* matches no case" in run(*words).stderr

    listed.write_text("copy/*\n")
    assert "1 unexpected pass" in run(*words).stdout
    run(*words, "--strict", "-o", tmp_path / "r.csv", "-o", tmp_path / "r.xml", code=1)
    assert [(row["status"], row["unexpected_pass"]) for row in csv.DictReader(
        (tmp_path / "r.csv").open())] == [("pass", "true"), ("wrong", "false")]
    suites = ElementTree.parse(tmp_path / "r.xml").getroot()
    assert [case[0].tag for case in suites.iter("testcase")] == ["failure", "skipped"]
    assert "absent.txt" in refused("bench copy --flaky @absent.txt")


def test_a_flaky_case_is_run_again_and_keeps_no_time(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] + FAULT;")
    # The first worker's compiler plants a fault, and later workers' do not.
    compiler = tmp_path / "compile"
    compiler.write_text(f"""#!/bin/sh
[ -e {tmp_path}/ran ] && fault=0 || fault=1
grep -q worker /proc/$PPID/cmdline && touch {tmp_path}/ran
exec glslc -DFAULT=$fault "$1" -o "$2"
""")
    compiler.chmod(0o755)
    words = ["bench --n 10 --samples 1 --kernel", path,
             "--compiler", f".comp={compiler} {{source}} {{output}}"]
    [result] = results(*words, "--flaky", "copy/*")
    assert result["status"] == "pass" and result["flakes"][0].startswith("wrong")
    assert "median_us" not in result
    (tmp_path / "ran").unlink()
    run(*words, code=1)


def test_a_flaky_case_that_always_fails_counts(tmp_path):
    [result] = results("bench copy --n 10 --flaky * --kernel-dir", plant(tmp_path, "main", "", "copy"),
                       code=1)
    assert result["status"] == "wrong" and result["flakes"][0].startswith("wrong")


def test_the_full_check_includes_every_id_of_the_usual_one():
    usual, full = (set(run("check scan,compact --dry-run" + flag).stdout.split())
                   for flag in ("", " --full"))
    assert usual < full


def script(name, *arguments, cwd, **env):
    return subprocess.run([SCRIPTS / name, *arguments], env={**environment(), "GPUPRIM": BINARY, **env},
                          cwd=cwd, capture_output=True).returncode


@pytest.fixture
def experiment(tmp_path):
    (tmp_path / "e.json").write_text('{"experiments": [{"primitive": "copy", "n": 10}]}')
    return tmp_path / "e.json"


def test_the_nightly_script_keeps_a_baseline(tmp_path, experiment):
    night = ["nightly.sh", experiment, tmp_path / "store", "--samples", "1"]
    assert script(*night, cwd=tmp_path) == 0
    baseline = (tmp_path / "store" / "baseline.json").read_text()
    assert script(*night, "--kernel-dir", plant(tmp_path, "main", "", "copy"), cwd=tmp_path) == 1
    assert (tmp_path / "store" / "baseline.json").read_text() == baseline
    assert "Failed" in (tmp_path / "history.md").read_text()


def test_the_bisect_script_skips_what_does_not_build_or_start(tmp_path, experiment):
    icd = environment()["VK_DRIVER_FILES"]
    assert script("bisect.sh", experiment, icd, icd, "false", cwd=tmp_path) == 125
    assert script("bisect.sh", experiment, icd, "/absent.json", "true", cwd=tmp_path) == 125
    assert script("bisect.sh", "absent.json", icd, icd, "true", cwd=tmp_path) == 128
    assert script("bisect.sh", experiment, "/absent.json", icd, "true", cwd=tmp_path) == 128


def test_a_shard_of_an_earlier_job_does_not_pass_for_tonights(tmp_path, experiment):
    def task(number, commit, **env):
        return script("shards.sbatch", experiment, tmp_path / "shards", "--samples", "1", "--label",
                      f"commit={commit}", cwd=tmp_path, SLURM_ARRAY_TASK_ID=str(number),
                      SLURM_ARRAY_TASK_MIN="1", SLURM_ARRAY_TASK_COUNT="2", **env)

    def gate(code):
        return run("report --gate --strict", *(tmp_path / "shards").glob("*.json"), code=code).stdout

    assert [task(1, "old"), task(2, "old")] == [0, 0]
    gate(0)
    assert task(1, "new") == 0
    assert "differ in the label commit" in gate(1)
    assert task(2, "new", VK_DRIVER_FILES="/absent.json") == 3
    assert "missing: 2/2" in gate(1)
    assert task(2, "new") == 0
    (tmp_path / "shards" / "shard-1.json.partial").write_text("{")
    assert "may be stale" in gate(1)


def test_only_a_shard_may_be_empty(tmp_path, experiment):
    run("ab --samples 1 --repeat 1 --shard 2/2", experiment)
    [path] = nights(tmp_path, [1])
    edit(path, lambda stored: stored.update(results=[]))
    assert "no cases" in run("report --gate", path, code=1).stdout


def test_the_workflows_name_files_that_are_shipped():
    text = "".join(path.read_text() for path in SCRIPTS.glob("*.yml"))
    named = re.findall(r"(?:gpuprim/configs|\$CONFIGS)/([\w/.]+)", text)
    assert len(named) == 3 and all((ROOT / "configs" / name).exists() for name in named)
