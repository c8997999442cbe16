"""Faults that may give right answers on a driver, each beside a twin that the simulator must pass."""

import json

import pytest
from shaders import changed, line_of, manifest
from tool import assert_no_time, refused, report, results, run

COPY = "if (i < n) target[i] = source[i];\n"
U32 = {"supports": {"type": "u32"}}
SUM = {"clear": ["output"], "supports": {"type": "u32", "op": "sum"}}
NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent"}


def with_extensions(path, *names, declarations=""):
    shader = path.parent / "k.comp"
    lines = "".join(f"#extension GL_{name} : require\n" for name in names)
    shader.write_text(shader.read_text().replace("460\n", "460\n" + lines + declarations))
    return path


def with_subgroups(path):
    kinds = ("basic", "ballot", "shuffle", "shuffle_relative", "arithmetic")
    return with_extensions(path, "KHR_memory_scope_semantics",
                           *(f"KHR_shader_subgroup_{kind}" for kind in kinds))


def simulated(path, *more, code=0):
    [result] = results("bench --n 1000 --device sim --kernel", path, *more, code=code, env=NO_DRIVER)
    assert "median_us" not in result and result["params"]["subgroup_mode"] == "simulated"
    return result


def finding_in(path, kind, text, *more):
    """The message of the one finding, which must be at the line that holds `text`."""
    result = simulated(path, *more, code=1)
    [finding] = result["findings"]
    assert result["status"] == "error" and finding["kind"] == kind
    assert f"{finding['file']}:{finding['line']}".endswith(line_of(path.parent, text))
    assert_no_time(result)
    return finding["message"]


def assert_clean(path, *more):
    result = simulated(path, *more)
    assert result["status"] == "pass" and "findings" not in result


@pytest.mark.parametrize("fault", [
    "if (i == 0) target[i - 1] = 0;",
    "if (i == 0) target[n + 1024] = 0;",
    "uint x = source[i]; x *= uint(i < n); if (i < n) target[i] = x;",
    "staged[i % 64 + 1] = i;",
    "uint own[4]; own[i % 5] = i;",
])
def test_an_access_out_of_bounds(tmp_path, fault):
    path = manifest(tmp_path, "copy", COPY + fault, declarations="shared uint staged[64];", **U32)
    finding_in(path, "out-of-bounds", fault)


def test_an_access_past_an_address(tmp_path):
    path = manifest(tmp_path, "copy", COPY + "if (i == 0) target[0] += words.at[n] & (n >> 20);", **U32)
    with_extensions(path, "EXT_buffer_reference",
                    declarations="layout(buffer_reference) buffer Words { uint at[]; };\n")
    shader = tmp_path / "k.comp"
    shader.write_text(shader.read_text().replace("uint n;", "uint n; Words words;"))
    changed(path, push=["n", {"address": "input"}])
    assert "reads byte 4000 of 'input'" in finding_in(path, "out-of-bounds", "words.at[n]")
    shader.write_text(shader.read_text().replace("words.at[n]", "words.at[n - 1]"))
    assert_clean(path)


def test_a_robust_shader_may_stray(tmp_path):
    assert_clean(manifest(tmp_path, "copy", "target[i] = source[i];", robust=True, **U32))


def tree_sum(folder, sync):
    """`sync` is all that orders the steps of its last four lanes."""
    return with_subgroups(manifest(
        folder, "reduce",
        "uint t = i % 64; sums[t] = i < n ? source[i] : 0;\n"
        f"for (uint step = 32; step > 0; step /= 2) {{ if (step >= 4) barrier(); else {{ {sync} }}\n"
        "  if (t < step) sums[t] += sums[t + step];\n"
        "} if (t == 0) atomicAdd(target[0], sums[0]);",
        declarations="shared uint sums[64];", **SUM))


@pytest.mark.parametrize("sync", ["", "memoryBarrierBuffer();"])
def test_a_race_in_shared_memory_names_both_parties(tmp_path, sync):
    message = finding_in(tree_sum(tmp_path, sync), "race", "+= sums")
    assert "shared 'sums'" in message and message.count(line_of(tmp_path, "+= sums")) == 2


