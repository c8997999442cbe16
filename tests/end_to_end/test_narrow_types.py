"""Items of 8 and 16 bits, against NumPy, and the types of sums."""

import json
import struct

import numpy as np
import pytest
from programs import built, output_of
from shaders import changed, manifest
from tool import outputs, passes, plant, refused, report, results, run

BITS = {"u8": "u1", "i8": "u1", "u16": "u2", "i16": "u2", "f16": "u2", "bf16": "u2"}
STORED = {"u8": "u1", "i8": "i1", "u16": "u2", "i16": "i2", "f16": "f2", "bf16": "V2"}
# SwiftShader has no 8-bit or 16-bit storage.
CASES = [(kind, "lavapipe8") for kind in BITS] + [("f16", "swiftshader"), ("i8", "swiftshader")]


def numbers(items):
    if items.dtype.kind == "V":
        return (items.view("u2").astype("u4") << 16).view("f4")
    return items.astype("f4" if items.dtype.kind == "f" else "i8")


def ranks(kind, items):
    """Integers in the items' order, which for floats is totalOrder."""
    if "f" not in kind:
        return items.astype("i8")
    bits = items.view("i2").astype("i8")
    return np.where(bits < 0, -32769 - bits, bits)


def any_items(kind, size=3003):
    """Random bits, and among floats both zeros, both infinities, denormals and NaNs."""
    bits = np.random.default_rng(1).integers(0, 1 << 16, size)
    infinity = 0x7C00 if kind == "f16" else 0x7F80
    bits[:9] = [0x8000, 0, 1, 0x8001, infinity, infinity | 0x8000, infinity + 1, 0xFFFF, 0x7FFF]
    return bits.astype(BITS[kind]).view(STORED[kind])


def same(found, wanted):
    return found.dtype == wanted.dtype and found.tobytes() == wanted.tobytes()


def test_swiftshader_lacks_narrow_storage():
    def storage(driver):
        [device] = report("bench copy --n 1 --samples 1", driver=driver)["devices"]
        return [device["limits"].get(name, False) for name in ("storage8", "storage16")]
    assert storage("swiftshader") == [False, False] and storage("lavapipe8") == [True, True]


