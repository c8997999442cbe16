"""Right shaders with contracts of their own pass, and the same contracts still catch faults."""

import json
import subprocess

import numpy as np
import pytest
from shaders import changed, manifest
from tool import passes, refused, results, run

COPY = "if (i < n) target[i] = source[i];"
SMALL = ["n <= 3000"]


def saved_input(folder, flags, path):
    passes(flags + " --save", folder / "saved", "--kernel", path)
    return np.load(folder / "saved" / "input.npy")


def test_a_domain_holds_on_both_inputs(tmp_path):
    body = "uint sum = 0; for (uint j = 0; j < n; ++j) sum += source[j]; target[0] = sum & 0xfffffu;"
    path = manifest(tmp_path, "reduce", body, groups=1, workgroup=1, constraints=SMALL,
                    supports={"type": "u32", "op": "sum"})
    run("bench --n 99 --kernel", path, code=1)
    run("check --kernel", changed(path, {"domain": [3, "(2^20 - 1) / n"]}))
    items = saved_input(tmp_path, "--n 1000 --distribution extremes", path)
    assert (items.min(), items.max()) == (3, 1048)
    np.save(tmp_path / "big.npy", np.array([5, 2**20], "u4"))
    [result] = results("bench --input", tmp_path / "big.npy", "--kernel", path, code=3)
    assert "index 1 is 1048576" in result["message"]
    run("check --kernel", changed(path, {"domain": [3, "2^20 / n"]}), code=1)
    assert "the lowest item and the highest" in refused("check --kernel", changed(path, {"domain": [3]}))


@pytest.mark.parametrize("element, ends", [
    ("f32", [-1, 0.5]), ("f64", [2, 3]), ("i32", [-7, -2]), ("u64", [2**63 + 1, 2**63 + 9])])
def test_every_distribution_keeps_to_the_domain(tmp_path, element, ends):
    path = manifest(tmp_path, "copy", "if (i < n * WORDS) target[i] = source[i];", groups=4,
                    defines={"WORDS": "item_bytes / 4"}, domain=ends)
    for distribution in ("uniform", "normal", "narrow", "identity", "lone", "highest", "extremes"):
        items = saved_input(tmp_path, f"--n 99 --type {element} --distribution {distribution}", path)
        assert ends[0] <= min(items.tolist()) and max(items.tolist()) <= ends[1]
    assert [min(items.tolist()), max(items.tolist())] == ends


def test_a_float_sum_in_a_domain_still_has_an_exact_second_input(tmp_path):
    body = "float sum = 0; for (uint j = {}; j < n; ++j) sum += min(source[j], 1); target[0] = sum;"
    for first, code in ((0, 0), (1, 1)):
        path = manifest(tmp_path, "reduce", body.format(first), {"float source[]": "input",
                                                                 "float target[]": "output"},
                        groups=1, workgroup=1, domain=[0, 1], sum_depth="n")
        run("bench --type f32 --n 50000 --samples 1 --kernel", path, code=code)


COMPACT = {"uint source[]": "input", "uint below": "below", "uint target[]": "output",
           "uint kept": "output_count"}


@pytest.mark.parametrize("fault, code", [("", 0), ("if (kept > 1) target[0] = target[1];", 1)])
def test_compact_in_any_order(tmp_path, fault, code):
    body = "kept = 0; for (uint j = n; j-- > 0;) if (source[j] < below) target[kept++] = source[j];"
    path = manifest(tmp_path, "compact", body + fault, COMPACT, groups=1, workgroup=1,
                    supports={"type": "u32"}, constraints=SMALL)
    run("bench --n 99 --kernel", path, code=1)
    run("check --kernel", changed(path, {"stable": False}), code=code)


