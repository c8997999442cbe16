import json
import shutil
import subprocess

import pytest
import shaders
from tool import ROOT, assert_no_time, passes, refused, report, results

HEAD = """#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Source { uint source[]; };
layout(binding = 1) buffer Target { uint target[]; };
layout(push_constant) uniform Push { uint n; };
"""
COPY = "if (i < n) target[i] = source[i];"


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "configs" / "kernels", tmp_path / "kernels")


def manifest(folder, body, head=HEAD, step=None, **keys):
    (folder / "k.comp").write_text(head + "void main() { uint i = gl_GlobalInvocationID.x;\n"
                                   + body + "\n}\n")
    step = {"shader": "k.comp", "groups": "ceil(n / 64)", "bindings": ["input", "output"],
            "push": ["n"], **(step or {})}
    step = {key: value for key, value in step.items() if value is not None}
    (folder / "m.json").write_text(json.dumps({"primitive": "copy", "passes": [step], **keys}))
    return folder / "m.json"


@pytest.mark.parametrize("name, axes", [("scan", "--workgroup 64 --items 4"),
                                        ("radix-sort", "--param chunk=64 --shard 1/2")])
def test_the_sound_examples_pass_check(examples, name, axes):
    found = results(f"check --validate {axes} --kernel {name}/manifest.json", cwd=examples)
    assert {result["status"] for result in found} == {"pass"}


def test_the_faulty_example_passes_bench_and_fails_check(examples):
    found = passes("scan --n 1e5 --kernel builtin,faulty-scan/manifest.json", cwd=examples)
    assert [r["id"] for r in found] == ["scan/n=100000",
                                        "scan/n=100000/kernel=faulty-scan/manifest.json"]
    found = results("check --kernel faulty-scan/manifest.json", cwd=examples, code=1)
    assert any("shrunk to" in r.get("message", "") or "--n 4097" in r.get("command", "")
               for r in found)


def test_what_a_manifest_does_not_support_is_skipped(examples):
    found = results("bench --n 100,2^25 --type u32,f32 --samples 1 --kernel "
                    "faulty-scan/manifest.json", cwd=examples)
    assert [r["status"] for r in found] == ["pass", "skipped", "skipped", "skipped"]
    assert "supports type u32" in found[1]["message"] and "requires tiles" in found[2]["message"]
    [result] = results("bench --n 2^24 --kernel subgroup-reduce/manifest.json", cwd=examples, code=3)
    assert "limit of 65535" in result["message"]


def test_a_size_that_the_device_lacks_is_assumed_or_simulated(examples):
    found = results("bench --n 9999 --subgroup 32 --backend vulkan,simulator --kernel",
                    "subgroup-reduce/manifest.json", code=1, cwd=examples)
    assert {r["params"]["subgroup_mode"]: r["status"] for r in found} == {
        "assumed": "wrong", "simulated": "pass"}


@pytest.mark.parametrize("driver", ["lavapipe8", "swiftshader"])
@pytest.mark.parametrize("body, cause", [
    ("", "never written"),
    ("if (i < n / 64 * 64) target[i] = source[i];", "output[960]"),
    ("if (i <= n) target[i] = i < n ? source[i] : 0;", "output[1000]"),
    ("if (i < n) { target[i] = source[i]; source[i] = 0; }", "input was overwritten"),
])
def test_faults_are_wrong_with_no_time(tmp_path, driver, body, cause):
    [result] = results("bench --n 1000 --kernel", manifest(tmp_path, body), code=1, driver=driver)
    assert result["status"] == "wrong" and cause in result["message"]
    assert_no_time(result)


def test_scratch_is_poisoned_unless_cleared_and_guarded(tmp_path):
    head = HEAD + "layout(binding = 2) buffer Zero { uint zero[]; };\n"
    keys = {"step": {"bindings": ["input", "output", "zero"]}, "buffers": {"zero": 12}}
    body = "if (i < n) target[i] = source[i] + zero[2];"
    results("bench --n 9 --kernel", manifest(tmp_path, body, head, **keys), code=1)
    passes("--n 9 --kernel", manifest(tmp_path, body, head, clear=["zero"], **keys))
    [result] = results("bench --n 9 --kernel", manifest(tmp_path, COPY + "zero[3] = 1;", head, **keys),
                       code=1)
    assert result["mismatch"]["buffer"] == "zero"


