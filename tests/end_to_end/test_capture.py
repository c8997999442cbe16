"""`capture`, on a renderer of our own and on exported examples."""

import json
import os
import pathlib
import re
import shutil
import signal
import subprocess

import numpy as np
import pytest

from programs import VALIDATION, built
from tool import BINARY, command, environment, passes, refused, results, run

HERE = pathlib.Path(__file__).parent
PASSES = ["MAKE", "PLAN", "RANK", "BACK", "SHADE"]
WHOLE_GRID = "if (i < 3) grid.at[i] = i == 0 ? 16 : 1;"
SORT = "(order descending, values u32, count in a buffer), in 3 dispatches"
FOUND = "radix-sort-1: found a radix-sort of {} u32 items " + SORT


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return built(pathlib.Path(shutil.copy(HERE / "renderer.c", tmp_path_factory.mktemp("renderer"))))


@pytest.fixture
def renderer(program, tmp_path):
    """Gives the command that runs so many frames, with these macros in its shaders.

    A macro that has the name of a pass replaces the body of that pass."""
    def words(frames, *how, **macros):
        macros = {"KEY": "hashed(i+frame*9999)", "TIE": "j<i", "SOURCE": "i", **macros}
        for number, name in enumerate(PASSES):
            own = f"-DBODY={macros[name]}" if name in macros else f"-D{name}"
            subprocess.run(["glslc", "--target-env=vulkan1.2", own, HERE / "renderer.comp",
                            *[f"-D{key}={macros[key]}" for key in macros if key not in PASSES],
                            "-o", tmp_path / f"{number}.spv"], check=True)
        return [program, tmp_path, frames, *how]
    return words


def capture(folder, words, flags="", **options):
    return run(f"capture {flags} -o", folder / "frame", "--", *words, **options)


def manifest_in(folder):
    lines = (folder / "manifest.json").read_text().splitlines()
    return json.loads("".join(line for line in lines if not line.startswith("//")))


def hashed(words):
    words = (words ^ words >> 16) * np.uint32(0x7FEB352D)
    words = (words ^ words >> 15) * np.uint32(0x846CA68B)
    return words ^ words >> 16


def test_a_sort_in_the_middle_of_a_frame_is_found_timed_and_checked(renderer, tmp_path):
    words = renderer(3)
    alone = subprocess.run(list(map(str, words)), env=environment(), capture_output=True, text=True)
    done = capture(tmp_path, words, env=VALIDATION)
    assert alone.stdout.count("frame") == 3 and done.stdout.startswith(alone.stdout)
    assert "Validation" not in done.stdout + done.stderr
    assert FOUND.format(922) in done.stdout and "Assumed" not in done.stdout
    frame = tmp_path / "frame"
    assert sorted(os.listdir(frame)) == ["experiment.json", "radix-sort-1", "unrecognised"]
    keys = hashed(np.arange(922, dtype="u4") + np.uint32(2 * 9999))
    assert np.array_equal(np.load(frame / "radix-sort-1/input.npy"), keys)
    assert manifest_in(frame / "unrecognised/chain-1")["primitive"] == "FILL IN"

    moved = frame.rename(tmp_path / "moved")
    timed = results("run --samples 1", moved / "experiment.json")
    assert [(each["status"], each["median_us"] > 0) for each in timed] == [("pass", True)] * 2
    checked = results("check --backend vulkan --kernel", moved / "radix-sort-1/manifest.json")
    assert {each["status"] for each in checked} == {"pass"}
    assert len({each["params"].get("count") for each in checked}) > 1


@pytest.mark.parametrize("how", ["template", "push", "dynamic", "secondary", "still", "address"])
def test_every_way_to_bind_and_to_submit_is_followed(renderer, tmp_path, how):
    words = renderer(5, how, **({"BY_ADDRESS": 1} if how == "address" else {}))
    output = capture(tmp_path, words).stdout
    assert FOUND.format(924 if how == "still" else 920) in output and output.count("found a") == 1


@pytest.mark.parametrize("how", ["apart", "signalled"])
def test_a_wait_between_command_buffers_is_a_barrier_in_the_manifest(renderer, tmp_path, how):
    assert FOUND.format(924) in capture(tmp_path, renderer(1, how)).stdout
    steps = manifest_in(tmp_path / "frame/radix-sort-1")["passes"]
    assert [step.get("barrier", True) for step in steps] == [True] * 3


