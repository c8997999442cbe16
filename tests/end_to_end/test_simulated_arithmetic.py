"""The simulator's instructions against lavapipe's, on seeded random operands and edge values."""

import collections
import re
import subprocess

import numpy as np
import pytest
from shaders import changed, manifest
from tool import ROOT, results

THREADS = 256
EXTENSIONS = [
    "EXT_shader_explicit_arithmetic_types", "EXT_spirv_intrinsics", "KHR_memory_scope_semantics",
    *(f"EXT_shader_atomic_{kind}" for kind in ("int64", "float", "float2")),
    *(f"EXT_shader_subgroup_extended_types_{kind}" for kind in ("int8", "int16", "int64", "float16")),
    *(f"KHR_shader_subgroup_{kind}" for kind in (
        "vote", "ballot", "shuffle", "shuffle_relative", "arithmetic", "clustered", "quad"))]

# The instructions that GLSL has no word for. A shader declares only those that it uses.
ROTATE = 'extensions = ["SPV_KHR_subgroup_rotate"], capabilities = [6026], id = 4431'
ATOMIC = "spirv_by_reference T word, int scope, int semantics"
POINTERS = "spirv_by_reference uint64_t a, spirv_by_reference uint64_t b"
RARE_COMPARISONS = {"FUnordEqual": 181, "FOrdNotEqual": 182, "FUnordLessThan": 185,
                    "FUnordGreaterThan": 187, "FUnordLessThanEqual": 189, "FUnordGreaterThanEqual": 191}
INTRINSICS = {
    **{f"bool {name}(T a, T b)": f"id = {number}" for name, number in RARE_COMPARISONS.items()},
    "T SRem(T a, T b)": "id = 138",
    "T FRem(T a, T b)": "id = 140",
    "T QuantizeToF16(T a)": "id = 116",
    "T NMin(T a, T b)": 'set = "GLSL.std.450", id = 79',
    "T NMax(T a, T b)": 'set = "GLSL.std.450", id = 80',
    "T NClamp(T a, T low, T high)": 'set = "GLSL.std.450", id = 81',
    "T Ldexp16(T a, int16_t exponent)": 'set = "GLSL.std.450", id = 53',
    "T CopyObject(T a)": "id = 83",
    "void CopyMemory(spirv_by_reference T to, spirv_by_reference T from)": "id = 63",
    "uvec2 CompositeInsert(T a, uvec2 vector, spirv_literal int index)": "id = 82",
    "uvec2 VectorInsertDynamic(uvec2 vector, T a, uint index)": "id = 78",
    f"bool PtrEqual({POINTERS})": "capabilities = [4441], id = 401",
    f"bool PtrNotEqual({POINTERS})": "capabilities = [4441], id = 402",
    f"T AtomicIIncrement({ATOMIC})": "id = 232",
    f"T AtomicIDecrement({ATOMIC})": "id = 233",
    f"T AtomicISub({ATOMIC}, T b)": "id = 235",
    "T Rotate(int scope, T a, uint by)": ROTATE,
    "T RotateCluster(int scope, T a, uint by, uint size)": ROTATE}

COMPARISONS = [f"a {sign} b" for sign in ("==", "!=", "<", "<=", ">", ">=")]
SCANS = ["", "Inclusive", "Exclusive"]
FOLDS = {"Add": "({} + {})", "Mul": "({} * {})", "Min": "min({}, {})", "Max": "max({}, {})",
         "And": "({} & {})", "Or": "({} | {})", "Xor": "({} ^ {})"}
DIVISOR = "(b == T(0) || b == T(-1) ? T(3) : b)"

# Each is an expression in a, b and c, of the type T with W bits. SPIR-V defines all their results.
INTEGERS = [
    *COMPARISONS, *(f"a {sign} b" for sign in "+-*&|^"), "-a", "~a", "min(a, b)", "max(a, b)",
    f"a / {DIVISOR}", f"max(a, T(0)) % max({DIVISOR}, T(1))", "a << (uint(b) % W)",
    "a >> (uint(b) % W)", "clamp(a, min(b, c), max(b, c))", "floatBitsToUint(float(a))",
    "doubleBitsToUint64(double(a))", "int8_t(a)", "uint16_t(a)", "int(a)", "a < b && b < c",
    "a < b || !(b < c)", "(a < b) == (b < c)", "a < b ^^ b < c", "mix(a, b, b < c)"]
