"""Shaders that another program compiles, what compilers say, and `init`."""

import json
import re
import shutil
import sys

import pytest
from shaders import changed, manifest
from tool import ROOT, passes, refused, results, run

COPY = "if (i < n) target[i] = source[i];"
WGSL_SCAN = ROOT / "configs" / "kernels" / "wgsl-scan" / "manifest.json"
needs_naga = pytest.mark.skipif(not shutil.which("naga"), reason="naga is not on the PATH")


def in_language(folder, ending, source):
    path = manifest(folder, "copy", COPY, groups="ceil(n / 64)", params={"workgroup": [64]})
    (folder / f"k{ending}").write_text(source)
    return changed(path, shader=f"k{ending}")


def stand_in(folder, name):
    """A compiler that logs its arguments and any WGSL, and compiles k.comp in place of the source."""
    (folder / name).write_text(f"""#!{sys.executable}
import json, subprocess, sys
words = sys.argv[1:]
wgsl = [open(word).read() for word in words if word.endswith(".wgsl")]
open("{folder}/log", "w").write(json.dumps([words, *wgsl]))
output = next(word for word in words if word.endswith(".spv"))
subprocess.run(["{shutil.which('glslc')}", "{folder}/k.comp", "-o", output], check=True)
""")
    (folder / name).chmod(0o755)
    return {"env": {"PATH": str(folder)}}


@pytest.mark.parametrize("ending, program, package", [
    (".wgsl", "naga", "naga-cli"), (".hlsl", "dxc", "DirectX"), (".slang", "slangc", "Slang")])
def test_each_language_has_its_compiler(tmp_path, ending, program, package):
    path = in_language(tmp_path, ending, "// WORKGROUP")
    message = refused("bench --kernel", path, env={"PATH": str(tmp_path)})
    assert f"needs {program}" in message and package in message
    passes("--n 99 --kernel", path, **stand_in(tmp_path, program))
    words = json.loads((tmp_path / "log").read_text())[0]
    assert ending == ".wgsl" or {"-DWORKGROUP=64", "main", str(tmp_path / f"k{ending}")} <= set(words)


def test_macros_are_written_into_wgsl(tmp_path):
    path = in_language(tmp_path, ".wgsl", """var<workgroup> a: array<T, {{BLOCK}}>; // {{NONE}}
const WORKGROUP = 8u;
override EXCLUSIVE: bool = false;
@id(7u) override scale = 2.0; override workgroup: u32;
override kept = 2 * SUBGROUP;""")
    changed(path, defines={"BLOCK": "2 * workgroup", "EXCLUSIVE": 1, "T": {"text": "u32"}},
            constants={7: {"float": 0.5}})
    passes("--n 99 --kernel", path, **stand_in(tmp_path, "naga"))
    assert json.loads((tmp_path / "log").read_text())[1].splitlines() == [
        "var<workgroup> a: array<T, 128>; // {{NONE}}", "const WORKGROUP = 64u;",
        "const EXCLUSIVE: bool = bool(1);",
        "const scale = 0.5f; const workgroup: u32 = u32(64);", "const kept = 2 * SUBGROUP;",
        "const SUBGROUP = 8;", "alias T = u32;"]
    assert "placeholder {{BLOCK}}" in refused("bench --kernel", changed(path, defines={}))


def test_another_command_runs_with_no_shell_and_is_repeated(tmp_path):
    path = in_language(tmp_path, ".hlsl", "")
    (tmp_path / "k.hlsl").write_text((tmp_path / "k.comp").read_text().replace("(i < n)", "(i < ITEMS)"))
    flag = ["--compiler", ".hlsl=glslc -x glsl -fshader-stage=compute {defines} {source} -o {output}"]
    changed(path, defines={"ITEMS": 9, "UNUSED": {"text": "$(false); *"}})
    right, wrong = results("bench --n 9,10 --samples 1 --kernel", path, *flag, code=1)
    assert (right["status"], wrong["status"]) == ("pass", "wrong") and flag[1] in wrong["command"]
    assert "is not like" in refused("bench scan --compiler", ".hlsl=glslc")


