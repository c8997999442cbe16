"""Rows and segments, against NumPy and at the places where their kernels change course."""

import json

import numpy as np
import pytest
from shaders import manifest
from tool import DTYPES, outputs, passes, plant, refused, results, run

TILE = "--workgroup 32 --items 4"
ROWS = np.array([[9, 1, 5], [4, 7, 2]], "u4")


def random_items(rng, name, size):
    """Few distinct values, so that there are ties and float sums are exact."""
    return rng.integers(0 if name[0] == "u" else -40, 40, size).astype(DTYPES[name])


def random_layout(rng, folder, size):
    """The flags, and the offsets that they stand for."""
    if rng.integers(3) == 0:
        row = int(rng.choice([1, 5, 32, 128, 300, 1100]))
        return f"--row {row}", np.append(np.arange(0, size, row), size)
    cuts = np.append(rng.integers(0, size // 3, 60), rng.integers(0, size, 3))
    offsets = np.sort(np.concatenate([[0, size, size], cuts, cuts[:5]]))
    np.save(folder / "offsets.npy", offsets)
    return f"--segments {folder / 'offsets.npy'}", offsets


def random_case(folder, seed):
    rng = np.random.default_rng(seed)
    items = random_items(rng, list(DTYPES)[seed % 6], int(rng.integers(1500, 3000)))
    flags, offsets = random_layout(rng, folder, len(items))
    return items, flags, np.split(items, offsets[1:-1])


def stable_order(part, order):
    return np.argsort(part if order == "ascending" else -part.astype("f8"), kind="stable")


@pytest.mark.parametrize("seed", range(6))
def test_scan_matches_numpy(tmp_path, seed):
    items, flags, parts = random_case(tmp_path, seed)
    op, scan = [("sum", np.add), ("max", np.maximum), ("min", np.minimum)][seed % 3]
    found = outputs(tmp_path, f"scan {TILE} {flags} --op {op} --mode inclusive", items)
    assert np.array_equal(found["output"], np.concatenate([scan.accumulate(part) for part in parts]))


@pytest.mark.parametrize("seed", range(6, 12))
def test_reduce_matches_numpy(tmp_path, seed):
    items, flags, parts = random_case(tmp_path, seed)
    found = outputs(tmp_path, f"reduce {TILE} {flags}", items)
    assert found["output"].tolist() == [part.sum() for part in parts]
    found = outputs(tmp_path, f"reduce {TILE} {flags} --op argmax", items)
    assert found["values"].tolist() == [part.argmax() if len(part) else 2**32 - 1 for part in parts]


@pytest.mark.parametrize("seed", range(12, 18))
def test_sorts_match_numpy(tmp_path, seed):
    items, flags, parts = random_case(tmp_path, seed)
    order = ["ascending", "descending"][seed % 2]
    orders = [stable_order(part, order) for part in parts]
    found = outputs(tmp_path, f"argsort {TILE} {flags} --order {order}", items)
    assert np.array_equal(found["output"], np.concatenate(orders))
    found = outputs(tmp_path, f"radix-sort {TILE} {flags} --order {order} --values u64", items)
    assert np.array_equal(found["output"], np.concatenate([p[o] for p, o in zip(parts, orders)]))
    assert np.array_equal(found["output"], items[found["values"]])


@pytest.mark.parametrize("seed", range(18, 24))
def test_top_k_matches_numpy(tmp_path, seed):
    items, flags, parts = random_case(tmp_path, seed)
    order = ["ascending", "descending"][seed % 2]
    found = outputs(tmp_path, f"top-k {TILE} {flags} --order {order} --k 7", items)
    for part, best, indices in zip(parts, found["output"].reshape(-1, 7), found["values"].reshape(-1, 7),
                                   strict=True):
        expected = stable_order(part, order)[:7]
        assert indices.tolist() == expected.tolist() + [0xDEADBEEF] * (7 - len(expected))
        assert np.array_equal(best[:len(expected)], part[expected])


def test_argsort_of_a_matrix(tmp_path):
    assert outputs(tmp_path, "argsort --row auto", ROWS)["output"].tolist() == [1, 2, 0, 2, 0, 1]


def test_a_matrix_is_said_to_be_flattened_only_without_rows(tmp_path):
    np.save(tmp_path / "rows.npy", ROWS)
    words = f"bench scan --dry-run --input {tmp_path / 'rows.npy'}"
    assert "flattened" in run(words).stderr
    done = run(words + " --row auto")
    assert "flattened" not in done.stderr and done.stdout.endswith("/row=3\n")


@pytest.mark.parametrize("pattern, longest",
                         [("ragged:16", 32), ("skewed", 2**14 - 1), ("giant", 150_000)])
def test_generated_offsets_are_saved(tmp_path, pattern, longest):
    passes(f"reduce --n 2e5 --segments {pattern} --save", tmp_path)
    offsets, items = np.load(tmp_path / "offsets.npy"), np.load(tmp_path / "input.npy")
    lengths = np.diff(offsets.astype("i8"))
    assert offsets[0] == 0 and offsets[-1] == 200_000 and lengths.min() >= 0
    assert longest / 2 < lengths.max() <= longest
    totals = np.append(0, np.cumsum(items, dtype="i8"))
    assert np.array_equal(np.load(tmp_path / "output.npy"), np.diff(totals[offsets]).astype("u4"))
    if pattern == "skewed":
        by_octave = np.bincount(np.log2(lengths).astype(int), lengths)
        assert len(by_octave) == 14 and by_octave.max() < 1.01 * by_octave.min()


@pytest.mark.parametrize("primitive", ["scan", "reduce", "argsort", "top-k --k 3"])
def test_a_count_cuts_the_segments(primitive):
    passes(f"{primitive} {TILE} --n 3000 --count 0,1025,4000 --segments giant --algorithm all")
    passes(f"{primitive} {TILE} --n 3000 --count 0,1025,4000 --row 1030 --algorithm all",
           "--exclude", "scan/*=rows/*")


def test_a_count_cuts_the_rows_of_a_tile():
    passes(f"scan {TILE} --n 3000 --count 0,1025,4000 --row 103 --algorithm rows")


@pytest.mark.parametrize("primitive", ["scan", "reduce", "radix-sort"])
def test_an_emulated_subgroup_takes_the_form_that_never_waits(primitive):
    [result] = passes(f"{primitive} --workgroup 64 --items 2 --subgroup 32 --n 3000 --segments giant")
    assert result["params"]["subgroup_mode"] == "emulated"
    assert result["params"]["algorithm"] in ("segmented-carry", "merge")


def lengths_around(*borders):
    """Segments of each length from two under each border to two over, between some tiny ones."""
    lengths = [each for border in borders for step in range(-2, 3) for each in (border + step, 0, 3)]
    return np.append(0, np.cumsum(lengths))


@pytest.mark.parametrize("flags", [
    # A tile of 128 items has windows of 112, so the shortest segment that is left to onesweep has 130.
    f"--algorithm merge-onesweep {TILE} --param merges=1 "
    "--param long_workgroup=64 --param long_items=2",
    "--algorithm rank --workgroup 32",
    # With pieces of 130 items, the longest segments take three passes.
    "--algorithm interpolation --workgroup 26 --items 5 --param ways=2",
    "--algorithm interpolation-onesweep --workgroup 128 --items 9 --param long_items=2"])
def test_short_and_long_segments_are_sorted_stably(tmp_path, flags):
    offsets = lengths_around(4, 31, 130, 226, 260, 700, 1152)
    np.save(tmp_path / "offsets.npy", offsets)
    items = random_items(np.random.default_rng(1), "i32", offsets[-1])
    found = outputs(tmp_path, f"argsort {flags} --segments {tmp_path / 'offsets.npy'}", items)
    parts = np.split(items, offsets[1:-1])
    orders = [stable_order(part, "ascending") for part in parts]
    assert np.array_equal(found["output"], np.concatenate(orders))


@pytest.mark.parametrize("row", [160, 161, 1500, 9000])
def test_rows_of_several_pieces_are_merged_stably(tmp_path, row):
    items = random_items(np.random.default_rng(4), "f64", 4000)
    found = outputs(tmp_path, "radix-sort --values u32 --order descending --algorithm interpolation "
                    f"--workgroup 32 --items 5 --param ways=3 --row {row}", items)
    starts = range(0, len(items), row)
    orders = [start + stable_order(items[start:start + row], "descending") for start in starts]
    assert np.array_equal(found["values"], np.concatenate(orders))


@pytest.mark.parametrize("stall", [0, 2])
def test_a_segment_too_long_for_one_workgroup_is_shared(tmp_path, stall):
    offsets = lengths_around(128, 256, 512, 1500)
    np.save(tmp_path / "offsets.npy", offsets)
    items = random_items(np.random.default_rng(2), "f32", offsets[-1])
    parts = np.split(items, offsets[1:-1])
    flags = (f"--algorithm per-segment {TILE} --param turns=2 --param stall={stall} --param patience=2 "
             f"--segments {tmp_path / 'offsets.npy'}")
    found = outputs(tmp_path, f"scan --mode inclusive {flags}", items)
    assert np.array_equal(found["output"], np.concatenate([np.cumsum(part) for part in parts]))
    found = outputs(tmp_path, f"reduce --op argmin {flags}", items)
    assert found["values"].tolist() == [part.argmin() if len(part) else 2**32 - 1 for part in parts]


@pytest.mark.parametrize("algorithm, row", [
    ("rows", 101), ("rows", 128), ("lookback", 1025), ("lookback", 1100)])
def test_a_scan_gives_long_rows_workgroups_of_their_own(tmp_path, algorithm, row):
    items = random_items(np.random.default_rng(3), "i32", 3 * row + 7)
    found = outputs(tmp_path, f"scan --mode inclusive --algorithm {algorithm} {TILE} --row {row}", items)
    parts = np.split(items, [row, 2 * row, 3 * row])
    assert np.array_equal(found["output"], np.concatenate([np.cumsum(part) for part in parts]))


def test_all_stands_for_the_algorithms_of_the_layout():
    def algorithms(flags):
        ids = run(f"bench reduce --algorithm all --dry-run {flags}").stdout.split()
        return [each.split("algorithm=")[1].split("/")[0] for each in ids]

    assert algorithms("") == ["single-pass", "hierarchical", "collect"]
    assert algorithms("--segments skewed") == ["segmented-lookback", "segmented-carry", "per-segment"]
    [result] = results("bench reduce --n 9 --row 3 --algorithm collect", code=3)
    assert "those are rows, segmented-lookback, segmented-carry" in result["message"]


def test_a_chain_takes_segments_in_every_stage_or_in_none():
    passes(f"radix-sort+scan+reduce {TILE} --n 2000 --segments skewed")
    assert "compact does not" in refused("bench compact+scan --row 8")


@pytest.mark.parametrize("offsets, flags, message", [
    ("0 5 3 9", "", "the offset at index 2 is 3, which is less than the 5 before it"),
    ("1 5 9", "", "the offset at index 0 is 1"),
    ("0 5 9", "--n 10", "the last offset, at index 2, is 9, but must be n, which is 10"),
    ("0", "", "at least two"),
    ("0 -4 9", "", "line 2"),
    ("0 9", "--row 3", "exclude each other")])
def test_bad_offsets_are_refused_with_the_place(tmp_path, offsets, flags, message):
    (tmp_path / "offsets.txt").write_text(offsets.replace(" ", "\n"))
    assert message in refused(f"bench scan {flags} --segments", tmp_path / "offsets.txt")


@pytest.mark.parametrize("flags, message", [
    ("--row auto", "must be a NumPy or safetensors array"), ("--row 0", "--row"),
    ("--segments ragged", "ragged:16"),
    ("--segments skewed:3", "takes no number")])
def test_bad_flags_are_refused(flags, message):
    assert message in refused("bench scan " + flags)


def test_the_gate_notices_other_offsets(tmp_path):
    for name, text in [("a", "0\n2\n9\n"), ("b", "0\n3\n9\n")]:
        (tmp_path / "offsets.txt").write_text(text)
        run("bench scan --samples 1 --segments", tmp_path / "offsets.txt",
            "-o", tmp_path / f"{name}.json")
    assert "hash changed" in refused("compare", tmp_path / "a.json", tmp_path / "b.json")


def test_a_lost_carry_is_found(tmp_path):
    plant(tmp_path, "store_scanned", "original(tile, IDENTITY);")
    [result] = results(f"bench scan {TILE} --n 999 --row 100 --kernel-dir", tmp_path, code=1)
    assert result["mismatch"]["index"] == 128


ROW_SCAN = "if (i >= n) return; uint total = 0; for (uint j = {}; j < i; ++j) total += source[j];\n" \
           "target[i] = total;"


def test_a_manifest_that_names_the_row_is_checked_on_rows(tmp_path):
    path = manifest(tmp_path, "scan", ROW_SCAN.format("i / 64 * ROW"), defines={"ROW": "row"},
                    constraints=["row <= 64", "n < 5000"],
                    supports={"type": "u32", "op": "sum", "mode": "exclusive"})
    passes("--n 999 --row 64 --kernel", path)
    found = results("check --fail-fast --jobs 1 --filter *row=7* --kernel", path, code=1)
    assert found[-1]["status"] == "wrong"


@pytest.mark.parametrize("start, limit, row", [
    ("i & ~(ROW - 1)", "row <= 1024", 100), ("i / ROW * ROW + uint(ROW > 64)", "row == 130", 130)])
def test_a_manifest_for_whole_rows_meets_many_lengths(tmp_path, start, limit, row):
    path = manifest(tmp_path, "scan", ROW_SCAN.format(start), defines={"ROW": "row"},
                    constraints=["mod(n, row) == 0", limit],
                    supports={"type": "u32", "op": "sum", "mode": "exclusive"})
    found = results(f"check --filter *row={row}/* --kernel", path, code=1)
    assert {row * 4, row * 67} <= {r["params"]["n"] for r in found if r["status"] == "wrong"}


@pytest.mark.parametrize("flags", ["--segments {}/offsets.npy",
                                   "--segments ragged:4 --input {}/items.npy"])
def test_offsets_kept_from_an_earlier_run_get_no_time(tmp_path, flags):
    np.save(tmp_path / "offsets.npy", [0, 1, 6, 7])
    np.save(tmp_path / "items.npy", np.arange(1, 99, dtype="u4"))
    path = manifest(
        tmp_path, "reduce",
        "if (i >= S) return; if (kept[i].z == 0) kept[i] = uvec4(offsets[i], offsets[i + 1], 1, 0);\n"
        "uint total = 0; for (uint j = kept[i].x; j < kept[i].y; ++j) total += source[j];\n"
        "target[i] = total;",
        {"uint source[]": "input", "uint target[]": "output", "uint offsets[]": "offsets",
         "uvec4 kept[]": "kept"},
        defines={"S": "segments"}, persistent=["kept"], supports={"type": "u32", "op": "sum"})
    path.write_text(json.dumps({**json.loads(path.read_text()), "buffers": {"kept": "16 * segments"}}))
    [result] = results(f"bench {flags.format(tmp_path)} --kernel", path, code=1)
    assert "with offsets rearranged" in result["message"]


def test_pairs_of_offsets_are_refused(tmp_path):
    np.save(tmp_path / "pairs.npy", [[0, 3], [3, 7]])
    assert "has 2 dimensions" in refused("bench reduce --segments", tmp_path / "pairs.npy")


def test_a_manifest_that_knows_nothing_of_rows_is_not_called_wrong(tmp_path):
    path = manifest(tmp_path, "scan", ROW_SCAN.format(0))
    [result] = results("bench --n 99 --row 8 --kernel", path, code=3)
    assert "does not take row" in result["message"]
    assert "row=" not in run("check --dry-run --kernel", path).stdout


def test_a_manifest_binds_the_offsets(tmp_path):
    (tmp_path / "sums.comp").write_text("""#version 450
        layout(local_size_x = 64) in;
        layout(binding = 0) readonly buffer A { uint items[]; };
        layout(binding = 1) readonly buffer B { uint offsets[]; };
        layout(binding = 2) writeonly buffer C { uint sums[]; };
        layout(push_constant) uniform P { uint segments; };
        void main() {
          uint s = gl_GlobalInvocationID.x, total = 0;
          if (s >= segments) return;
          for (uint i = offsets[s]; i < offsets[s + 1]; ++i) total += items[i];
          sums[s] = total;
        }""")
    (tmp_path / "sums.json").write_text(json.dumps({
        "primitive": "reduce", "supports": {"type": "u32", "op": "sum"}, "constraints": ["n < 50000"],
        "passes": [{"shader": "sums.comp", "groups": "ceil(segments / 64)", "push": ["segments"],
                    "bindings": ["input", "offsets", "output"]}]}))
    found = [r for r in results("check --kernel", tmp_path / "sums.json") if r["status"] == "pass"]
    assert {"giant", "skewed", "edges:1024"} <= {result["params"]["segments"] for result in found}
    [result] = results("bench --n 99 --kernel", tmp_path / "sums.json", code=3)
    assert "needs --segments" in result["message"]


@pytest.mark.parametrize("name", ["row", "segments", "k", "range"])
def test_a_manifests_own_parameter_keeps_its_name(tmp_path, name):
    path = manifest(tmp_path, "scan", ROW_SCAN.format(f"{name.upper()} / 8"), params={name: [2, 4]},
                    constraints=["n < 500"],
                    supports={"type": "u32", "op": "sum", "mode": "exclusive"})
    [result] = passes(f"--n 99 --param {name}=0 --kernel", path)
    assert str(result["params"][name]) == "0"
    assert len(results("check --n 99 --distribution uniform --backend vulkan --kernel", path)) == 2
    run(f"tune --n 99 --budget 5 --param {name}=4 -o", tmp_path / "profile.json", "--kernel", path)
    [result] = passes("--n 99 --profile", tmp_path / "profile.json", "--kernel", path)
    assert str(result["params"][name]) == "4"


def test_tuning_rows_leaves_the_plain_case_alone(tmp_path):
    profile = tmp_path / "profile.json"
    run("tune reduce --n 5000 --row 50 --workgroup 64 --items 4 --budget 5 -o", profile)
    assert json.loads(profile.read_text())["choices"][0]["when"]["row"] == 50
    assert passes("reduce --n 5000 --row 50 --profile", profile)[0]["params"]["workgroup"] == 64
    assert passes("reduce --n 5000 --profile", profile)[0]["params"]["workgroup"] != 64