def test_a_still_scene_by_address_is_found_in_its_first_frame(renderer, tmp_path):
    assert FOUND.format(924) in capture(tmp_path, renderer(6, "still", BY_ADDRESS=1)).stdout


def test_a_looser_contract_is_assumed_only_on_evidence_and_is_named(renderer, tmp_path):
    assert '"ties": "any"' in capture(tmp_path, renderer(1, TIE="j>i")).stdout
    manifest = manifest_in(tmp_path / "frame/radix-sort-1")
    assert manifest["ties"] == "any" and not {"stable", "floats", "domain"} & set(manifest)


def test_a_fault_that_the_programs_data_hides_is_left_for_check(renderer, tmp_path):
    assert FOUND.format(924) in capture(tmp_path, renderer(1, SOURCE="keys.at[i]==~0u?0:i")).stdout
    checked = results("check --backend vulkan --fail-fast --kernel",
                      tmp_path / "frame/radix-sort-1/manifest.json", code=1)
    assert "wrong" in {each["status"] for each in checked}


def test_a_nearly_right_sort_is_a_suspected_fault(renderer, tmp_path):
    output = capture(tmp_path, renderer(2, SOURCE="rank==500?0:i"), code=3).stdout
    assert "suspected/radix-sort-1: a suspected fault" in output and "values[500] is" in output
    assert "found a" not in output and not (tmp_path / "frame/experiment.json").exists()


def making(count, key):
    """The passes of a program that has this count and these keys, and does nothing with them."""
    return {"MAKE": f"if (i == 0) count.at[0] = {count}; keys.at[i] = {key}; spare_keys.at[i] = 0;",
            "BACK": "", "SHADE": ""}


def scanning(end):
    return (f"if (i >= {end}) return; uint sum = 0; for (uint j = 0; j <= i; ++j) sum += keys.at[j];"
            "spare_keys.at[i] = sum;")


def test_a_scan_that_misses_its_last_items_is_not_taken_for_a_shorter_one(renderer, tmp_path):
    words = renderer(1, "small-count", **making(924, "hashed(i+1)"),
                     RANK=scanning("count.at[0] / 64 * 64"))
    output = capture(tmp_path, words, code=3).stdout
    assert "nearly a scan of 924 u32 items" in output and "output[896] is 0" in output


def test_a_size_that_only_the_answer_shows_is_named_as_an_assumption(renderer, tmp_path):
    output = capture(tmp_path, renderer(1, **making(924, "hashed(i+1)"), RANK=scanning(900))).stdout
    assert "found a scan of 900 u32 items" in output and "only the first 900 of the 1024" in output


def test_the_unused_part_of_a_buffer_is_not_taken_for_rows(renderer, tmp_path):
    words = renderer(1, **making(256, "i < 256 ? hashed(i+1) : 0"), RANK=scanning("count.at[0]"))
    output = capture(tmp_path, words).stdout
    assert "found a scan of 256 u32 items" in output and "row" not in output


def test_a_histogram_that_misses_its_last_items_is_a_suspected_fault(renderer, tmp_path):
    words = renderer(1, "small-count", **making(924, "hashed(i) % 40"),
                     RANK="if (i < count.at[0] / 64 * 64) atomicAdd(spare_keys.at[keys.at[i]], 1);")
    assert "nearly a histogram of 924 u32 items" in capture(tmp_path, words, code=3).stdout


def test_a_flag_that_is_never_set_is_not_the_least_of_many_small_items(renderer, tmp_path):
    words = renderer(1, "small-count", **making(1024, "hashed(i) % 4"),
                     RANK="if (keys.at[i] == 12345) count.at[0] = 1;",
                     PLAN=WHOLE_GRID + "count.at[0] = 0;")
    assert "found a" not in capture(tmp_path, words, code=3).stdout


@pytest.mark.parametrize("row, is_suspect", [("8", True), ("1024 / count.at[1]", False)])
def test_wrong_maxima_are_suspect_only_if_the_chain_states_its_row(renderer, tmp_path, row, is_suspect):
    words = renderer(1, "small-count", **making(1024, "hashed(i+1)"),
                     PLAN=WHOLE_GRID + "count.at[1] = 128;",
                     RANK=f"if (i < count.at[1]) for (uint j = 0; j < {row}; ++j) spare_keys.at[i] ="
                          f"max(spare_keys.at[i], keys.at[i * ({row}) + j - i / 120 * 3]);")
    assert ("nearly a reduce" in capture(tmp_path, words, code=3).stdout) == is_suspect