def test_all_of_a_compilers_errors_are_shown(tmp_path):
    path = manifest(tmp_path, "copy", "uint a = first;\nuint b = 1.5;")
    errors = run("bench --kernel", path, code=2).stderr
    assert "k.comp:7: error: 'first'" in errors and "k.comp:8: error" in errors
    (tmp_path / "k.wgsl").write_text("")
    errors = run("bench --kernel", changed(path, shader="k.wgsl"), "--compiler",
                 ".wgsl=ls {source}/a {output}", code=2).stderr
    assert f"{tmp_path}/k.wgsl/a" in errors and len(errors.splitlines()) == 3


@pytest.mark.parametrize("damage, cause", [
    (lambda text: text.encode("utf-16"), "UTF-16"), (lambda text: text.encode("utf-16-le"), "UTF-16"),
    (lambda text: text.replace("#version 460", "").encode(), "no #version"),
    (lambda text: text.replace("460", "140").encode(), "version")])
def test_a_shader_that_is_no_glsl_gets_one_line(tmp_path, damage, cause):
    path = manifest(tmp_path, "copy", COPY)
    (tmp_path / "k.comp").write_bytes(damage((tmp_path / "k.comp").read_text()))
    errors = run("bench --kernel", path, code=2).stderr
    assert cause in errors and len(errors.splitlines()) < (9 if cause == "version" else 2)


@needs_naga
def test_the_wgsl_example():
    passes("--n 0,1,257,70001 --workgroup 64,256 --kernel", WGSL_SCAN)


def test_init_leads_to_a_verdict(tmp_path):
    (tmp_path / "out").mkdir()
    shader = ROOT / "configs" / "kernels" / "subgroup-reduce" / "sum.comp"
    run("init reduce", shader, "-o", "out/sum.json", cwd=tmp_path, env={"VK_DRIVER_FILES": "/absent"})
    passes("--n 0,999 --kernel", tmp_path / "out" / "sum.json")
    assert "replaces no file" in refused("init reduce", shader, "-o", "out/sum.json", cwd=tmp_path)


def test_init_tells_apart_blocks_whose_members_share_a_name(tmp_path):
    (tmp_path / "k.comp").write_text("""#version 460
layout(local_size_x = 64) in;
layout(binding = 0) buffer Source { uint data[]; } source;
layout(binding = 1) buffer Target { uint data[]; } target;
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < source.data.length()) target.data[i] = source.data[i];
}
""")
    run("init copy k.comp -o m.json", cwd=tmp_path)
    passes("--n 99 --kernel", tmp_path / "m.json")


def test_init_fills_in_what_the_shader_declares(tmp_path):
    (tmp_path / "k.comp").write_text("""#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x_id = 2) in;
layout(constant_id = 5) const uint STEP = 1;
layout(buffer_reference) buffer Words { uint at[]; };
layout(set = 1, binding = 3) readonly buffer A { T items[]; };
layout(set = 1, binding = 4) buffer B { T sums[]; };
layout(set = 1, binding = 5) buffer C { uint partials[]; };
layout(binding = 0) uniform U { uint num_elements; };
layout(push_constant) uniform Push { float weight; Words extra; };
void main() { sums[0] = items[STEP] * weight; partials[num_elements] = extra.at[0]; }
""")
    text = run("init scan k.comp --define T=float", cwd=tmp_path).stdout
    assert "FILL IN: weight" in text and "5 STEP" in text
    assert json.loads(re.sub(r"//.*", "", text)) == {
        "primitive": "scan", "supports": {"type": "f32", "op": "sum", "mode": "exclusive"},
        "params": {"workgroup": [128]}, "defines": {"T": {"text": "float"}},
        "buffers": {"partials": "n * item_bytes"},
        "passes": [{"shader": "k.comp", "groups": "ceil(n / workgroup)",
                    "bindings": [{"words": ["n"]}, {"buffer": "input", "set": 1, "binding": 3},
                                 "output", "partials"],
                    "push": [{"float": 0}, 0, {"address": "input"}], "constants": {"2": "workgroup"}}]}
