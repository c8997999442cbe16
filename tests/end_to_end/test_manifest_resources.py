"""Manifests that describe ordinary Vulkan code: sets, ranges, constants, transfers and scratch."""

import json
import re
import shutil

import pytest
from shaders import changed, manifest
from tool import ROOT, passes, refused, results, run

COPY = "if (i < n) target[i] = source[i];"
SUM = "if (i < n) atomicAdd(target[0], source[i]);"
PADDED_SORT = ROOT / "configs" / "kernels" / "padded-sort" / "manifest.json"


def test_several_sets_with_one_left_empty(tmp_path):
    path = manifest(tmp_path, "copy", COPY)
    shader = tmp_path / "k.comp"
    shader.write_text(shader.read_text().replace("binding = 1", "set = 2, binding = 0"))
    assert "binding 0 of set 2" in refused("bench --kernel", path)
    passes("--n 99 --kernel", changed(path, bindings=["input", {"buffer": "output", "set": 2}]))


def test_a_shader_that_asks_for_a_length_gets_the_exact_one(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < source.length()) target[i] = source[i];")
    passes("--n 0,1,99 --kernel", path)


def test_a_range_of_a_given_size(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] + spare.length() - 5;",
                    {"uint source[]": "input", "uint target[]": "output",
                     "uint spare[]": {"buffer": "spare", "size": 20}})
    passes("--n 99 --kernel", changed(path, {"buffers": {"spare": 64}}))
    assert "size 20 is more than the 16 bytes" in refused(
        "bench --kernel", changed(path, {"buffers": {"spare": 16}}))


def test_floats_and_text_reach_the_shader(tmp_path):
    path = manifest(
        tmp_path, "copy",
        "T all = uintBitsToFloat(n) + word + CONSTANT + MACRO;\n"
        "if (i < 64 && all == 0.5 + 0.25 - 2.0 + 8.0) target[i] = source[i];",
        {"uint source[]": "input", "uint target[]": "output",
         "float word": {"words": [{"float": 0.25}]}},
        declarations="layout(constant_id = 3) const float CONSTANT = 0;")
    passes("--n 64 --kernel", changed(path, push=[{"float": "32 / n"}], constants={3: {"float": -2}},
                                      defines={"T": {"text": "float"}, "MACRO": {"float": 8}}))


def test_fills_and_copies_among_the_passes_are_timed(tmp_path):
    path = manifest(tmp_path, "reduce", SUM + " if (i == 0) atomicAdd(target[0], 1);")
    step = {**json.loads(path.read_text())["passes"][0], "bindings": ["moved", "total"]}
    steps = [{"fill": "total", "with": 4294967295}, {"copy": "input", "to": "moved"}, step,
             {"copy": {"buffer": "moved", "offset": 4}, "to": "moved", "bytes": 4},
             {"copy": "total", "to": "output"}]
    [result] = passes("--n 999 --kernel",
                      changed(path, {"buffers": {"moved": "4 * n", "total": 8}, "passes": steps}))
    assert [each["name"] for each in result["passes"]][:3] == [
        "fill total with 4294967295", "copy input to moved", "k"]
    assert "untimed" not in result


def test_the_padded_sort_shows_what_was_not_timed():
    found = passes("--n 0,1,256,257,1000 --distribution extremes --kernel", PADDED_SORT)
    assert found[-1]["untimed"] == ["before: fill keys with 4294967295", "before: copy input to keys",
                                    "after: copy keys to output"]
    assert "not timed: before: fill keys" in run("bench --n 9 --samples 1 --kernel", PADDED_SORT).stdout


def test_an_answer_is_copied_out_only_as_far_as_it_reaches(tmp_path):
    path = manifest(
        tmp_path, "compact",
        "if (i > 0) return; count = 0;\n"
        "for (uint j = 0; j < n; ++j) { own[count] = source[j]; count += uint(source[j] < below); }",
        {"uint source[]": "input", "uint below": "below", "uint own[]": "own",
         "uint count": "output_count"})
    passes("--n 99 --kernel",
           changed(path, {"buffers": {"own": "4 * n"}, "after": [{"copy": "own", "to": "output"}]}))


