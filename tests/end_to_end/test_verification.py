"""A wrong answer never gets a time."""

import shlex

import pytest
from tool import assert_no_time, plant, results, run

STORE = "original(...);"


@pytest.mark.parametrize("fault, buffer, index, cause", [
    ("", "output", 0, "never written"),
    ("if (tile_index() == 3 && is_first_thread()) items[1] += 1;" + STORE, "output", 3073, ""),
    (STORE + "Words(args.target).at[5000] = Words(args.source).at[5000];", "output", 5000,
     "past the end"),
    (STORE + "Words(args.target - uvec2(4, 0)).at[0] = 0;", "output", -1, "before the"),
    (STORE + "if (tile_index() == 4 && is_first_thread()) Words(args.source).at[4096] = 0;",
     "input", 4096, "input was overwritten"),
])
def test_wrong_output_is_located(tmp_path, fault, buffer, index, cause):
    plant(tmp_path, "store_tile", fault)
    [result] = results("bench copy --n 5000 --kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"
    assert_no_time(result)
    assert (result["mismatch"]["buffer"], result["mismatch"]["index"]) == (buffer, index)
    assert result["mismatch"]["differing"] == (1 if fault else 5000)
    assert cause in result["message"]
    assert f"{buffer}[{index}]" in run("", *shlex.split(result["command"])[1:], code=1).stdout


def test_a_fault_in_one_sample_of_many_is_caught(tmp_path):
    count_runs = "if (tile == 0 && is_first_thread() && ++Words(args.states).at[1] == 77) "
    plant(tmp_path, "store_values", count_runs + "prefix += 1; original(...);")
    [result] = results("bench scan --n 9 --samples 100 --kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"
    assert_no_time(result)


def test_an_item_dropped_from_a_float_sum_is_caught(tmp_path):
    # The #ifdef spares the copy that the sum is compared with, which loads its tiles in the same way.
    plant(tmp_path, "load_tile",
          "original(...);\n#ifdef OP_SUM\nif (tile == 7 && is_first_thread()) items[0] = 0;\n#endif")
    [result] = results("bench reduce --n 1e6 --type f32 --kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"
    assert "distribution=sparse" in result["message"]


def test_a_missing_clear_is_caught(tmp_path):
    # The kernel still plans the grids. A scan would take a poisoned ticket for its tile and crash.
    plant(tmp_path, "main", "if (is_first_thread()) { PLAN_GRIDS }", under="planning/clear")
    [result] = results("bench reduce --algorithm collect --workgroup 32 --items 4 --n 1e6 --count 9000",
                       "--kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"
    assert_no_time(result)


def test_expected_failures_do_not_set_the_exit_code(tmp_path):
    plant(tmp_path, "store_tile", "")
    words = "bench copy --n 10,20 --samples 1 --kernel-dir"
    found = results(words, tmp_path, "--expect-fail", "copy/*")
    assert [(r["status"], r["expected_to_fail"]) for r in found] == [("wrong", True)] * 2
    results(words, tmp_path, "--expect-fail", "copy/n=10", code=1)
