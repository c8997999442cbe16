import json
import shlex
import subprocess

import pytest
from tool import ROOT, passes, plant, refused, report, results, run

# Each has the axes that narrow `check` to save time, and then the arguments of `plant`.
FAULTS = {
    "tail overrun": ("copy", "store_tile",
                     "original(...); if (tile == item_count() / TILE && is_first_thread()) "
                     "Elements(target).at[item_count()] = items[0];"),
    "more subgroups than lanes": ("reduce --op sum", "scan_totals_alone",
                                  "Scanned scanned = original(); for (uint s = SUBGROUP; s < SUBGROUPS; "
                                  "++s) scanned.total -= subgroup_totals[s]; return scanned;"),
    "more totals than lanes": ("reduce --op sum --subgroup auto", "lane_share_of_totals",
                               "return original(min(end, SUBGROUP));"),
    "wrong identity": ("reduce --type f32 --op max", "to_value",
                       "return original(element == INITIAL ? Element(0) : element, index);"),
    "negative floats misordered": ("reduce --type f32 --op min", "to_ordered",
                                   "return element ^ SIGN_BIT;"),
    "counter not reset": ("reduce --op sum", "reset_finished", "Words(args.finished).at[0] = 1;"),
    "fall-back drops items": ("scan --op sum --subgroup auto", "recompute_tile_total",
                              "return original(...) - Words(args.source).at[(tile + 1) * TILE - 1];",
                              "scan/"),
    "fall-back reads one tile of a share": ("reduce --algorithm collect --filter */shares=3/*",
                                            "recompute_tile_total", "return recompute_one_tile(share);",
                                            "reduce/collect"),
    "rows of the grid ignored": ("reduce --op sum --subgroup auto", "tile_index",
                                 "return gl_WorkGroupID.x;"),
    "count not clamped": ("copy", "item_count",
                          "#if COUNT_ON_DEVICE\nreturn Words(args.count).at[0];\n#endif\n"
                          "return original();"),
    "lane mask cut to 32 bits": ("bucket-sort --buckets 4 --values u32 --subgroup 64", "count_lanes",
                                 "return bitCount(uvec4(mask).x);"),
    "unstable ranks": ("bucket-sort --buckets 4 --values u32 --subgroup auto", "take_rank_in_order",
                       "LaneMask peers = subgroup_match(digit, DIGIT_BITS); return original(...) + "
                       "count_lanes(peers) - 1 - 2 * count_lanes(peers & lanes_below(lane_index()));"),
    # A larger tile would write its padding past the guard bytes, which may crash a software driver.
    "padding is kept": ("compact --subgroup auto --algorithm lookback --workgroup 16 --items 2",
                        "drop_padding", ""),
    "a run restarts in each tile": ("run-length --subgroup auto --algorithm lookback", "combine",
                                    "return Value(original(...).x, right.y);", "select/"),
    "a stray key is counted": ("histogram --subgroup auto --buckets 256 --n 4096 --count 4096 "
                               "--algorithm global-bins --workgroup 64 --items 4",
                               "has_bin", "return key <= BUCKETS;", "histogram/count"),
    "the last sort's histogram is kept": ("bucket-sort --buckets 4 --values none --subgroup auto "
                                          "--algorithm counting", "clear_other_bins", ""),
    "the local sort is unstable": ("radix-sort --values u32 --subgroup auto --order ascending "
                                   "--bits 0:32 --algorithm onesweep --param finish_items=3 "
                                   "--param misjudge=1 --workgroup 32 --items 4 --distribution extremes",
                                   "tie_broken", "return original(...) ^ 0xFFFFu;"),
    "odd passes end in the wrong buffer": ("radix-sort --bits 0:24 --values none --subgroup auto "
                                           "--order ascending --algorithm onesweep", "writes_output",
                                           "return pass.index % 2 == 1 || PASSES == 1;"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(tmp_path, fault):
    axes, *planted = FAULTS[fault]
    fixed_type = "" if "--type" in axes else "--type u32"
    found = results(f"check {axes} {fixed_type} --jobs 1 --fail-fast --kernel-dir",
                    plant(tmp_path, *planted), code=1)
    assert "wrong" in {result["status"] for result in found}


def test_trust_in_stale_states_is_caught(tmp_path):
    # Only a tile that runs before its predecessor meets a stale state, so tiles start in swapped pairs.
    plant(tmp_path, "ticket", "return min(original() ^ 1, tile_count() - 1);")
    words = ("check scan --op sum --type u32 --subgroup auto --mode exclusive --algorithm lookback "
             "--param ticket=1 --n 5000 --jobs 1 --kernel-dir")
    assert {result["status"] for result in results(words, tmp_path)} == {"pass"}
    plant(tmp_path, "run_tag", "return 0;")
    assert "wrong" in {result["status"] for result in results(words, tmp_path, code=1)}


def test_a_failure_is_shrunk_to_a_command_that_repeats_it(tmp_path):
    plant(tmp_path, "store_tile", "if (item_count() < 700) original(...);")
    result, *_ = results("check copy --type u32 --subgroup auto --workgroup 32 --items 4 --n 5000 "
                         "--exclude *count* --kernel-dir", tmp_path, code=1)
    assert result["status"] == "wrong"
    assert " --n 700 " in result["command"] and result["command"] in result["message"]
    assert "wrong" in run("", *shlex.split(result["command"])[1:], code=1).stdout


@pytest.mark.parametrize("driver, words", [("lavapipe8", "--shard 1/53"),
                                           ("swiftshader", "scan,reduce --shard 1/9")])
def test_a_share_of_check_passes(driver, words):
    found = results(f"check {words} --validate --jobs 1", driver=driver)
    assert len(found) > 40 and {result["status"] for result in found} == {"pass"}
    assert not any("median_us" in result for result in found)


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_subgroups_are_measured(lanes):
    found = report("subgroups reduce --samples 1", driver=f"lavapipe{lanes}")
    assert found["devices"][0]["subgroup"]["measured"] == lanes
    assert found["recommended"] == {"reduce": lanes}
    assert found["largest_correct"] == {"reduce": 128}
    assert found["recommended_mode"] == {"reduce": "native"}
    assert found["largest_correct_mode"] == {"reduce": "emulated"}


def test_subgroups_warns_of_a_misreported_size():
    text = run("subgroups reduce --samples 1 --subgroup 16,32", driver="misreporting").stdout
    assert "Reported 32" in text and "measured in a kernel: 16" in text and "warning" in text
    passes("bucket-sort --n 10003", driver="misreporting")


def test_tune_writes_a_profile_and_a_header(tmp_path):
    profile, header = tmp_path / "profile.json", tmp_path / "tuned.h"
    found = report("tune reduce --n 1000,100000 --workgroup 64 --items 4,32 --algorithm hierarchical "
                   "--max-time 0.05 -o", profile, "-o", header)
    small, large = found["tuned"]
    assert small["candidates"] == 2 and small["use"]["items"] in (4, 32)
    for result, winner in zip(passes("reduce --type i32 --n 9999,10001 --profile", profile),
                              (small, large)):
        assert winner["use"].items() <= result["params"].items()
    subprocess.run(["g++", "-fsyntax-only", "-include", header, "-xc++", "-"], check=True, text=True,
                   input=f"static_assert(GPUPRIM_REDUCE_ITEMS == {large['use']['items']});")

    stored = json.loads(profile.read_text())
    stored["device"].update(name="Other GPU", device_id=7)
    profile.write_text(json.dumps(stored))
    assert "a profile for Other GPU" in refused("bench reduce --profile", profile)


def test_check_picks_the_same_cases_each_time_and_beside_other_primitives():
    alone = run("check histogram --dry-run").stdout
    assert alone and alone in run("check copy,histogram --dry-run").stdout


def test_a_winner_for_small_inputs_serves_only_sizes_near_its_own(tmp_path):
    profile = tmp_path / "profile.json"
    run("tune argsort --n 100 --algorithm rank --workgroup 64 --items 1 --budget 1 -o", profile)
    found = passes("argsort --n 200,201 --profile", profile)
    assert [result["params"]["algorithm"] for result in found] == ["rank", "onesweep"]


def test_a_stored_profile_still_makes_each_of_its_choices():
    profile = ROOT / "tests" / "fixtures" / "profile-format-1.json"
    choices = json.loads(profile.read_text())["choices"]
    primitives = ",".join(dict.fromkeys(choice["primitive"] for choice in choices))
    found = passes(primitives, "--n", "10000,10001", "--profile", profile)
    ran = {(result["primitive"], result["params"]["n"]): result["params"] for result in found}
    assert len(ran) == len(choices) == 14
    for choice in choices:
        choice["use"].pop("copies", None)  # The histogram no longer has it.
        assert choice["use"].items() <= ran[choice["primitive"], choice.get("max_n", 10001)].items()


def test_tune_refuses_only_the_users_own_lists_as_too_long():
    # With 65,536 combinations, a search of `gather` too would pass the limit.
    words = ("tune scan --n 100 --algorithm lookback --budget 1 --workgroup 8..1024:+8 "
             "--items 1..128:+1 --param")
    [winner] = report(words, "patience=1..4:+1")["tuned"]
    assert 1000 < winner["candidates"] <= 65536
    assert "limit of 100000" in run(words, "patience=1..7:+1", code=2).stderr