def compacting(test):
    return {**making(1024, "hashed(i+1)"),
            "PLAN": WHOLE_GRID + "count.at[1] = 1 << 30; spare_ids.at[0] = 0;",
            "RANK": f"if (keys.at[i] {test} count.at[1])"
                    "spare_keys.at[atomicAdd(spare_ids.at[0], 1)] = keys.at[i];"}


@pytest.mark.parametrize("test, below", [("<", 2**30), ("<=", 2**30 + 1)])
def test_a_compact_gets_the_threshold_that_its_comparison_means(renderer, tmp_path, test, below):
    assert f"found a compact of 1,024 u32 items (below {below})" in capture(
        tmp_path, renderer(1, "small-count", **compacting(test))).stdout


def test_a_selection_of_high_items_is_no_top_k(renderer, tmp_path):
    words = renderer(1, "small-count", **compacting(">"))
    assert "top-k" not in capture(tmp_path, words, code=3).stdout


def test_run_lengths_may_come_from_a_later_pass(renderer, tmp_path):
    bodies = {**making(1024, "hashed(i * i / 4096 + 1)"), "PLAN": WHOLE_GRID,
              "RANK": "if (i != 0) return; uint runs = 0; for (uint j = 0; j < 1024; ++j) {"
                      "if (j != 0 && keys.at[j] == keys.at[j - 1]) continue;"
                      "spare_keys.at[runs] = keys.at[j]; ids.at[runs++] = j; }"
                      "count.at[0] = runs;",
              "SHADE": "if (i >= count.at[0]) return;"
                       "spare_ids.at[i] = (i + 1 < count.at[0] ? ids.at[i + 1] : 1024) - ids.at[i];"}
    output = capture(tmp_path, renderer(1, **bodies)).stdout
    assert "found a run-length of 1,024 u32 items" in output and "not on other data" not in output
    assert "outputs" not in manifest_in(tmp_path / "frame/run-length-1")


@pytest.mark.parametrize("key", ["7", "~i"])
def test_data_that_cannot_tell_primitives_apart_gives_no_match(renderer, tmp_path, key):
    output = capture(tmp_path, renderer(1, KEY=key), code=3).stdout
    assert "cannot tell primitives apart" in output and "suspected" not in output


def test_what_cannot_be_followed_is_named_and_costs_only_its_chain(renderer, tmp_path):
    output = capture(tmp_path, renderer(1, "base-after-sort")).stdout
    assert FOUND.format(924) in output and "a dispatch has a base workgroup" in output


def test_only_the_primitives_that_are_asked_for_are_sought(renderer, tmp_path):
    assert "found a" not in capture(tmp_path, renderer(1), "--primitive scan,reduce", code=3).stdout


def test_the_limits_end_the_recording_and_say_so(renderer, tmp_path):
    words = renderer(9)
    done = capture(tmp_path / "a", words, "--submits 2..3")
    assert FOUND.format(922) in done.stdout and "ends after submission 3" in done.stderr
    done = capture(tmp_path / "b", words, "--max-bytes 150000")
    assert "frame 8" in done.stdout and "found a" in done.stdout
    assert FOUND.format(916) not in done.stdout and "limit of 150000 bytes" in done.stderr


def test_a_crash_leaves_what_was_captured(renderer, tmp_path):
    done = capture(tmp_path, renderer(2, "crash"), code=2)
    assert FOUND.format(923) in done.stdout and "killed by signal 6" in done.stderr
    assert (tmp_path / "frame/experiment.json").exists()


def test_an_interrupt_stops_the_program_and_leaves_what_was_captured(renderer, tmp_path):
    with subprocess.Popen(command("capture -o", tmp_path / "frame", "--", *renderer(1, "wait")),
                          env=environment(), stdout=subprocess.PIPE, text=True,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)) as process:
        assert process.stdout.readline().startswith("frame 0")
        process.send_signal(signal.SIGINT)
        assert FOUND.format(924) in process.stdout.read()
    assert process.returncode == 130


