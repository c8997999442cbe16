"""Runs the built binary on the software drivers."""

import json
import os
import pathlib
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


def plant(folder, path, old, new):
    """Writes a built-in kernel with one fault, for --kernel-dir."""
    source = (ROOT / "kernels" / path).read_text()
    assert source.count(old) == 1, f"{old!r} is not once in {path}"
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_text(source.replace(old, new))
    return folder


def public_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip("the public data sets are not part of the project")
    return path


def assert_no_time(result):
    assert result["message"]
    assert not {"median_us", "ci_us", "samples_us", "items_per_s", "bytes_per_s", "copy_ratio",
                "cub_ratio", "passes"} & set(result)
