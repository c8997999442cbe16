import json
import shlex
import subprocess

import pytest
from tool import ROOT, passes, plant, refused, report, results, run

# Each is one line changed in a real kernel, with the axes that narrow `check` to save time.
FAULTS = {
    "tail overrun": ("lib/tile.glsl", "if (place_in_tile(item) < remaining) {\n        Elements",
                     "if (place_in_tile(item) <= remaining) {\n        Elements", "copy"),
    "more subgroups than lanes": ("lib/workgroup.glsl", "other < SUBGROUPS;",
                                  "other < min(SUBGROUPS, SUBGROUP);", "reduce --op sum"),
    "more totals than lanes": ("lib/workgroup.glsl", "first < SUBGROUPS;", "first < 1;",
                               "reduce --op sum --subgroup auto"),
    "wrong identity": ("lib/operator.glsl", "? INFINITY : INFINITY | SIGN_BIT",
                       "? INFINITY : Element(0)", "reduce --type f32 --op max"),
    "negative floats misordered": ("lib/element.glsl", "(SIGN_BIT | uint(int(top_word(element)) "
                                   ">> 31));", "SIGN_BIT;", "reduce --type f32 --op min"),
    "counter not reset": ("reduce/single_pass.comp", "at[0], 0u);", "at[0], 1u);",
                          "reduce --op sum"),
    "fall-back drops items": ("scan/lookback.comp", "at < TILE / VECTOR;", "at < TILE / VECTOR - 1;",
                              "scan --op sum --subgroup auto"),
    "rows of the grid ignored": ("lib/dispatch.glsl", "gl_WorkGroupID.y * gl_NumWorkGroups.x + ",
                                 "", "reduce --op sum --subgroup auto"),
    "count not clamped": ("lib/dispatch.glsl", "min(Words(args.count).at[0], args.capacity)",
                          "Words(args.count).at[0]", "copy"),
    "lane mask cut to 32 bits": ("lib/subgroup.glsl", "counts.x + counts.y + counts.z + counts.w",
                                 "counts.x", "bucket-sort --buckets 4 --values u32 --subgroup 64"),
    "unstable ranks": ("sort/ranking.glsl", "return first + rank;",
                       "return first + count_lanes(peers) - 1 - rank;",
                       "bucket-sort --buckets 4 --values u32 --subgroup auto"),
    "padding is kept": ("select/tile_select.glsl", "if (remaining < TILE) {", "if (false) {",
                        "compact --subgroup auto --algorithm lookback"),
    "a run restarts in each tile": ("select/run_length.glsl", "max(left.y, right.y)", "right.y",
                                    "run-length --subgroup auto --algorithm lookback"),
    "a stray key is counted": ("histogram/count.comp", "keys[item] < BUCKETS", "keys[item] <= BUCKETS",
                               "histogram --subgroup auto --buckets 256 --n 4096 --count 4096 "
                               "--algorithm global-bins --workgroup 64 --items 4"),
    "the last sort's totals are kept": ("sort/histogram.comp", "total(1 - side, my_bin(turn)) = 0;", ";",
                                        "bucket-sort --buckets 4 --values none --subgroup auto "
                                        "--algorithm counting"),
    "the finish is unstable": ("sort/finish.comp", "place_of(item) + opaque_zero, 0",
                               "WINDOW - place_of(item), 0",
                               "radix-sort --values u32 --subgroup auto --order ascending --bits 0:32 "
                               "--algorithm onesweep --param finish_items=3 --param misjudge=1 "
                               "--workgroup 32 --items 4 --distribution extremes"),
    "odd passes end in the spare": ("sort/route.glsl", "bitCount(moving >> pass) % 2 == 1",
                                    "pass % 2 == 1 || PASSES == 1",
                                    "radix-sort --bits 0:24 --values none --subgroup auto "
                                    "--order ascending --algorithm onesweep"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(tmp_path, fault):
    path, old, new, axes = FAULTS[fault]
    fixed_type = "" if "--type" in axes else "--type u32"
    found = results(f"check {axes} {fixed_type} --jobs 1 --kernel-dir",
                    plant(tmp_path, path, old, new), code=1)
    assert "wrong" in {result["status"] for result in found}


def test_trust_in_stale_states_is_caught(tmp_path):
    # Only a tile that runs before its predecessor meets a stale state, so tiles start in swapped pairs.
    plant(tmp_path, "lib/lookback.glsl", "return arrival & ~PARITY;",
          "return min((arrival & ~PARITY) ^ 1, tile_count() - 1);")
    words = ("check scan --op sum --type u32 --subgroup auto --mode exclusive --algorithm lookback "
             "--param ticket=1 --n 5000 --jobs 1 --kernel-dir")
    assert {result["status"] for result in results(words, tmp_path)} == {"pass"}
    kernel = tmp_path / "lib" / "lookback.glsl"
    kernel.write_text(kernel.read_text().replace("return arrival / PARITY * 4;", "return 0;"))
    assert "wrong" in {result["status"] for result in results(words, tmp_path, code=1)}


def test_a_failure_is_shrunk_to_a_command_that_repeats_it(tmp_path):
    plant(tmp_path, "copy/copy.comp", "store_tile(", "if (item_count() < 700) store_tile(")
    result, *_ = results("check copy --type u32 --subgroup auto --workgroup 32 --items 4 --n 5000 "
                         "--exclude *count* --kernel-dir", tmp_path, code=1)
    assert " --n 700 " in result["command"] and result["command"] in result["message"]
    assert "wrong" in run("", *shlex.split(result["command"])[1:], code=1).stdout


@pytest.mark.parametrize("driver, words", [("lavapipe8", "--shard 1/15"),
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


def test_a_stored_profile_still_makes_each_of_its_choices():
    profile = ROOT / "tests" / "fixtures" / "profile-format-1.json"
    choices = json.loads(profile.read_text())["choices"]
    primitives = ",".join(dict.fromkeys(choice["primitive"] for choice in choices))
    found = passes(primitives, "--n", "10000,10001", "--profile", profile)
    ran = {(result["primitive"], result["params"]["n"]): result["params"] for result in found}
    assert len(ran) == len(choices) == 14
    for choice in choices:
        assert choice["use"].items() <= ran[choice["primitive"], choice.get("max_n", 10001)].items()


def test_tune_refuses_only_the_users_own_lists_as_too_long():
    words = "tune radix-sort --n 100 --algorithm onesweep --budget 1 --workgroup 8..1024:+8 --items"
    [winner] = report(words, "1..7:+1")["tuned"]
    assert winner["candidates"] > 128
    assert "limit of 100000" in run(words, "1..128:+1", "--param", "window=1..7:+1", code=2).stderr
