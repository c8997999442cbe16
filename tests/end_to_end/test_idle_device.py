"""A device that claims to have done work which it did not do. tests/layer makes it so."""

import pytest
from tool import assert_no_time, report, results, run, under_test_layer


def dropping(what, after=0):
    return under_test_layer(drop=what, after=after)


@pytest.mark.parametrize("what", ["dispatches,transfers,timestamps", "dispatches", "transfers"])
def test_a_device_that_runs_nothing_is_unusable(what):
    for words in ("check scan --type u32", "bench scan --n 1000"):
        done = run(words, code=3, env=dropping(what))
        assert "runs no lanes" in done.stderr and "pass" not in done.stdout
    assert "runs no lanes" in report("devices", code=3, env=dropping(what))["devices"][0]["unusable"]


@pytest.mark.parametrize("what", ["dispatches,transfers", "dispatches", "transfers"])
def test_no_case_passes_once_the_device_has_stopped_running(what):
    found = results("bench copy --n 1..9:+1 --samples 1", code=1, env=dropping(what, after=40))
    statuses = [result["status"] for result in found]
    assert statuses[0] == "pass" and statuses[4:] == ["error"] * 5
    assert "did not run the comparison" in found[-1]["message"]
    assert_no_time(found[-1])


def test_a_case_whose_timestamps_are_all_rejected_is_no_pass():
    [result] = results("bench copy --n 1000", code=1, env=dropping("timestamps"))
    assert result["status"] == "error" and "timestamps" in result["message"]
    assert_no_time(result)


def test_the_same_device_passes_when_it_drops_nothing():
    assert results("bench copy --n 1000 --samples 3", env=dropping(""))[0]["median_us"] > 0