@pytest.mark.parametrize("sync", ["barrier();", "subgroupBarrier();"])
def test_a_barrier_orders_shared_memory(tmp_path, sync):
    assert_clean(tree_sum(tmp_path, sync), "--subgroup", 4)


def test_writes_of_the_same_value_are_no_race(tmp_path):
    body = "flag = {}; barrier();\nif (i < n) target[i] = source[i] + flag / 64;"
    keys = {"declarations": "shared uint flag;", **U32}
    assert_clean(manifest(tmp_path, "copy", body.format("7"), **keys))
    finding_in(manifest(tmp_path, "copy", body.format("i % 64"), **keys), "race", "flag = ")


def test_a_race_between_workgroups(tmp_path):
    path = manifest(tmp_path, "reduce", "if (i < n && i % 64 == 0) target[0] += source[i];", **SUM)
    assert "no release and acquire" in finding_in(path, "race", "+= source")


@pytest.mark.parametrize("has_barrier", [True, False])
def test_a_race_between_passes(tmp_path, has_barrier):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i];", **U32)
    content = json.loads(path.read_text())
    [step] = content["passes"]
    content.update(buffers={"middle": "4 * n"}, passes=[
        {**step, "bindings": ["input", "middle"]},
        {**step, "bindings": ["middle", "output"], "barrier": has_barrier}])
    path.write_text(json.dumps(content))
    if has_barrier:
        assert_clean(path)
    else:
        assert "no barrier between the passes" in finding_in(path, "race", "= source")


@pytest.mark.parametrize("right, faulty", [
    ("uint x = 0; if (i < n) target[i] = source[i] + x;",
     "uint x; if (i < n) target[i] = source[i] + x;"),
    ("uint x = words[i % 64]; if (i < n) target[i] = source[i] + (x & 0);",
     "uint x = words[i % 64]; if (i < n && x != 12345) target[i] = source[i];"),
])
def test_an_uninitialised_value_counts_only_where_it_matters(tmp_path, right, faulty):
    keys = {"declarations": "shared uint words[64];", **U32}
    assert_clean(manifest(tmp_path, "copy", right, **keys))
    finding_in(manifest(tmp_path, "copy", faulty, **keys), "uninitialised", faulty)


@pytest.mark.parametrize("zero, doubtful", [
    ("min(x, 0u)", "min(x, 1u)"),
    ("~max(x, ~0u)", "max(x, 0u)"),
    ("min(x, 7u) >> 3", "min(x, 8u) >> 3"),
    ("min(int(x >> 1), 0)", "min(int(x), 0)"),
    ("clamp(int(x), 0, 3) >> 2", "clamp(int(x), -1, 3) >> 2"),
    ("subgroupMin(i % 2 == 0 ? 0 : x)", "subgroupMax(i % 2 == 0 ? 0 : x)"),
    ("(atomicMin(words[i % 64], 0), words[i % 64])", "(atomicMin(words[i % 64], 1), words[i % 64])"),
])
def test_a_bound_defines_the_bits_that_it_decides(tmp_path, zero, doubtful):
    def adding(term):
        body = f"uint x = words[i % 64], y = {term}; if (i < n) target[i] = source[i] + y;"
        return with_subgroups(manifest(tmp_path, "copy", body, **keys))

    keys = {"declarations": "shared uint words[64];", **U32}
    assert_clean(adding(zero))
    finding_in(adding(doubtful), "uninitialised", doubtful)


def test_a_value_from_an_inactive_lane(tmp_path):
    body = ("if (i >= n) return; uint x = subgroupShuffle(source[i], {});\n"
            "target[i] = source[i] + x - subgroupShuffle(x, 0);")
    assert_clean(with_subgroups(manifest(tmp_path, "copy", body.format(0), **U32)))
    path = with_subgroups(manifest(tmp_path, "copy", body.format(31), **U32))
    assert line_of(tmp_path, "31") in finding_in(path, "inactive-lane", "target[i] =")