def test_mistakes_on_the_command_line_are_named_and_nothing_is_replaced(tmp_path):
    (tmp_path / "mine").write_text("kept")
    assert "not an empty folder" in refused("capture -o", tmp_path, "--", "true")
    assert os.listdir(tmp_path) == ["mine"]
    frame = tmp_path / "frame"
    assert "put -- before the program" in refused("capture -o", frame, "true")
    assert "no such program" in refused("capture -o", frame, "--", "./absent")
    assert "-o DIR" in refused("capture -- true")
    done = capture(tmp_path, ["echo", "--My_Flag", "--", "-o"], code=3)
    assert done.stdout.startswith("--My_Flag -- -o\nThe program opened no Vulkan device")


def test_it_works_when_installed(renderer, tmp_path):
    subprocess.run(["cmake", "--install", pathlib.Path(BINARY).parent, "--prefix", tmp_path / "usr"],
                   check=True, capture_output=True)
    done = subprocess.run([tmp_path / "usr/bin/gpuprim", "capture", "-o", "frame", "--",
                           *map(str, renderer(1))],
                          cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert FOUND.format(924) in done.stdout, done.stderr


@pytest.mark.parametrize("case, found", [
    ("scan --op max --type f32 --distribution depth",
     "scan of 5,000 f32 items (mode exclusive, op max)"),
    ("reduce --op argmin --row 100", "reduce of 5,000 u32 items (op argmin, row 100)"),
    ("radix-sort --type f32 --values u32 --count",
     "radix-sort of 5,000 f32 items (order ascending, values u32"),
    ("histogram --buckets 100", "histogram of 5,000 u32 items (buckets 100)"),
    ("compact --below 2^31", "compact of 5,000 u32 items (below 2147483648)"),
])
def test_an_exported_example_is_found_as_what_it_is(tmp_path, case, found):
    run(f"export {case} --for device --n 5000 -o", tmp_path / "exported")
    output = capture(tmp_path, [built(tmp_path / "exported/example.c")]).stdout
    assert found in output and output.count("found a") == 1 and "recognised" not in output
    own = manifest_in(next((tmp_path / "frame").glob("*-1")))
    assert not any("copy" in step for step in own["passes"])


def test_a_grid_waits_only_for_the_barriers_that_the_program_gave_it(tmp_path):
    run("export radix-sort --algorithm onesweep --workgroup 32 --items 1 --count --for device",
        "--n", 5000, "-o", tmp_path)
    capture(tmp_path, [built(tmp_path / "example.c")])
    for folder in (tmp_path, tmp_path / "frame/radix-sort-1"):
        grids = [step["indirect"] for step in manifest_in(folder)["passes"] if "indirect" in step]
        assert [grid.get("ready", False) for grid in grids] == [False, True, True, True]


@pytest.mark.parametrize("runs, fills", [(1, 1), (2, 0)])
def test_a_clear_is_timed_unless_the_program_runs_again_without_it(tmp_path, runs, fills):
    run("export scan --algorithm lookback --for device --n 5000 -o", tmp_path)
    source = tmp_path / "example.c"
    source.write_text(re.sub(r"(?s)  scan_record\(.*?submit_and_wait\(&gpu\);\n",
                             lambda found: "commands = begin_commands(&gpu);".join([found[0]] * runs),
                             source.read_text()))
    assert "scan of 5,000 u32 items" in capture(tmp_path, [built(source)]).stdout
    own = manifest_in(tmp_path / "frame/scan-1")
    assert len(own["passes"]) == 1 + fills and ("persistent" in own) == (fills == 0)


def test_a_manifests_words_may_be_a_file_a_grid_and_the_source_of_a_copy(tmp_path):
    shutil.copy(HERE / "../../configs/kernels/subgroup-reduce/sum.comp", tmp_path)
    (tmp_path / "grid.bin").write_bytes(np.array([2, 1, 1], "<u4").tobytes())
    (tmp_path / "sum.json").write_text(json.dumps({
        "primitive": "reduce", "supports": {"n": 200}, "params": {"workgroup": 128},
        "passes": [{"copy": {"words": [0]}, "to": "output"},
                   {"shader": "sum.comp", "indirect": {"words": {"file": "grid.bin"}},
                    "bindings": ["input", "output"], "push": ["n"]}]}))
    passes("--kernel", tmp_path / "sum.json")
    (tmp_path / "grid.bin").write_bytes(b"12345")
    assert "whole number of words" in refused("bench --kernel", tmp_path / "sum.json")