@pytest.mark.parametrize("stores, code", [
    ("best[0] = source[b]; at[0] = b; best[1] = source[a]; at[1] = a;", 0),
    ("best[0] = source[b]; at[0] = a; best[1] = source[a]; at[1] = b;", 1),
    ("best[0] = best[1] = source[a]; at[0] = at[1] = a;", 1),
    ("best[0] = source[a]; at[0] = a; best[1] = source[0]; at[1] = 0;", 1),
])
def test_top_k_in_any_order_keeps_each_index_beside_its_item(tmp_path, stores, code):
    body = ("uint a = source[1] > source[0] ? 1 : 0, b = 1 - a; for (uint j = 2; j < n; ++j)"
            "if (source[j] >= source[a]) { b = a; a = j; } else if (source[j] >= source[b]) b = j;")
    path = manifest(tmp_path, "top-k", body + stores,
                    {"uint source[]": "input", "uint best[]": "output", "uint at[]": "values"},
                    groups=1, workgroup=1, stable=False)
    run("bench --k 2 --n 999 --samples 1 --distribution uniform,few-unique --kernel", path, code=code)


def test_top_k_in_any_order_of_fewer_items_than_k(tmp_path):
    path = manifest(tmp_path, "top-k", "if (i < n) { best[i] = source[i]; at[i] = i; }",
                    {"uint source[]": "input", "uint best[]": "output",
                     "uint at[]": "values"}, stable=False)
    passes("--k 33 --n 0,5,33 --kernel", path)


def test_a_closed_last_bin(tmp_path):
    np.savetxt(tmp_path / "x.txt", [0, 1.5, 4, 4, 5])
    body = ("if (i < n && source[i] >= 0 && source[i] COMPARE 4)"
            "atomicAdd(target[min(uint(source[i]), 3)], 1);")
    for compare, last_bin, code in (("<=", "closed", 0), ("<=", "open", 1), ("<", "closed", 1)):
        path = manifest(tmp_path, "histogram", body.replace("COMPARE", compare),
                        {"float source[]": "input", "uint target[]": "output"}, clear=["output"],
                        supports={"range": "0:4"}, last_bin=last_bin)
        run("bench --type f32 --buckets 4 --range 0:4 --samples 1 --input", tmp_path / "x.txt",
            "--kernel", path, code=code)


def test_runs_and_thresholds_by_numpys_rules(tmp_path):
    np.save(tmp_path / "x.npy", np.array([0, -0.0, np.nan, np.nan, -np.nan, 1, 1, -2], "f4"))
    runs = ("uint from = 0; kept = 0; for (uint j = 1; j <= n; ++j)"
            "if (j == n || !(source[j] == source[j - 1])) {"
            "target[kept] = source[j - 1]; counts[kept++] = j - from; from = j; }")
    keeps = "kept = 0; for (uint j = 0; j < n; ++j) if (source[j] < below) target[kept++] = source[j];"
    buffers = {"float source[]": "input", "float target[]": "output", "uint kept": "output_count"}
    for primitive, body, more, flags in (("run-length", runs, {"uint counts[]": "counts"}, ""),
                                         ("compact", keeps, {"float below": "below"}, "--below 0")):
        for floats, code in (("numpy", 0), ("total", 1)):
            path = manifest(tmp_path, primitive, body, {**buffers, **more}, groups=1, workgroup=1,
                            floats=floats)
            run(f"bench {flags} --samples 1 --input", tmp_path / "x.npy", "--kernel", path, code=code)


def test_a_robust_shader_may_write_past_the_end_and_its_export_says_so(tmp_path):
    path = manifest(tmp_path, "copy", "target[i] = source[i];")
    run("bench --n 99 --kernel", path, code=1)
    passes("--n 0,99 --kernel", changed(path, {"robust": True}))
    run("bench --n 99 --sanitize --kernel", path)
    run("export --n 99 --name k --kernel", path, "-o", tmp_path / "out")
    assert "robustBufferAccess" in (tmp_path / "out" / "k.h").read_text()
    passes("--kernel", tmp_path / "out" / "manifest.json")