def test_a_branch_that_only_chooses_a_value_passes_its_doubt_on(tmp_path):
    body = ("uint most = i < n ? source[i] : 0;\n"
            "for (uint step = gl_SubgroupSize / 2; step > 0; step /= 2) {{\n"
            "  uint other = subgroupShuffleDown(most, step); if (other > most) most = other;\n"
            "}} if (gl_SubgroupInvocationID <= {}) atomicMax(target[0], most);")
    keys = {**SUM, "supports": {"type": "u32", "op": "max"}}
    assert_clean(with_subgroups(manifest(tmp_path, "reduce", body.format(0), **keys)), "--op", "max")
    path = with_subgroups(manifest(tmp_path, "reduce", body.format(31), **keys))
    assert simulated(path, "--op", "max", code=1)["findings"][0]["kind"] == "inactive-lane"


@pytest.mark.parametrize("release, acquire", [(True, True), (True, False), (False, True)])
def test_the_last_workgroup_needs_a_release_and_an_acquire(tmp_path, release, acquire):
    fence = {True: "memoryBarrierBuffer();", False: ""}
    body = ("if (i % 64 == 0) sum = 0; barrier(); atomicAdd(sum, i < n ? source[i] : 0); barrier();\n"
            f"if (i % 64 != 0) return; sums[i / 64] = sum; {fence[release]}\n"
            f"if (atomicAdd(done[0], 1) + 1 < gl_NumWorkGroups.x) return; {fence[acquire]}\n"
            "done[0] = 0;\n"
            "for (uint group = 0; 64 * group < n; ++group) target[0] += sums[group];")
    buffers = {"uint source[]": "input", "uint target[]": "output", "uint sums[]": "sums",
               "uint done[]": "done"}
    path = manifest(tmp_path, "reduce", body, buffers, declarations="shared uint sum;", **SUM)
    changed(path, {"buffers": {"sums": "4 * n", "done": 4}, "clear": ["output", "done"]})
    if release and acquire:
        assert_clean(path)
    else:
        assert "of 'sums'" in finding_in(path, "race", "+= sums")


def test_a_barrier_that_some_threads_miss(tmp_path):
    path = manifest(tmp_path, "copy", "if (i >= n) return;\nbarrier();\ntarget[i] = source[i];", **U32)
    finding_in(path, "divergent-barrier", "barrier();")


def test_waiting_for_another_workgroup_is_a_warning(tmp_path):
    body = ("if (i % 64 == 0) { while (atomicAdd(turn[0], 0) != i / 64) {}\n"
            "atomicAdd(turn[0], 1); }\n")
    buffers = {"uint source[]": "input", "uint target[]": "output", "uint turn[]": "turn"}
    path = manifest(tmp_path, "copy", body + COPY, buffers, clear=["turn"], **U32)
    result = simulated(changed(path, {"buffers": {"turn": 4}}))
    [finding] = result["findings"]
    assert result["status"] == "pass" and finding["kind"] == "waits"
    assert result["warnings"] == [finding["message"]]
    assert line_of(tmp_path, "while") in finding["message"]


def test_a_wait_in_a_loop_of_passes_is_one_warning(tmp_path):
    body = ("if (i == 0) while (atomicAdd(turn[0], 0) == 0) {}\n"
            "if (i == 64) atomicAdd(turn[0], 1);\n")
    buffers = {"uint source[]": "input", "uint target[]": "output", "uint turn[]": "turn"}
    path = manifest(tmp_path, "copy", body + COPY, buffers, **U32)
    [step] = json.loads(path.read_text())["passes"]
    loop = {"repeat": 8, "passes": [{"clear": "turn"}, step]}
    changed(path, {"buffers": {"turn": 4}, "passes": [loop]})
    found = results("bench --n 100,101,102,103,104,105 --device sim --kernel", path)
    assert len({warning for result in found for warning in result["warnings"]}) == 1
    assert max(len(result.get("findings", [])) for result in found) == 1


def test_an_instruction_that_it_lacks_skips_the_case_by_name(tmp_path):
    body = "if (i < n) target[i] = source[i] + uint((mat2(n) * mat2(0))[0][0]);"
    result = simulated(manifest(tmp_path, "copy", body, **U32), code=3)
    assert result["status"] == "skipped" and "Matrix" in result["message"]


