"""Runs the built binary on the software drivers."""

import json
import os
import pathlib
import re
import subprocess

import numpy as np
import pytest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = os.environ.get("GPUPRIM", str(ROOT / "build" / "gpuprim"))
DTYPES = {"u32": "u4", "i32": "i4", "f32": "f4", "u64": "u8", "i64": "i8", "f64": "f8"}


def lavapipe(lanes):
    # More threads than cores get descheduled, which exercises the look-back's fall-back. The
    # shader cache does not tell vector widths apart, so each gets its own.
    icd = next(pathlib.Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    return {"VK_DRIVER_FILES": str(icd), "LP_NATIVE_VECTOR_WIDTH": str(32 * lanes),
            "LP_NUM_THREADS": "8",
            "MESA_SHADER_CACHE_DIR": str(ROOT / "build" / "shader-cache" / str(lanes))}


DRIVERS = {
    "lavapipe4": lavapipe(4),
    "lavapipe8": lavapipe(8),
    "lavapipe16": lavapipe(16),
    "misreporting": lavapipe(32),
    "lavapipe26": {"VK_DRIVER_FILES": os.environ.get("GPUPRIM_LAVAPIPE26", ""), "LP_NUM_THREADS": "8"},
    "swiftshader": {"VK_DRIVER_FILES": "/usr/lib/chromium/vk_swiftshader_icd.json"},
}
NATIVE_DRIVERS = ["lavapipe4", "lavapipe8", "lavapipe16", "swiftshader"]


def environment(driver="lavapipe8"):
    variables = DRIVERS[driver]
    if not os.path.exists(variables["VK_DRIVER_FILES"]):
        pytest.skip(f"{driver} is not installed")
    os.makedirs(ROOT / "build" / "shader-cache", exist_ok=True)
    return {**os.environ, **variables}


def under_test_layer(**settings):
    """The variables that put tests/layer between the driver and the validation layer."""
    # Debian 12's loader orders the layers as it finds them, and not as they are named.
    return {"VK_LAYER_PATH": f"/usr/share/vulkan/explicit_layer.d:{ROOT}/build/tests/layer",
            "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation:VK_LAYER_GPUPRIM_test",
            **{f"GPUPRIM_LAYER_{name.upper()}": str(value) for name, value in settings.items()}}


def command(words, *more):
    return [BINARY, *words.split(), *map(str, more)]


def run(words, *more, code=0, driver="lavapipe8", env=None, **options):
    done = subprocess.run(command(words, *more), env={**environment(driver), **(env or {})},
                          capture_output=True, text=True, timeout=900, **options)
    assert done.returncode == code, done.stderr + failures_in(done.stdout)
    return done


def failures_in(output):
    if not output.startswith("{"):
        return output
    return "\n".join(f"{result['id']}: {result['message']}"
                     for result in json.loads(output)["results"] if "message" in result)


def report(words, *more, **options):
    return json.loads(run(words, *more, "--format", "json", **options).stdout)


def results(words, *more, **options):
    return report(words, *more, **options)["results"]


def passes(words, *more, **options):
    """Benchmarks briefly under the validation layer. Every case must pass; none may be skipped."""
    found = results("bench " + words, *more, "--samples", 1, "--validate", **options)
    assert found
    assert [(r["id"], r["message"]) for r in found if r["status"] != "pass"] == []
    return found


def refused(words, *more, **options):
    """The one line that explains exit 2."""
    done = run(words, *more, code=2, **options)
    assert done.stdout == ""
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def outputs(folder, words, items, **options):
    """What the GPU produced for these items, by name."""
    np.save(folder / "items.npy", items)
    passes(words, "--input", folder / "items.npy", "--save", folder / "saved", **options)
    return {path.stem: np.load(path) for path in (folder / "saved").glob("*.npy")}


def plant(folder, function, body, under=""):
    """Gives a GLSL function of the built-in kernels a new body, in `folder`, for --kernel-dir.

    The body may call the real function as `original`, and `original(...)` passes every parameter on.
    Where several files define the function, `under` is the start of the right one's path.
    """
    definition = re.compile(rf"^(\w+) {function}\(([^()]*)\)\s*{{", re.MULTILINE)
    sources = {path: source for path, source in kernel_sources(folder).items()
               if path.startswith(under) and definition.search(source)}
    assert len(sources) == 1, f"{function} must be defined in one file, not in {list(sources)}"
    [(path, source)] = sources.items()
    # A function may have one definition in each branch of an #if.
    for found in reversed(list(definition.finditer(source))):
        returned, parameters = found.groups()
        names = ", ".join(re.findall(r"(\w+)(?:\[\w+\])?\s*(?:,|$)", parameters))
        real = f"original_{function}"
        faulty = body.replace("original(...)", f"original({names})").replace("original(", f"{real}(")
        end = end_of_block(source, found.end())
        source = (f"{source[:found.start()]}{returned} {real}({parameters}) {{{source[found.end():end]}"
                  f"\n{found.group()}\n{faulty}\n}}{source[end:]}")
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(source)
    return folder


def kernel_sources(folder):
    """Each kernel file by its path, without comments, and with any faults already in `folder`."""
    return {str(path.relative_to(root)): re.sub(r"//.*", "", path.read_text())
            for root in (ROOT / "kernels", folder)
            for path in root.rglob("*") if path.suffix in (".comp", ".glsl")}


def end_of_block(source, start):
    """The index after the brace that closes the block in which `start` lies."""
    depth = 1
    for index in range(start, len(source)):
        depth += {"{": 1, "}": -1}.get(source[index], 0)
        if depth == 0:
            return index + 1
    raise ValueError("a brace is never closed")


def public_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip("the public data sets are not part of the project")
    return path


def assert_no_time(result):
    assert result["message"]
    assert not {"median_us", "ci_us", "samples_us", "items_per_s", "bytes_per_s", "copy_ratio",
                "cub_ratio", "passes"} & set(result)