SIGNED = ["abs(a)", "sign(a)", f"SRem(a, {DIVISOR})"]
WORDS = [
    "bitCount(a)", "findLSB(a)", "findMSB(a)", "bitfieldReverse(a)", "ivec3(a, b, c)[uint(c) % 3]",
    "bitfieldExtract(a, int(b & 15), int(c & 15))",
    "bitfieldInsert(a, b, int(c & 15), int(c >> 4 & 15))",
    "any(lessThan(ivec2(a, b), ivec2(c)))", "all(lessThan(ivec2(a, b), ivec2(c)))",
    "pack64(uvec2(a, b).yx)", "unpack8(uint(a)).z", "(uaddCarry(a, b, high), high)",
    "(usubBorrow(a, b, high), high)", "(umulExtended(a, b, high, low), pack64(uvec2(low, high)))",
    "(imulExtended(int(a), int(b), upper, lower), pack64(uvec2(lower, upper)))"]
LANES = [
    *(f"subgroup{scan}{name}(a)" for scan in SCANS for name in FOLDS),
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
ATOMICS = [f"(own[t] = a, high = uint({name}(own[t], {operands})), pack64(uvec2(own[t], high)))"
           for name, operands in [
               *((f"atomic{name}", "b") for name in [*FOLDS, "Exchange"] if name != "Mul"),
               ("atomicCompSwap", "min(a, b), c"), ("AtomicISub", "gl_ScopeWorkgroup, 0, b"),
               *((f"AtomicI{way}crement", "gl_ScopeWorkgroup, 0") for way in ("In", "De"))]]
UNSIGNED_WORDS = [
    *(f"subgroup{scan}{name}(a < b)" for scan in SCANS for name in ("And", "Or", "Xor")),
    "(atomicStore(own[t], a, gl_ScopeWorkgroup, 0, 0), atomicLoad(own[t], gl_ScopeWorkgroup, 0, 0))",
    "larger(a, b)", "(a < b ? bvec2(true, false) : bvec2(false, true))[c % 2]", "pair[a % 2]",
    "CopyObject(a)", "(CopyMemory(own[t], a), own[t])", "pack64(CompositeInsert(a, uvec2(b, c), 1))",
    "pack64(VectorInsertDynamic(uvec2(a, b), c, c % 2))", "source.length()",
    "PtrEqual(source[a % 4], source[b % 4])", "PtrNotEqual(source[a % 4], source[b % 4])",
    "unpackDouble2x32(double(a)).y", "doubleBitsToUint64(packDouble2x32(uvec2(a, b >> 2)))"]
EXACT_FLOATS = [
    *COMPARISONS, *(f"{name}(a, b)" for name in RARE_COMPARISONS), "a + b", "a - b", "a * b", "-a",
    "abs(a)", "isnan(a)", "isinf(a)", "NMin(a, b)", "NMax(a, b)", "NClamp(a, T(-1), T(30))"]
FINITE_FLOATS = [
    "a / b", "mod(a, b)", "FRem(a, b)", "fma(a, b, c)", "min(a, b)", "max(a, b)", "sign(a)", "floor(a)",
    "ceil(a)", "trunc(a)", "round(a + T(0.125))", "fract(a)", "sqrt(abs(a))",
    "inversesqrt(abs(a))", "step(a, b)", "clamp(a, min(b, c), max(b, c))", "mix(a, b, T(0.25))",
    "int(a)", "uint(abs(a))", "int64_t(a)", "ldexp(a, int(b) / 4)", "float(a)",
    "dot(vec2(a, b), vec2(c, a))", "(vec2(a, b) * float(c)).y", "subgroupAllEqual(trunc(a / 19))",
    *(f"subgroup{scan}{name}(a)" for scan in SCANS for name in ("Add", "Mul", "Min", "Max"))]
SINGLES = ["exp(a / 8)", "exp2(a / 8)", "log(abs(a))", "log2(abs(a))", "sin(a / 8)", "cos(a / 8)",
           "tanh(a / 8)", "pow(abs(a), b / 16)", "unpackHalf2x16(packHalf2x16(vec2(a, b))).y"]


# An expression that lavapipe 22.3 lacks or gets wrong, and the same in other instructions.
Rewritten = collections.namedtuple("Rewritten", "original stand_in")


def clustered(name):
    """A reduction of clusters of four."""
    pairs = [FOLDS[name].format(f"subgroupShuffleXor(a, {lane})", f"subgroupShuffleXor(a, {lane + 1})")
             for lane in (0, 2)]
    return Rewritten(f"subgroupClustered{name}(a, 4)", FOLDS[name].format(*pairs))


def rewritten_atomics(**operations):
    """What each returns, and what it leaves in a word that held `a`."""
    return [Rewritten(f"(own[t] = a, atomic{name}(own[t], b){then})", stand_in)
            for name, operation in operations.items()
            for then, stand_in in [("", "a"), (", own[t]", operation.format("a", "b"))]]


CLUSTERS = [
    *map(clustered, FOLDS), Rewritten("subgroupClusteredAdd(a, 1)", "a"),
    Rewritten("b < c ? subgroupClusteredAdd(a, 2) : a",
              "a + subgroupShuffleXor(b < c ? a : T(0), 1) * T(b < c)")]
ROTATIONS = [
    Rewritten("Rotate(gl_ScopeSubgroup, a, i / 8)", "subgroupShuffle(a, (i + i / 8) % 8)"),
    Rewritten("RotateCluster(gl_ScopeSubgroup, a, i / 8, 4)",
              "subgroupShuffle(a, (i & 4) + (i + i / 8) % 4)")]
LONG_ATOMICS = rewritten_atomics(**{name: FOLDS[name] for name in ("Add", "Min", "Max", "Xor")})
FLOAT_ATOMICS = rewritten_atomics(Add="{} + {}", Min="NMin({}, {})", Max="NMax({}, {})", Exchange="b")
SIGNED_MODULO = Rewritten(
    f"a % {DIVISOR}",
    f"(b = {DIVISOR}, a = SRem(a, b), a != T(0) && (a < T(0)) != (b < T(0)) ? a + b : a)")
SHORT_EXPONENT = Rewritten("Ldexp16(a, int16_t(b / 4))", "ldexp(a, int(b / 4))")
# On a CPU without AVX-512, it rounds the double 1.5 to 1.
ROUND_TO_EVEN = Rewritten("roundEven(a)", "T(roundEven(float(a)))")
QUANTIZED = ["QuantizeToF16(a)", "QuantizeToF16(a / 1048576)", "QuantizeToF16(a * 1024)"]

Suite = collections.namedtuple("Suite", "glsl expressions operands tolerance", defaults=[0])


def operands_with(edges, others):
    """Every pair of edge values for a and b, and then the others."""
    pairs = np.array([(a, b, a) for a in edges for b in edges], others.dtype).ravel()
    return np.concatenate([pairs, others])[:3 * THREADS]


def on_integers(sign, bits, expressions):
    half = 2 ** (bits - 1)
    edges = [0, 1, 2, bits - 1, half - 1, half, half + 1, 2 * half - 2, 2 * half - 1]
    others = np.random.default_rng(bits).integers(0, 2**64, 3 * THREADS, "u8")
    return Suite(f"{sign}{bits}_t", expressions, operands_with(edges, others))


def on_any_floats(bits, expressions):
    limits = np.finfo(f"f{bits // 8}")
    edges = [0, -0.0, 1, -1, limits.max, limits.min, limits.eps, np.inf, -np.inf, np.nan]
    others = np.random.default_rng(bits).normal(0, 50, 3 * THREADS).astype(limits.dtype)
    return Suite(f"float{bits}_t", expressions, operands_with(edges, others.astype("f8")))


def on_small_floats(bits, expressions):
    others = np.random.default_rng(bits).uniform(-20, 20, 3 * THREADS)
    return Suite(f"float{bits}_t", expressions,
                 operands_with([0.5, -0.5, 1, -1, 1.5, 2.5, -2.5], others), tolerance=1e-3)


def integer_expressions(sign, bits):
    expressions = INTEGERS + ([*SIGNED, SIGNED_MODULO] if sign == "int" else [])
    if bits != 32:
        return [*expressions, *(f"subgroupExclusive{name}(a)" for name in ("Add", "Min", "Max")),
                *(LONG_ATOMICS if bits == 64 else [])]
    return [*expressions, *WORDS, *LANES, *ATOMICS, *CLUSTERS,
            *([*UNSIGNED_WORDS, *ROTATIONS] if sign == "uint" else [])]


SUITES = {
    **{f"{sign}{bits}": on_integers(sign, bits, integer_expressions(sign, bits))
       for sign in ("int", "uint") for bits in (8, 16, 32, 64)},
    "float16": on_any_floats(16, [*EXACT_FLOATS, *FLOAT_ATOMICS]),
    "float32": on_any_floats(32, [*EXACT_FLOATS, *FLOAT_ATOMICS, *QUANTIZED]),
    "float64": on_any_floats(64, [*EXACT_FLOATS, *FLOAT_ATOMICS]),
    "functions32": on_small_floats(32, [*FINITE_FLOATS, ROUND_TO_EVEN, *SINGLES, SHORT_EXPONENT]),
    "functions64": on_small_floats(64, [*FINITE_FLOATS, ROUND_TO_EVEN])}
NEWER_SUITES = {
    "integers": on_integers("int", 32, [*CLUSTERS, SIGNED_MODULO]),
    "long-atomics": on_integers("int", 64, LONG_ATOMICS),
    "floats": on_any_floats(32, [*FLOAT_ATOMICS, *QUANTIZED])}


def manifest_of(folder, suite):
    """Each workgroup evaluates one expression."""
    is_float = suite.operands.dtype == np.float64
    load = "T(uint64BitsToDouble(source[3 * i + {}]))" if is_float else "T(source[3 * i + {}])"
    store = "doubleBitsToUint64(double({}))" if is_float else "uint64_t({})"
    body = (f"T a = {load.format(0)}, b = {load.format(1)}, c = {load.format(2)};\n"
            "uint t = gl_LocalInvocationIndex, high, low; int upper, lower; uint64_t result = 0;\n"
            "switch (gl_WorkGroupID.x) {\n"
            + "".join(f"case {index}: result = {store.format(getattr(each, 'original', each))}; break;\n"
                      for index, each in enumerate(suite.expressions))
            + "} target[3 * i] = result;")
    declarations = [f"#define T {suite.glsl}", "#define W " + re.search(r"\d+", suite.glsl)[0],
                    f"shared T own[{THREADS}];", "T larger(T a, T b) { if (a < b) return b; return a; }",
                    "layout(constant_id = 0) const uint five = 5; const uvec2 pair = uvec2(five, 7);"]
    declarations += [f"spirv_instruction({instruction}) {signature};"
                     for signature, instruction in INTRINSICS.items()
                     if re.search(r"\w+\(", signature)[0] in body]
    folder.mkdir()
    path = manifest(folder, "copy", body, {"uint64_t source[]": "input", "uint64_t target[]": "output"},
                    groups=len(suite.expressions), workgroup=THREADS,
                    declarations="\n".join(declarations))
    shader = folder / "k.comp"
    lines = "".join(f"#extension GL_{name} : require\n" for name in EXTENSIONS)
    shader.write_text(shader.read_text().replace("460\n", "460\n" + lines))
    return path


def answers(folder, suite, flags, **options):
    """A row of 64-bit results for each expression."""
    path = manifest_of(folder, suite)
    np.save(folder / "operands.npy", np.tile(suite.operands.view("u8"), len(suite.expressions)))
    [result] = results(f"bench {flags} --kernel", path, "--input", folder / "operands.npy",
                       "--save", folder / "saved", code=1, **options)
    assert result["status"] == "wrong", result["message"]  # It is no copy.
    return np.load(folder / "saved" / "output.npy")[::3].reshape(-1, THREADS).view(suite.operands.dtype)


def differing(folder, suite, expected, lanes=8):
    """The expressions for which the simulator gives something else."""
    actual = answers(folder / "simulator", suite, f"--device sim --subgroup {lanes}")
    is_same = expected == actual
    if actual.dtype == np.float64:
        is_same = np.isclose(expected, actual, suite.tolerance, suite.tolerance / 10, equal_nan=True)
    return [each for each, row in zip(suite.expressions, is_same) if not row.all()]


@pytest.mark.parametrize("name", SUITES)
def test_against_lavapipe(tmp_path, name):
    suite = SUITES[name]
    rewritten = suite._replace(expressions=[getattr(e, "stand_in", e) for e in suite.expressions])
    assert differing(tmp_path, suite, answers(tmp_path / "driver", rewritten, "--subgroup 8")) == []


@pytest.mark.parametrize("name", NEWER_SUITES)
def test_against_lavapipe_26_with_no_stand_ins(tmp_path, name):
    suite = NEWER_SUITES[name]
    expected = answers(tmp_path / "driver", suite, "--subgroup 8", driver="lavapipe26")
    assert differing(tmp_path, suite, expected) == []


def test_ballots_of_more_lanes_than_lavapipe_has(tmp_path):
    votes = "subgroupBallot(a % 16 == 3)"
    suite = on_integers("uint", 32, [
        *(f"subgroupBallot{scan}BitCount({votes})" for scan in SCANS),
        *(f"subgroupBallotFind{end}({votes})" for end in ("LSB", "MSB")),
        f"subgroupInverseBallot({votes})", f"subgroupBallotBitExtract({votes}, 127 - i % 128)"])
    voted = (suite.operands[::3] % 16 == 3).reshape(-1, 128)
    counts = voted.cumsum(1)
    rows = np.broadcast_arrays(counts[:, -1:], counts, counts - voted, voted.argmax(1)[:, None],
                               127 - voted[:, ::-1].argmax(1)[:, None], voted, voted[:, ::-1])
    assert differing(tmp_path, suite, np.reshape(rows, (-1, THREADS)), lanes=128) == []


# A copy, in the instructions on pointers and aggregates that glslang does not emit for expressions.
ASSEMBLY = """
OpCapability Shader OpCapability Int64 OpCapability PhysicalStorageBufferAddresses
OpMemoryModel PhysicalStorageBuffer64 GLSL450
OpEntryPoint GLCompute %main "main" %id %push OpExecutionMode %main LocalSize 1 1 1
OpDecorate %id BuiltIn GlobalInvocationId OpDecorate %Push Block OpDecorate %Address ArrayStride 4
OpMemberDecorate %Push 0 Offset 0 OpMemberDecorate %Push 1 Offset 8
%void = OpTypeVoid %Main = OpTypeFunction %void %uint = OpTypeInt 32 0 %ulong = OpTypeInt 64 0
%uvec3 = OpTypeVector %uint 3 %Pair = OpTypeStruct %uint %uint %Twin = OpTypeStruct %uint %uint
%Address = OpTypePointer PhysicalStorageBuffer %uint %Push = OpTypeStruct %ulong %ulong
%ToPush = OpTypePointer PushConstant %Push %ToLong = OpTypePointer PushConstant %ulong
%ToId = OpTypePointer Input %uvec3 %id = OpVariable %ToId Input %push = OpVariable %ToPush PushConstant
%zero = OpConstant %uint 0 %one = OpConstant %uint 1 %null = OpConstantNull %uint
%main = OpFunction %void None %Main %start = OpLabel
%ids = OpLoad %uvec3 %id %i = OpCompositeExtract %uint %ids 0
%to_source = OpInBoundsAccessChain %ToLong %push %zero %source = OpLoad %ulong %to_source
%to_target = OpInBoundsAccessChain %ToLong %push %one %target = OpLoad %ulong %to_target
%sources = OpConvertUToPtr %Address %source %from = OpPtrAccessChain %Address %sources %i
%moved = OpConvertPtrToU %ulong %from %offset = OpISub %ulong %moved %source
%sum = OpIAdd %ulong %target %offset %to = OpConvertUToPtr %Address %sum
%item = OpLoad %uint %from Aligned 4 %undefined = OpUndef %uint
%pair = OpCompositeConstruct %Pair %undefined %item %twin = OpCopyLogical %Twin %pair
%copy = OpCompositeExtract %uint %twin 1 %same = OpIAdd %uint %copy %null
OpStore %to %same Aligned 4 OpReturn OpFunctionEnd
"""


@pytest.mark.parametrize("flags", ["--backend vulkan", "--device sim"])
def test_instructions_on_pointers_and_aggregates(tmp_path, flags):
    path = manifest(tmp_path, "copy", "", groups="n", supports={"type": "u32"})
    subprocess.run(["spirv-as", "--target-env", "vulkan1.2", "-o", tmp_path / "k.spv", "-"],
                   input=ASSEMBLY, text=True, check=True)
    changed(path, shader="k.spv", bindings=[], push=[{"address": "input"}, {"address": "output"}])
    [result] = results(f"bench --n 1000 --samples 1 {flags} --kernel", path)
    assert result["status"] == "pass"


def test_each_instruction_that_the_simulator_names_is_compared(tmp_path):
    # These compute no value.
    others = {"OpNop", "OpLine", "OpNoLine", "OpString", "OpLoopMerge", "OpUnreachable",
              "OpMemoryBarrier", "OpControlBarrier"}
    sources = "".join(path.read_text() for path in (ROOT / "app/backends/simulator").glob("*.cpp"))
    named = set(re.findall(r"(?:spv::(?=Op[A-Z])|GLSLstd450)(\w+)", sources))
    assert {"OpIAdd", "UMin", *others} <= named
    shaders = [manifest_of(tmp_path / name, suite).with_name("k.comp").rename(tmp_path / f"{name}.comp")
               for name, suite in SUITES.items()]
    subprocess.run(["glslc", "--target-env=vulkan1.2", "-S", *shaders], cwd=tmp_path, check=True)
    code = ASSEMBLY + "".join(path.read_text() for path in tmp_path.glob("*.spvasm"))
    reached = set(re.findall(r"\bOp\w+", code) + re.findall(r"OpExtInst %\w+ %\w+ (\w+)", code))
    assert sorted(named - others - reached) == []