def cut_ballot(folder, **keys):
    """A sum that leaves out the lanes from 32 on."""
    body = ("uint lanes = subgroupBallot(i < n).x, lane = gl_SubgroupInvocationID;\n"
            "if (lane < 32 && (lanes >> lane & 1) != 0) atomicAdd(target[0], source[i]);")
    return with_subgroups(manifest(folder, "reduce", body, **{**SUM, **keys}))


def sizes_with(status, found):
    return {result["params"]["subgroup"] for result in found if result["status"] == status}


def test_check_simulates_each_size_that_the_manifest_allows(tmp_path):
    done = run("check --n 1000 --format json --kernel", cut_ballot(tmp_path), code=1)
    found = json.loads(done.stdout)["results"]
    assert sizes_with("wrong", found) == {64, 128} and "does not limit subgroup" in done.stderr
    repeat = next(result["command"] for result in found if result["status"] == "wrong")
    assert sizes_with("wrong", results(repeat.removeprefix("gpuprim"), code=1)) <= {64, 128}
    limited = cut_ballot(tmp_path, supports={**SUM["supports"], "subgroup": [16, 32]})
    assert sizes_with("pass", results("check --n 1000 --kernel", limited)) == {16, 32}


def test_subgroups_says_yes_only_for_sizes_that_ran(tmp_path):
    found = report("subgroups --kernel", cut_ballot(tmp_path))
    assert sizes_with("wrong", found["results"]) == {64, 128}
    assert sizes_with("pass", found["results"]) >= {4, 8, 16, 32}
    assert {result["params"]["subgroup_mode"] for result in found["results"]} == {"native", "simulated"}
    assert found["recommended"] == {"reduce": 8} and found["largest_correct"] == {"reduce": 32}


def test_sanitize_simulates_the_chosen_device(tmp_path):
    path = tree_sum(tmp_path, "")
    found = report("bench --n 1000 --sanitize -o", tmp_path / "r.json", "--kernel", path, code=1)
    [device], [result] = found["devices"], found["results"]
    assert device["simulated"] and device["limits"] == report("devices")["devices"][0]["limits"]
    assert result["sanitized"] and result["params"]["subgroup"] == 8
    assert "--sanitize" in result["command"]
    assert results("report", tmp_path / "r.json")[0]["findings"] == result["findings"]


def test_a_seed_gives_the_same_schedule(tmp_path):
    path = manifest(tmp_path, "reduce", "if (i < n) target[0] += source[i];", **SUM)
    messages = [finding_in(path, "race", "+= source", "--seed", seed) for seed in [1, 1, 2, 3]]
    assert messages[0] == messages[1] and len(set(messages)) > 1


@pytest.mark.parametrize("family, lanes", [("nvidia", 32), ("amd", 64), ("apple", 32), ("mali", 16)])
def test_a_family_has_its_own_lanes(family, lanes):
    [result] = results(f"bench scan --n 5000 --device sim:{family}")
    assert result["status"] == "pass" and result["params"]["subgroup"] == lanes


@pytest.mark.parametrize("words, cause", [
    ("bench scan --n 9 --device sim:voodoo", "nvidia"),
    ("tune scan --n 9 --device sim", "needs a real device"),
    ("export scan --n 9 --device sim --for device -o x", "needs a real device"),
])
def test_what_the_simulator_cannot_do_is_refused(tmp_path, words, cause):
    assert cause in refused(words, cwd=tmp_path)


@pytest.mark.parametrize("lanes", [4, 32, 64])
def test_the_built_in_kernels_have_no_findings(lanes):
    found = results("bench scan,reduce,compact,histogram,run-length,bucket-sort,radix-sort,top-k "
                    "--algorithm all --exclude *=rank/* --workgroup 128 --items 4 --n 0,2003 "
                    f"--device sim --subgroup {lanes}")
    assert [(r["id"], r["message"]) for r in found if r["status"] != "pass" or "findings" in r] == []