def test_a_shader_with_too_much_shared_memory_is_skipped(tmp_path):
    head = HEAD + "layout(constant_id = 0) const uint SIZE = 2; shared uvec2 staged[SIZE / 2];\n"
    body = "staged[i % 64].x = source[i]; if (i < n) target[i] = staged[i % 64].x;"
    path = manifest(tmp_path, body, head, {"constants": {"0": "words"}}, params={"words": [128]})
    found = results("bench --n 64 --samples 1 --param words=8192,8194 --kernel", path)
    assert [result["status"] for result in found] == ["pass", "skipped"]
    assert "needs 32776 bytes of shared memory" in found[1]["message"]


def test_an_unstable_sort_must_say_so(examples):
    folder = examples / "radix-sort"
    words = "--n 2000 --distribution few-unique --samples 1 --kernel manifest.json"
    scatter = folder / "scatter.comp"
    # In the first pass each thread takes its keys backwards.
    scatter.write_text(scatter.read_text().replace(
        "uint at = chunk_start(); at < chunk_end(); ++at) {",
        "uint k = chunk_start(); k < chunk_end(); ++k) {\n"
        "uint at = shift == 0 ? chunk_start() + chunk_end() - 1 - k : k;"))
    assert results("bench " + words, cwd=folder, code=1)[0]["mismatch"]["buffer"] == "values"
    path = folder / "manifest.json"
    path.write_text(path.read_text().replace('"in_place"', '"stable": false, "in_place"'))
    assert results("bench " + words, cwd=folder)[0]["params"]["stable"] is False
    scatter.write_text(scatter.read_text().replace("= values[at];", "= values[max(at, 1)];"))
    assert "unused value" in results("bench " + words, cwd=folder, code=1)[0]["message"]


def test_an_endless_kernel_times_out_and_the_run_goes_on(tmp_path):
    path = manifest(tmp_path, "while (n == 7 && atomicAdd(target[0], 0) != 1) {}" + COPY)
    found = results("bench --n 7,8 --timeout 4 --samples 1 --kernel", path, code=1,
                    driver="swiftshader")
    assert [result["status"] for result in found] == ["timeout", "pass"]


def test_tune_never_picks_a_wrong_value(tmp_path):
    path = manifest(tmp_path, "if (WASTE > 0) " + COPY, params={"waste": [8, 0, 1]})
    profile = tmp_path / "p.json"
    found = report("tune --n 2000 --max-time 0.1 --budget 900 "
                   "--kernel", path, "-o", profile, code=1)
    chosen = found["tuned"][0]["use"]["waste"]
    assert chosen != 0 and found["tuned"][0]["tried"] == 3
    profile.write_text(profile.read_text().replace(f'"waste":{chosen}', '"waste":2'))
    assert passes("--n 99 --kernel", path, "--profile", profile)[0]["params"]["waste"] == 2


def test_spirv_with_an_entry_point_constants_uniforms_and_addresses(tmp_path):
    head = """#version 460
    #extension GL_EXT_buffer_reference : require
    layout(local_size_x_id = 3) in;
    layout(buffer_reference) buffer Words { uint at[]; };
    layout(binding = 5) uniform Sizes { uint n; };
    layout(push_constant) uniform Push { uint unused; Words source, target; };
    """
    step = {"shader": "k.spv", "entry": "run", "constants": {"3": "workgroup"},
            "groups": "ceil(n / workgroup)", "bindings": [{"binding": 5, "words": ["n"]}],
            "push": [0, {"address": "input"}, {"address": "output"}]}
    path = manifest(tmp_path, "if (i < n) target.at[i] = source.at[i];", head, step,
                    params={"workgroup": [32, 4096]})
    subprocess.run(["glslc", "--target-env=vulkan1.2", "k.comp", "-o", "k.spv"], cwd=tmp_path,
                   check=True)
    assert "one of: main" in refused("bench --kernel", path)
    code = (tmp_path / "k.spv").read_bytes()
    (tmp_path / "k.spv").write_bytes(code.replace(b"main\0", b"runs\0"))
    path.write_text(path.read_text().replace('"run"', '"runs"'))
    found = results("bench --n 1000 --workgroup 32,4096 --samples 1 --validate --kernel", path)
    assert [result["status"] for result in found] == ["pass", "skipped"]