@pytest.mark.parametrize("primitive, keys, cause", [
    ("copy", {"before": [{"copy": "input", "to": "own"}], "after": [{"copy": "own", "to": "output"}]},
     "copy cannot use 'after'"),
    ("copy", {"before": [{"copy": "input", "to": "output"}]}, "only the manifest's own buffers"),
    ("reduce", {"before": [{"fill": "output", "with": 0}]}, "only the manifest's own buffers"),
    ("reduce", {"before": [{"fill": "own", "with": 0}], "after": [{"copy": "own", "to": "output"}]},
     "starts from the untimed fill"),
    ("reduce", {"before": [{"fill": "own", "with": 0}], "passes": [{"copy": "own", "to": "output"}]},
     "starts from the untimed fill"),
    ("reduce", {"after": [{"copy": "input", "to": "output"}]}, "'after' may only copy"),
    ("reduce", {"after": [{"fill": "output", "with": 0}]}, "'after' may only copy"),
    ("reduce", {"after": [{"copy": {"buffer": "own", "offset": 4}, "to": "output"}]}, "no offset"),
    ("reduce", {"before": [{"shader": "k.comp", "groups": 1}]}, "and nothing else"),
    ("reduce", {"persistent": ["output"]}, "only a buffer of 'buffers'"),
])
def test_no_untimed_step_does_the_work(tmp_path, primitive, keys, cause):
    path = changed(manifest(tmp_path, primitive, SUM), {"buffers": {"own": "4 * n"}, **keys})
    assert cause in refused("bench --kernel", path)


@pytest.mark.parametrize("reset, status", [("total = 0;", "pass"), ("", "wrong")])
def test_persistent_scratch_starts_zeroed_and_keeps_what_a_run_leaves(tmp_path, reset, status):
    path = manifest(tmp_path, "reduce",
                    f"if (i > 0) return; for (uint j = 0; j < n; ++j) total += source[j];\n"
                    f"sum = total; {reset}",
                    {"uint source[]": "input", "uint sum": "output", "uint total": "total"})
    changed(path, {"buffers": {"total": 4}, "persistent": ["total"]})
    [result] = results("bench --n 99 --samples 2 --expect-fail * --kernel", path)
    assert result["status"] == status


def test_the_second_input_runs_between_the_samples_of_shaders_that_keep_state(tmp_path):
    # This counts the runs in a row on one input. Only the checks before the samples make two.
    path = manifest(tmp_path, "copy",
                    "if (i > 0) return;\n"
                    "repeats = last == source[0] ? repeats + 1 : 0; last = source[0];\n"
                    "target[0] = repeats < 2 ? source[0] : 0;",
                    {"uint source[]": "input", "uint target[]": "output", "uint last, repeats": "kept"})
    changed(path, {"persistent": {"kept": 8}})
    assert results("bench --n 1 --samples 20 --kernel", path)[0]["status"] == "pass"


PADDING = [{"fill": "own", "with": 0}, {"copy": "input", "to": "own"}]


@pytest.mark.parametrize("before, timed", [
    ([{"fill": "state", "with": 0}], ["fill state with 0"]),
    # The word is that of the padding, but the buffer is no twin of the padded one.
    (PADDING + [{"fill": "state", "with": 0}], ["fill state with 0"]),
    ([{"fill": "own", "with": 7}, {"copy": "own", "to": "state"}], ["fill own with 7",
                                                                    "copy own to state"]),
    ([{"fill": "state", "with": 0}, {"copy": "count", "to": "state"}],
     ["fill state with 0", "copy count to state"]),
    ([{"fill": "state", "with": 0}, {"copy": "input", "to": "state"}],
     ["fill state with 0", "copy input to state"]),
])
def test_a_fill_that_pads_nothing_is_timed(tmp_path, before, timed):
    path = changed(manifest(tmp_path, "copy", COPY), {"buffers": {"state": 8, "own": 64},
                                                      "before": before})
    [result] = passes("--n 9 --strict --kernel", path)
    assert [each["name"] for each in result["passes"]][:-1] == timed
    assert len(result.get("untimed", [])) == len(before) - len(timed)


def test_a_timed_fill_ends_before_a_first_pass_with_no_barrier(tmp_path):
    path = manifest(tmp_path, "reduce", "if (i < n) atomicAdd(total, source[i]);",
                    {"uint source[]": "input", "uint total": "total"})
    changed(path, {"buffers": {"total": 4}, "before": [{"fill": "total", "with": 0}]}, barrier=False)
    stored = json.loads(path.read_text())
    (tmp_path / "take.comp").write_text(
        "#version 450\nlayout(binding = 0) buffer A { uint a; };\n"
        "layout(binding = 1) buffer B { uint b; };"
        "\nvoid main() { b = a; }")
    stored["passes"].append({"shader": "take.comp", "groups": 1, "bindings": ["total", "output"]})
    path.write_text(json.dumps(stored))
    run("export --n 99 -o", tmp_path / "out", "--kernel", path)
    exported = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert [each.get("barrier", True) for each in exported["passes"]] == [True] * 3