@pytest.mark.parametrize("kind, driver", CASES)
def test_orders_match_numpy(tmp_path, kind, driver):
    items = any_items(kind)
    rank = ranks(kind, items)

    def of(words):
        return outputs(tmp_path, f"{words} --type {kind}", items, driver=driver)
    order = np.argsort(rank, kind="stable")
    assert same(of("radix-sort --algorithm counting")["output"], items[order])
    pairs = of("radix-sort --values u32 --workgroup 64 --items 4")
    assert same(pairs["output"], items[order]) and np.array_equal(pairs["values"], order)
    # Rows of 143 items start within a word.
    best = np.argsort(-rank.reshape(-1, 143), kind="stable")[:, :3]
    top = of("top-k --row 143 --k 3")
    assert np.array_equal(top["values"], best.ravel())
    assert same(top["output"], np.take_along_axis(items.reshape(-1, 143), best, 1).ravel())
    assert same(of("compact")["output"], items[rank < np.sort(rank)[len(rank) // 2]])


@pytest.mark.parametrize("kind, driver", CASES)
def test_sums_are_wide_and_match_numpy(tmp_path, kind, driver):
    items = any_items(kind)
    if "f" in kind:
        items = items[np.abs(numbers(items)) < 1e-3][:1001]  # Many are denormals.
    sums = outputs(tmp_path, f"scan --mode inclusive --type {kind}", items, driver=driver)["output"]
    assert sums.dtype == {"u": "u4", "i": "i4"}.get(kind[0], "f4")
    assert np.allclose(sums, np.cumsum(numbers(items).astype("f8")), rtol=0, atol=1e-7)


def test_other_result_types_match_numpy(tmp_path):
    words = np.random.default_rng(1).integers(-2**31, 2**31, 5005).astype("i4")
    found = outputs(tmp_path, "scan --mode inclusive --result-type i64 --algorithm hierarchical", words)
    assert same(found["output"], np.cumsum(words, dtype="i8"))
    small = words.astype("u1")
    found = outputs(tmp_path, "reduce --type u8 --result-type u8 --row 7", small)
    assert same(found["output"], small.reshape(-1, 7).sum(1, dtype="u1"))
    halves = (small % 4).astype("f2")
    found = outputs(tmp_path, "scan --mode inclusive --type f16 --result-type f16", halves)
    assert np.allclose(found["output"], np.cumsum(halves, dtype="f4"), rtol=2**-10, atol=0)


def test_keys_and_bins_match_numpy(tmp_path):
    keys = any_items("u8")
    assert np.array_equal(outputs(tmp_path, "histogram --type u8", keys)["output"], np.bincount(keys))
    found = outputs(tmp_path, "bucket-sort --type u8", keys)
    assert same(found["output"], np.sort(keys))
    assert np.array_equal(np.diff(found["offsets"]), np.bincount(keys))
    halves = any_items("f16")
    inside = numbers(halves)[(halves >= -2) & (halves < 2)]
    found = outputs(tmp_path, "histogram --type f16 --range=-2:2 --buckets 16", halves)
    assert np.array_equal(found["output"], np.bincount((np.floor(inside * 4) + 8).astype(int)))
    found = outputs(tmp_path, "run-length --type u8", np.repeat(keys[:3], [2, 1, 4])[1:])
    assert found["output"].tolist() == [0, 1] and found["counts"].tolist() == [2, 4]


def test_the_simulator_finds_no_race_or_stray_access_within_a_word():
    for flags in ("", "--portable"):
        found = results(f"bench scan,radix-sort,top-k --device sim --type i8,bf16 --n 301 --row 7 "
                        f"--op max --k 9 {flags}")
        assert [each["status"] for each in found] == ["pass"] * 6


@pytest.mark.parametrize("device", ["", "--device sim"])
def test_a_write_to_the_rest_of_the_last_word_is_found(tmp_path, device):
    plant(tmp_path, "store_narrow", "original(...); original(array, index + 1, element);")
    [result] = results(f"bench copy --type u8 --n 1 {device} --kernel-dir", tmp_path, code=1)
    assert "output[1]" in result["message"] and "past the end" in result["message"]


def allow_narrow_types(folder):
    shader = folder / "k.comp"
    shader.write_text(shader.read_text().replace(
        "\n", "\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n", 1))


def half_sum(folder, total, result):
    """Each thread adds a stride of the items in the type `total`, and the first adds those up."""
    body = f"""{total} sum = {total}(0);
for (uint at = i; at < n; at += 64) sum += {total}(source[at]);
sums[i] = sum;
barrier();
if (i != 0) return;
for (uint other = 1; other < 64; ++other) sum += sums[other];
target = {result}(sum);"""
    supports = {"type": "f16", "op": "sum", **({"result-type": "f16"} if result != "float" else {})}
    buffers = {"float16_t source[]": "input", f"{result} target": "output"}
    path = manifest(folder, "reduce", body, buffers, groups=1, declarations=f"shared {total} sums[64];",
                    supports=supports, constraints=["n <= 9000"])
    allow_narrow_types(folder)
    return path


@pytest.mark.parametrize("result", ["float", "float16_t"])
def test_an_f16_sum_must_accumulate_in_f32(tmp_path, result):
    right = half_sum(tmp_path, "float", result)
    assert {each["status"] for each in results("check --kernel", right)} == {"pass"}
    passes("--n 101,5001 --kernel", right)
    found = results("bench --n 101,5001 --kernel", half_sum(tmp_path, "float16_t", result), code=1)
    assert [each["status"] for each in found] == ["wrong"] * 2


def packed_sum(folder, items):
    """Sums so many bf16 items with no narrow storage, and so keeps the rest of the result's word."""
    body = f"""float sum = 0;
for (uint at = i; at < {items}; at += 64) sum += uintBitsToFloat(source[at / 2] >> at % 2 * 16 << 16);
sums[i] = sum;
barrier();
if (i != 0) return;
for (uint other = 1; other < 64; ++other) sum += sums[other];
target = target & 0xFFFF0000u | floatBitsToUint(sum) >> 16;"""
    supports = {"type": ["f16", "bf16"], "result-type": ["f16", "bf16"], "op": "sum"}
    return manifest(folder, "reduce", body, {"uint source[]": "input", "uint target": "output"},
                    groups=1, declarations="shared float sums[64];", supports=supports)


def test_a_shader_may_put_back_the_rest_of_a_word(tmp_path):
    passes("--type bf16 --n 101 --backend vulkan,simulator --kernel", packed_sum(tmp_path, "n"))


@pytest.mark.parametrize("missed", [1, 7])
def test_a_bf16_sum_shows_that_its_last_items_are_missing(tmp_path, missed):
    words = "--type bf16 --n 300007 --seed 1,2,3,4,5 --kernel"
    passes(words, packed_sum(tmp_path, "n"))
    found = results(f"bench {words}", packed_sum(tmp_path, f"n - {missed}"), code=1)
    assert [each["status"] for each in found] == ["wrong"] * 5


def segmented_sum(folder, layout, missed="false", row=100003, **fields):
    """A workgroup sums each row or segment of bf16 items, but for those where `missed` holds."""
    buffers = {"uint source[]": "input", "uint16_t target[]": "output"}
    if layout == "segments":
        buffers["uint offsets[]"] = "offsets"
    start = "offsets[{}]" if layout == "segments" else f"({{}}) * {row}"
    body = f"""uint lane = i % 64, begin = {start.format("i / 64")}, end = {start.format("i / 64 + 1")};
float sum = 0;
for (uint at = begin + lane; at < end; at += 64)
  if (!({missed})) sum += uintBitsToFloat(source[at / 2] >> at % 2 * 16 << 16);
sums[lane] = sum;
barrier();
if (lane != 0) return;
for (uint other = 1; other < 64; ++other) sum += sums[other];
target[i / 64] = uint16_t(floatBitsToUint(sum) >> 16);"""
    path = manifest(folder, "reduce", body, buffers, groups="rows" if layout == "row" else "segments",
                    declarations="shared float sums[64];",
                    supports={"type": "bf16", "result-type": "bf16", "op": "sum"}, **fields)
    allow_narrow_types(folder)
    return path


@pytest.mark.parametrize("fields", [{}, {"domain": [-1, 3]}])
@pytest.mark.parametrize("layout", ["row", "segments"])
def test_a_bf16_sum_shows_an_item_that_is_missing_from_a_long_segment(tmp_path, layout, fields):
    np.save(tmp_path / "offsets.npy", np.array([0, 70001, 200006], "u4"))
    value = 100003 if layout == "row" else tmp_path / "offsets.npy"
    words = f"--type bf16 --n 200006 --{layout} {value} --seed 1,2,3,4,5 --kernel"
    passes(words, segmented_sum(tmp_path, layout, **fields))
    found = results(f"bench {words}", segmented_sum(tmp_path, layout, "at + 1 == end", **fields), code=1)
    assert [each["status"] for each in found] == ["wrong"] * 5


def test_the_items_of_one_thread_do_not_cancel_in_a_bf16_sum(tmp_path):
    found = results("bench --type bf16 --n 65536 --row 65536 --seed 1,2,3,4,5,6 --kernel",
                    segmented_sum(tmp_path, "row", "at % 256 == 127", row=65536), code=1)
    assert [each["status"] for each in found] == ["wrong"] * 6


def test_a_manifest_s_copies_and_clears_stop_at_the_last_item(tmp_path):
    path = manifest(tmp_path, "copy", "", {"uint source[]": "input"}, supports={"type": "u8"})
    passes("--n 7 --kernel", changed(path, {"passes": [{"clear": "output"},
                                                       {"copy": "input", "to": "output"}]}))


def test_a_file_is_widened_unless_its_type_is_asked_for(tmp_path):
    items = any_items("bf16", 11)
    header = json.dumps({"x": {"dtype": "BF16", "shape": [11], "data_offsets": [0, 22]}}).encode()
    path = tmp_path / "x.safetensors"
    path.write_bytes(struct.pack("<Q", len(header)) + header + items.tobytes())
    for flags, wanted in (("", numbers(items)), ("--type bf16", items)):
        passes(f"copy {flags} --input", path, "--save", tmp_path)
        assert same(np.load(tmp_path / "output.npy"), wanted)
    assert same(outputs(tmp_path, "copy --type bf16", numbers(items))["output"], items)
    np.save(tmp_path / "fine.npy", np.array([1, 0.1], "f4"))
    assert "index 1 is 0.1, which f16 cannot" in refused("bench copy --type f16 --input",
                                                         tmp_path / "fine.npy")


def test_text_is_rounded_as_numpy_rounds_it(tmp_path):
    # Each f16, and the points halfway between them, with either sign.
    exact = np.arange(1, 0x7C00, dtype="u2").view("f2").astype("f8")
    values = np.concatenate([exact, -(exact[:-1] + exact[1:]) / 2, [65519, np.inf, -0.0]])
    (tmp_path / "x.txt").write_text("\n".join(map(repr, values.tolist())))
    passes("copy --type f16 --input", tmp_path / "x.txt", "--save", tmp_path)
    assert same(np.load(tmp_path / "output.npy"), values.astype("f2"))


@pytest.mark.parametrize("words, message", [
    ("scan --type f32 --result-type f16", "sums of f32 cannot be f16; choose from f32, f64"),
    ("reduce --type u8 --result-type f32", "sums of u8 cannot be f32"),
    ("bucket-sort --type u8 --buckets 257", "at most 256 buckets"),
    ("compact --type f16 --below 65520", "outside the range of f16"),
    ("compact --type i8 --below 128", "outside the range of i8")])
def test_what_a_type_cannot_hold_is_refused(words, message):
    assert message in refused("bench " + words)


def test_a_result_type_that_says_nothing_is_no_part_of_the_id():
    ids = run("bench reduce --n 9 --type u8 --op sum,min --result-type u32,u64 --dry-run").stdout
    assert sorted(ids.split()) == ["reduce/n=9/op=min/type=u8", "reduce/n=9/result-type=u64/type=u8",
                                   "reduce/n=9/type=u8"]


@pytest.mark.parametrize("case, found", [
    ("radix-sort --type f16 --distribution normal --algorithm onesweep", "radix-sort of 1,001 f16"),
    ("scan --type i8", "scan of 1,001 i8"),
    ("scan --type bf16 --result-type bf16",
     "1,001 bf16 items (mode exclusive, op sum, result-type bf16)")])
def test_an_export_runs_and_is_captured_as_what_it_is(tmp_path, case, found):
    run(f"export {case} --for device --n 1001 -o", tmp_path)
    program = built(tmp_path / "example.c")
    assert "right" in output_of(program)
    passes("--kernel", tmp_path / "manifest.json")
    assert found in run("capture -o", tmp_path / "frame", "--", program).stdout