def test_indirect_dispatch_from_the_count(tmp_path):
    path = manifest(tmp_path, "if (i < min(count, n)) target[i] = source[i];",
                    HEAD + "layout(binding = 2) buffer Count { uint count; };\n",
                    {"groups": None, "indirect": "grid", "bindings": ["input", "output", "count"]},
                    buffers={"grid": 12})
    (tmp_path / "plan.comp").write_text(
        HEAD + "void main() { target[0] = (min(source[0], n) + 63) / 64; target[1] = target[2] = 1; }")
    stored = json.loads(path.read_text())
    stored["passes"].insert(0, {"shader": "plan.comp", "groups": 1, "bindings": ["count", "grid"],
                                "push": ["n"]})
    path.write_text(json.dumps(stored))
    passes("--n 1000 --count 0,65,5000 --kernel", path)
    passes("--n 1000 --kernel", path)

    plan, copy = stored["passes"]
    ready = {**copy, "indirect": {"buffer": "grid", "ready": True}}
    path.write_text(json.dumps({**stored, "passes": [plan, ready, ready]}))
    passes("--n 1000 --count 65 --kernel", path)
    assert results("bench --n 1000 --device sim --kernel", path)[0]["status"] == "pass"
    path.write_text(json.dumps({**stored, "passes": [{**plan, "push": [1]}, copy, plan, ready]}))
    [stale] = results("bench --n 1000 --device sim --kernel", path, code=1)
    assert "takes its grid as ready, but that has changed" in stale["message"]


@pytest.mark.parametrize("body, step, cause", [
    ("oops;", {}, "k.comp:7: error: 'oops'"),
    (COPY, {"bindings": ["input"]}, "uses binding 1 ('Target')"),
    (COPY, {"push": []}, "reads 4 bytes of push constants, up to 'n'"),
    (COPY, {"bindings": ["input", "outptu"]}, "nearest: output"),
    (COPY, {"groups": "n / 7"}, "not a whole number"),
    (COPY, {"groups": "m"}, "arithmetic on"),
    (COPY, {"shader": "absent.comp"}, "cannot read"),
    (COPY, {"grops": 1}, "nearest: groups"),
])
def test_mistakes_are_explained_before_any_device_is_needed(tmp_path, body, step, cause):
    assert cause in refused("bench --kernel", manifest(tmp_path, body, step=step),
                            env={"VK_DRIVER_FILES": "/absent"})


def test_a_profile_serves_only_the_manifest_that_it_was_tuned_for(tmp_path):
    for name, workgroups in (("a", [64]), ("b", [32, 64])):
        (tmp_path / "tree" / name).mkdir(parents=True)
        shaders.manifest(tmp_path / "tree" / name, "copy", "if (i < n) target[i] = source[i];",
                         groups="ceil(n / workgroup)", workgroup="WORKGROUP",
                         params={"workgroup": workgroups})
    results("tune --n 99 --budget 1 --max-time 0.01 --kernel a/m.json -o p.json", cwd=tmp_path / "tree")
    moved = (tmp_path / "tree").rename(tmp_path / "moved")
    (moved / "a" / "m.json").write_text((moved / "b" / "m.json").read_text())
    found = passes("--n 99 --kernel moved/a/m.json,moved/b/m.json --profile moved/p.json", cwd=tmp_path)
    assert [result["params"]["workgroup"] for result in found] == [64, 32]

    (moved / "p.json").rename(tmp_path / "p.json")
    assert "kernel_folder" in refused("bench --kernel moved/a/m.json --profile p.json", cwd=tmp_path)