def test_a_constraint_may_name_the_count_and_a_grid_may_not(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < valid) target[i] = source[i];",
                    {"uint source[]": "input", "uint target[]": "output", "uint valid": "count"},
                    supports={"type": "u32"}, constraints=SMALL)
    run("check --kernel", path, code=1)
    found = results("check --kernel", changed(path, {"constraints": SMALL + ["count <= n"]}))
    assert {result["status"] for result in found} == {"pass"}
    assert any("count" in result["params"] for result in found)
    run("export --n 99 --count 50 --name k --kernel", path, "-o", tmp_path / "out")
    assert "is clamped" not in (tmp_path / "out" / "k.h").read_text()
    assert "count" in refused("check --kernel", changed(path, groups="ceil(count / 64)"))


def test_a_prelude_placeholders_and_typed_macros(tmp_path):
    (tmp_path / "first.glsl").write_text("uint same(uint x) { return x + __A__ + __A__B__; }")
    path = manifest(tmp_path, "copy", "if (i < n && ONE - 2 > 0) target[i] = same(source[i]) + BACK;")
    passes("--n 99 --kernel", changed(path, prelude="first.glsl", replace={"__A__": "n", "__A__B__": 1},
                                      defines={"ONE": {"u32": 1}, "BACK": {"i32": "-n - 1"}}))
    (tmp_path / "k.comp").write_text("#version 460\nvoid main() {\n  missing = 1;\n}\n")
    assert "k.comp:3:" in run("bench --kernel", path, code=2).stderr


def test_mistakes_that_a_driver_would_hide_are_refused(tmp_path):
    buffers = {"uint source[]": "input", "uint target[]": "output", "uint a; uint b": {"words": [0]}}
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] + b;", buffers)
    assert "reads 'b' at byte 4" in refused("bench --kernel", path)
    path = manifest(tmp_path, "copy", COPY, params={"items": [1]})
    profile = tmp_path / "p.json"
    profile.write_text(json.dumps(
        {"format": 1, "choices": [{"primitive": "copy", "kernel": "m.json", "use": {"itmes": 1}}]}))
    assert "itmes" in refused("bench --profile", profile, "--kernel", path)
    assert "constant with the id 7" in refused("bench --kernel", changed(path, constants={7: 1}))


def test_a_fill_that_looks_like_padding_may_not_clear_counters(tmp_path):
    path = manifest(tmp_path, "histogram", "if (i < n) atomicAdd(bins[source[i] % 256], 1);",
                    {"uint source[]": "input", "uint bins[]": "bins"})
    changed(path, {"buffers": {"bins": "4 * n"}, "after": [{"copy": "bins", "to": "output"}],
                   "before": [{"copy": "input", "to": "bins"}, {"fill": "bins"}]})
    assert "changes bins with atomics" in refused("bench --n 999 --kernel", path)


def test_spirv_from_a_newer_language_loads(tmp_path):
    path = manifest(tmp_path, "copy", COPY)
    subprocess.run(["glslc", tmp_path / "k.comp", "-o", tmp_path / "k.spv"], check=True)
    words = np.fromfile(tmp_path / "k.spv", "u4")
    op_source, slang = 3 << 16 | 3, 11
    words[np.flatnonzero(words == op_source)[0] + 1] = slang
    words.tofile(tmp_path / "k.spv")
    passes("--n 99 --kernel", changed(path, shader="k.spv"))


HLSL = """StructuredBuffer<uint> source : register(t0);
RWStructuredBuffer<uint> target : register(u{});
[numthreads(64, 1, 1)] void First(uint3 i : SV_DispatchThreadID) {{ target[i.x] = 0; }}
[numthreads(64, 1, 1)]
void Second(uint3 i : SV_DispatchThreadID) {{ target[i.x] = source[i.x]; }}
"""


def test_init_finds_hlsls_entry_points_and_refuses_registers_that_collide(tmp_path):
    compiler = ".hlsl=glslc -x hlsl -fshader-stage=compute -fentry-point={entry} {source} -o {output}"
    shader = tmp_path / "k.hlsl"
    shader.write_text(HLSL.format(1))
    draft = run("init copy", shader, "--compiler", compiler).stdout
    assert draft.index('"entry": "First"') < draft.index('"entry": "Second"')
    shader.write_text(HLSL.format(0))
    assert "both have binding 0" in refused("init copy", shader, "--compiler", compiler)
