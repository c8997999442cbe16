"""The simulator's instructions against lavapipe's, on seeded random operands and edge values."""

import numpy as np
import pytest
from shaders import manifest
from tool import results

THREADS = 256
EXTENSIONS = ["EXT_shader_explicit_arithmetic_types", "EXT_shader_subgroup_extended_types_int64",
              *(f"KHR_shader_subgroup_{kind}" for kind in (
                  "vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "quad"))]
COMPARISONS = [f"a {sign} b" for sign in ("==", "!=", "<", "<=", ">", ">=")]
SCANS = ["", "Inclusive", "Exclusive"]

# Each is an expression in a, b and c, of the type T with W bits. None has an undefined result.
INTEGERS = [
    *COMPARISONS, *(f"a {sign} b" for sign in "+-*&|^"), "-a", "~a", "min(a, b)", "max(a, b)",
    "a / (b > T(0) ? b : T(3))", "max(a, T(0)) % (b > T(0) ? b : T(3))", "a << (uint(b) % W)",
    "a >> (uint(b) % W)", "clamp(a, min(b, c), max(b, c))", "floatBitsToUint(float(a))",
    "doubleBitsToUint64(double(a))", "int8_t(a)", "uint16_t(a)", "int(a)", "a < b && b < c",
    "a < b || !(b < c)", "(a < b) == (b < c)", "a < b ^^ b < c", "mix(a, b, b < c)"]
SIGNED = ["abs(a)", "sign(a)"]
WORDS = [
    "bitCount(a)", "findLSB(a)", "findMSB(a)", "bitfieldReverse(a)", "ivec3(a, b, c)[uint(c) % 3]",
    "bitfieldExtract(a, int(b & 15), int(c & 15))",
    "bitfieldInsert(a, b, int(c & 15), int(c >> 4 & 15))",
    "any(lessThan(ivec2(a, b), ivec2(c)))", "all(lessThan(ivec2(a, b), ivec2(c)))",
    "pack64(uvec2(a, b).yx)", "unpack8(uint(a)).z", "(uaddCarry(a, b, high), high)",
    "(usubBorrow(a, b, high), high)", "(umulExtended(a, b, high, low), pack64(uvec2(low, high)))",
    "(imulExtended(int(a), int(b), upper, lower), pack64(uvec2(lower, upper)))"]
LANES = [
    *(f"subgroup{scan}{name}(a)" for scan in SCANS
      for name in ("Add", "Mul", "Min", "Max", "And", "Or", "Xor")),
    "b < c ? subgroupInclusiveAdd(a) : subgroupXor(a)", "subgroupElect()", "subgroupAll(a < b || b < c)",
    "subgroupAny(a < b && b < c)", "subgroupAllEqual(a > b || b > c)", "subgroupBallot(a < b).x",
    "subgroupBroadcast(a, 3)", "b < c ? subgroupBroadcastFirst(a) : a",
    "subgroupShuffle(a, uint(b) % 8)",
    "subgroupShuffleXor(a, 5)", "mix(a, subgroupShuffleUp(a, 2), i % 8 >= 2)",
    "mix(a, subgroupShuffleDown(a, 3), i % 8 < 5)", "subgroupQuadBroadcast(a, 2)",
    *(f"subgroupQuadSwap{way}(a)" for way in ("Horizontal", "Vertical", "Diagonal")),
    *(f"subgroupBallot{scan}BitCount(subgroupBallot(a < b))" for scan in SCANS),
    *(f"subgroupBallotFind{end}(subgroupBallot(a < b || i % 8 == 4))" for end in ("LSB", "MSB")),
    "subgroupBallotBitExtract(subgroupBallot(a < b), uint(c) % 8)",
    "subgroupInverseBallot(subgroupBallot(a < b))",
    *(f"gl_Subgroup{relation}Mask.x & 255" for relation in ("Eq", "Lt", "Le", "Gt", "Ge"))]
ATOMICS = [f"(own[t] = a, high = uint(atomic{name}(own[t], {operands})), pack64(uvec2(own[t], high)))"
           for name, operands in [*((name, "b") for name in "Add Min Max And Or Xor Exchange".split()),
                                  ("CompSwap", "min(a, b), c")]]
EXACT_FLOATS = [*COMPARISONS, "a + b", "a - b", "a * b", "-a", "abs(a)", "isnan(a)", "isinf(a)"]
FINITE_FLOATS = [
    "a / b", "mod(a, abs(b) + T(100))", "fma(a, b, c)", "min(a, b)", "max(a, b)", "sign(a)", "floor(a)",
    "ceil(a)", "trunc(a)", "roundEven(a)", "fract(a)", "sqrt(abs(a))", "inversesqrt(abs(a))",
    "step(a, b)", "clamp(a, min(b, c), max(b, c))", "mix(a, b, T(0.25))", "int(a)", "uint(abs(a))",
    "int64_t(a)", "ldexp(a, int(b) / 4)", "float(a)", "dot(vec2(a, b), vec2(c, a))",
    *(f"subgroup{scan}{name}(float(a))" for scan in SCANS[:2] for name in ("Add", "Min", "Max"))]
SINGLES = ["exp(a / 8)", "exp2(a / 8)", "log(abs(a))", "log2(abs(a))", "sin(a / 8)", "cos(a / 8)",
           "tanh(a / 8)", "pow(abs(a), b / 16)", "unpackHalf2x16(packHalf2x16(vec2(a, b))).y"]


def answers(folder, glsl, bits, expressions, operands):
    """What lavapipe and the simulator give, with a row of 64-bit results for each expression."""
    is_float = operands.dtype == np.float64
    load = "T(uint64BitsToDouble(source[3 * i + {}]))" if is_float else "T(source[3 * i + {}])"
    store = "doubleBitsToUint64(double({}))" if is_float else "uint64_t({})"
    body = (f"T a = {load.format(0)}, b = {load.format(1)}, c = {load.format(2)};\n"
            "uint t = gl_LocalInvocationIndex, high, low; int upper, lower; uint64_t result = 0;\n"
            "switch (gl_WorkGroupID.x) {\n"
            + "".join(f"case {index}: result = {store.format(each)}; break;\n"
                      for index, each in enumerate(expressions))
            + "} target[3 * i] = result;")
    path = manifest(folder, "copy", body, {"uint64_t source[]": "input", "uint64_t target[]": "output"},
                    groups=len(expressions), workgroup=THREADS,
                    declarations=f"#define T {glsl}\n#define W {bits}\nshared T own[{THREADS}];")
    shader = folder / "k.comp"
    lines = "".join(f"#extension GL_{name} : require\n" for name in EXTENSIONS)
    shader.write_text(shader.read_text().replace("460\n", "460\n" + lines))
    np.save(folder / "operands.npy", np.tile(operands.view("u8"), len(expressions)))
    for backend in ("vulkan", "simulator"):
        [result] = results("bench --subgroup 8 --backend", backend, "--kernel", path, "--input",
                           folder / "operands.npy", "--save", folder / backend, code=1)
        assert result["status"] == "wrong", result["message"]  # It is no copy.
        yield np.load(folder / backend / "output.npy")[::3].reshape(-1, THREADS).view(operands.dtype)


def operands_with(edges, others):
    """Every pair of edge values for a and b, and then the others."""
    pairs = np.array([(a, b, a) for a in edges for b in edges], others.dtype).ravel()
    return np.concatenate([pairs, others])[:3 * THREADS]


def differing(expressions, is_same):
    return [each for each, row in zip(expressions, is_same) if not row.all()]


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("sign", ["int", "uint"])
def test_integers(tmp_path, sign, bits):
    expressions = INTEGERS + (SIGNED if sign == "int" else [])
    expressions += WORDS + LANES + ATOMICS if bits == 32 else []
    half = 2 ** (bits - 1)
    operands = operands_with([0, 1, 2, bits - 1, half - 1, half, half + 1, 2 * half - 2, 2 * half - 1],
                             np.random.default_rng(bits).integers(0, 2**64, 3 * THREADS, "u8"))
    expected, actual = answers(tmp_path, f"{sign}{bits}_t", bits, expressions, operands)
    assert differing(expressions, expected == actual) == []


@pytest.mark.parametrize("bits", [16, 32, 64])
def test_floats_that_round_once(tmp_path, bits):
    limits = np.finfo(f"f{bits // 8}")
    edges = [0, -0.0, 1, -1, limits.max, limits.min, limits.eps, np.inf, -np.inf, np.nan]
    others = np.random.default_rng(bits).normal(0, 50, 3 * THREADS).astype(limits.dtype)
    operands = operands_with(edges, others.astype("f8"))
    expected, actual = answers(tmp_path, f"float{bits}_t", bits, EXACT_FLOATS, operands)
    assert differing(EXACT_FLOATS, (expected == actual) | (np.isnan(expected) & np.isnan(actual))) == []


@pytest.mark.parametrize("bits", [32, 64])
def test_float_functions(tmp_path, bits):
    expressions = FINITE_FLOATS + (SINGLES if bits == 32 else [])
    operands = operands_with([0.5, -0.5, 1, -1, 1.5, 2.5, -2.5],
                             np.random.default_rng(bits).uniform(-20, 20, 3 * THREADS))
    expected, actual = answers(tmp_path, f"float{bits}_t", bits, expressions, operands)
    assert differing(expressions, np.isclose(expected, actual, rtol=1e-3, atol=1e-4)) == []
