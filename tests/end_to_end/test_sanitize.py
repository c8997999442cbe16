"""Faults that give right answers here, and that the validation layer finds."""

import pytest
from shaders import line_of, manifest
from tool import assert_no_time, newest_layer, report, results

COPY = "if (i < n) target[i] = source[i];\n"
U32 = {"supports": {"type": "u32"}}


def sanitized(path, code=0, **options):
    [result] = results("bench --n 1000 --sanitize --kernel", path, code=code, **options)
    assert result["sanitized"] and "median_us" not in result
    return result


@pytest.fixture(params=["installed", "newest"])
def layer(request):
    return {} if request.param == "installed" else newest_layer()


@pytest.mark.parametrize("fault", [
    "if (i == 0) target[i - 1] = 0;",
    "if (i == 0) target[n + 1024] = 0;",
    "uint x = source[i]; x *= uint(i < n); if (i < n) target[i] = x;",
])
def test_an_access_out_of_bounds_names_its_line(tmp_path, layer, fault):
    path = manifest(tmp_path, "copy", COPY + fault, groups="ceil(n / 128)", workgroup=128, **U32)
    assert results("bench --n 1000 --samples 1 --kernel", path)[0]["status"] == "pass"
    result = sanitized(path, code=1, **layer)
    assert result["status"] == "error" and "out of bounds" in result["message"]
    assert line_of(tmp_path, fault) in result["message"] and "--sanitize" in result["command"]
    assert_no_time(result)


def test_every_faulty_case_is_reported_and_the_twin_passes(tmp_path, layer):
    path = manifest(tmp_path, "copy", COPY + "if (i == 0) target[n + 2000] = 0;", **U32)
    found = results("bench --n 1..15:+1 --sanitize --kernel", path, code=1, **layer)
    assert [result["status"] for result in found] == ["error"] * 15
    found = results("check --sanitize --n 0,1000 --kernel", manifest(tmp_path, "copy", COPY, **U32),
                    **layer)
    assert {result["status"] for result in found} == {"pass"}


def test_an_access_past_an_address(tmp_path, layer):
    path = manifest(tmp_path, "copy", COPY + "if (i == 0) target[0] += words.at[n] & (n >> 20);", **U32)
    shader = tmp_path / "k.comp"
    shader.write_text(shader.read_text().replace("uint n;", "uint n; Words words;").replace(
        "460\n", "460\n#extension GL_EXT_buffer_reference : require\n"
        "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };\n"))
    path.write_text(path.read_text().replace('["n"]', '["n", {"address": "input"}]'))
    assert line_of(tmp_path, "words.at[n]") in sanitized(path, code=1, **layer)["message"]
    shader.write_text(shader.read_text().replace("words.at[n]", "words.at[n - 1]"))
    assert sanitized(path, **layer)["status"] == "pass"


def tree_sum(folder, sync, shared_words=64):
    """`sync` is all that orders the steps of its last eight lanes."""
    path = manifest(
        folder, "reduce",
        "uint t = i % 64; sums[t] = i < n ? source[i] : 0;\n"
        f"for (uint step = 32; step > 0; step /= 2) {{ if (step >= 4) barrier(); else {{ {sync} }}\n"
        "  if (t < step) sums[t] += sums[t + step];\n"
        "} if (t == 0) atomicAdd(target[0], sums[0]);",
        declarations=f"shared uint sums[{shared_words}];", clear=["output"],
        supports={"type": "u32", "op": "sum"})
    shader = folder / "k.comp"
    shader.write_text(shader.read_text().replace(
        "460\n", "460\n#extension GL_KHR_shader_subgroup_basic : require\n"))
    return path


def test_a_race_that_happens_to_give_the_right_answer(tmp_path):
    result = sanitized(tree_sum(tmp_path, ""), code=1, **newest_layer())
    assert "data race" in result["message"] and line_of(tmp_path, "+= sums") in result["message"]
    assert sanitized(tree_sum(tmp_path, "barrier();"), **newest_layer())["warnings"] == []


@pytest.mark.parametrize("sync, shared_words, reason", [
    ("subgroupBarrier();", 64, "has a subgroup barrier"),
    ("", 5000, "too little shared memory"),
])
def test_where_races_cannot_be_judged_the_result_says_so(tmp_path, layer, sync, shared_words, reason):
    result = sanitized(tree_sum(tmp_path, sync, shared_words), **layer)
    assert result["status"] == "pass" and any(reason in warning for warning in result["warnings"])


def test_the_output_says_what_the_layer_cannot_find(tmp_path):
    found = report("bench --n 1000 --sanitize --expect-fail * --kernel", tree_sum(tmp_path, ""))
    [result] = found["results"]
    misses_races = "races in shared memory" in found["devices"][0].get("sanitizer_misses", [])
    assert result["status"] == ("pass" if misses_races else "error")
    assert any("cannot find races" in warning for warning in result["warnings"]) == misses_races


def test_the_built_in_kernels_stay_within_their_buffers(layer):
    found = results("bench scan,reduce,compact,histogram,run-length,bucket-sort --algorithm all "
                    "--workgroup 32 --items 4 --n 0,1001 --sanitize", **layer)
    assert {result["status"] for result in found} == {"pass"}