def test_both_halves_of_a_ping_pong_pair_may_be_padded_untimed(tmp_path):
    path = tmp_path / "padded.json"
    padded = json.loads(re.sub("//.*", "", PADDED_SORT.read_text()))
    padded["before"].append({"fill": "spare", "with": 4294967295})
    shutil.copy(PADDED_SORT.with_name("merge.comp"), tmp_path)
    path.write_text(json.dumps(padded))
    assert [len(each["untimed"]) for each in passes("--n 500,1000 --strict --kernel", path)] == [4, 4]


def test_a_variable_named_count_does_not_bind_that_buffer(tmp_path):
    path = changed(manifest(tmp_path, "copy", COPY), {"variables": {"count": "n"}}, push=["count"])
    [result] = results("bench --n 99 --count 9 --kernel", path, code=3)
    assert "does not bind 'count'" in result["message"]


def test_shaders_for_another_subgroup_size_are_skipped(tmp_path):
    path = manifest(tmp_path, "copy", COPY, supports={"subgroup": [16, 32]})
    for words, cause in (("bench", "need subgroup 16 or 32"),
                         ("check --backend vulkan", "need subgroup 16 or 32"),
                         ("bench --subgroup 32", "need subgroup 32,"),
                         ("bench --subgroup 8", "supports subgroup 16 or 32, not 8")):
        [result] = results(f"{words} --n 99 --kernel", path, code=3)
        assert cause in result["message"]
    assert passes("--n 99 --kernel", path, driver="lavapipe16")[0]["params"]["subgroup"] == 16


def test_an_index_may_not_hide_a_name_that_differs_only_in_case(tmp_path):
    path = manifest(tmp_path, "copy", COPY, groups="P", variables={"P": "ceil(n / 64)"})
    content = json.loads(path.read_text())
    for index in ("turn", "p"):
        loop = {"repeat": 1, "index": index, "passes": content["passes"]}
        (tmp_path / f"{index}.json").write_text(json.dumps({**content, "passes": [loop]}))
    passes("--n 99 --kernel", tmp_path / "turn.json")
    assert "'p' hides 'P'" in refused("bench --n 99 --kernel", tmp_path / "p.json")


def test_a_profile_sets_a_manifests_subgroup_size(tmp_path):
    path = manifest(tmp_path, "copy", COPY)
    results("tune --n 99 --subgroup 4 --budget 1 --max-time 0.01 --kernel", path,
            "-o", tmp_path / "p.json", "-o", tmp_path / "p.h")
    [result] = passes("--n 99 --kernel", path, "--profile", tmp_path / "p.json")
    assert result["params"]["subgroup"] == 4
    assert "GPUPRIM_COPY_SUBGROUP_NOT_NATIVE 1" in (tmp_path / "p.h").read_text()


def test_the_shader_that_writes_constant_data_is_named(tmp_path):
    path = manifest(tmp_path, "copy", COPY + " word = 7;",
                    {"uint source[]": "input", "uint target[]": "output", "uint word": {"words": [1]}})
    [result] = results("bench --n 9 --kernel", path, code=1)
    assert f"constant data was overwritten by {tmp_path}/k.comp" in result["message"]


@pytest.mark.parametrize("first, step, n, status, names_limit", [
    (0, 1, 70000, "skipped", True), (1, 1, 60000, "wrong", False), (0, 0, 9, "wrong", True)])
def test_lavapipes_loop_limit_is_named_where_it_was_met(tmp_path, first, step, n, status, names_limit):
    if "Mesa 22." not in run("devices").stdout:
        pytest.skip("this lavapipe has no such limit")
    path = manifest(tmp_path, "reduce",
                    f"uint sum = 0; for (uint j = {first}; j < n; j += {step}) sum += source[j];"
                    "if (i == 0) target[0] = sum;", groups=1)
    [result] = results(f"bench --n {n} --kernel", path, code=1 if status == "wrong" else 3)
    assert result["status"] == status and ("65,535 turns" in result["message"]) == names_limit
