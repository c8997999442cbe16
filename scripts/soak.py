"""Hunts races in a profile's choices: each gets many verified runs, on two inputs in turn.

Other flags go to `gpuprim check`. GPUPRIM names the binary.
"""

import argparse
import json
import os
import pathlib
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

ROOT = pathlib.Path(__file__).resolve().parents[1]

# `check` varies whatever is not fixed, and a choice is to be one case.
AXES = {
    "scan": {"op": "sum", "mode": "exclusive"},
    "reduce": {"op": "sum"},
    "radix-sort": {"order": "ascending", "exclude": "*bits=?:*"},
    "argsort": {"order": "ascending"},
    "top-k": {"order": "descending", "k": "50"},
    "bucket-sort": {"buckets": "256", "values": "u32"},
    "histogram": {"buckets": "256"},
}
STRESSES = {
    "lookback": ["stall"],
    "counting": ["stall"],
    "collect": ["collect_stall"],
    "onesweep": ["stall", "misrank", "misjudge", "finish_items"],
    "sample-sort": ["misjudge", "missample"],
    "segmented-lookback": ["stall"],
    "per-segment": ["stall"],
    "merge-onesweep": ["stall"],
    "interpolation-onesweep": ["stall"],
    "threshold": ["stall", "missample"],
}
FOR_SEGMENTS = ["segmented-lookback", "segmented-carry", "per-segment", "merge", "merge-onesweep",
                "interpolation-onesweep"]
FOR_ROWS = ["rows", "row-onesweep"]
VARIANTS = ["row", "segments", "range"]


def first(value: Any) -> Any:
    return value[0] if isinstance(value, list) else value


def limits_of(choice: dict[str, Any]) -> dict[str, Any]:
    return {**choice.get("at_least", {}), **choice.get("at_most", {})}


def layout_of(choice: dict[str, Any]) -> dict[str, Any]:
    """A row length or segments for an algorithm that needs them."""
    algorithm = choice["use"]["algorithm"]
    row = limits_of(choice).get("row")
    if algorithm == "interpolation" and "row" in choice.get("at_most", {}):
        return {"row": row}
    if "mean_length" in limits_of(choice):
        return {"segments": f"ragged:{limits_of(choice)['mean_length']}"}
    if "rows" in choice.get("at_least", {}) and algorithm in ("lookback", "rank"):
        return {"row": 5001}
    if {"row", "segments"} & choice.get("when", {}).keys() or algorithm not in FOR_SEGMENTS + FOR_ROWS:
        return {}
    return {"row": row or 5000} if row or algorithm in FOR_ROWS else {"segments": "skewed"}


def sizes_of(use: dict[str, Any], n: int) -> list[int]:
    """The size `n`, and a smaller one for a path that only small inputs take."""
    if use["algorithm"] == "rank":
        return [min(n, 2**15)]
    if "ways" in use:
        return [min(n, 2**18)]
    if use["algorithm"] == "shared-bins":
        return [n, min(n, 2**20)]
    if use.get("gather"):
        return [n, min(n, 512 * use["workgroup"] * use["items"], 2**23)]
    return [n]


def cases_of(choice: dict[str, Any], n: int) -> list[tuple[str, ...]]:
    primitive = first(choice["primitive"])
    use = {name: first(value) for name, value in choice["use"].items()}
    words = [primitive]
    axes = {"type": "u32", **AXES.get(primitive, {}), **layout_of(choice), **choice.get("when", {})}
    axes |= {axis: limit for axis, limit in limits_of(choice).items() if axis in ("k", "buckets")}
    for axis, values in axes.items():
        words += [f"--{axis}", str(first(values))]
    count = use.get("count_limit") or choice.get("count") and max(n, choice.get("min_n", 0)) - 1
    words += ["--count", str(count)] if count else ["--exclude", "*count=*"]
    for axis in VARIANTS:
        words += [] if axis in axes else ["--exclude", f"*/{axis}=*"]
    for name, value in (dict.fromkeys(STRESSES.get(use["algorithm"], []), 0) | use).items():
        is_axis = name in ("algorithm", "workgroup", "items", "subgroup")
        words += [f"--{name}", str(value)] if is_axis else ["--param", f"{name}={value}"]
    if "min_n" in choice:
        n = max(min(n, choice.get("max_n", n)), choice["min_n"])
    return [(*words, "--n", str(size)) for size in sizes_of(use, n)]


def failure_of(case: tuple[str, ...], samples: int, flags: list[str]) -> str | None:
    with tempfile.TemporaryDirectory() as folder:
        report = pathlib.Path(folder) / "report.json"
        done = subprocess.run(
            [os.environ.get("GPUPRIM", str(ROOT / "build" / "gpuprim")), "check", *case, *flags,
             "--distribution", "uniform", "--jobs", "1",
             "--samples", str((samples + 1) // 2), "-o", str(report)],
            capture_output=True, text=True, check=False)
        if not report.exists():
            return done.stderr.strip()
        results = json.loads(report.read_text(encoding="utf-8"))["results"]
    for result in results:
        if result["status"] != "pass":
            return f"{result['status']}: {result['message']}"
    return None if results and done.returncode == 0 else f"unfinished: {done.stderr.strip()}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("profile", type=pathlib.Path)
    parser.add_argument("--n", type=int, default=2**24)
    parser.add_argument("--samples", type=int, default=1000)
    parser.add_argument("--jobs", type=int, default=4)
    options, flags = parser.parse_known_args()
    text = re.sub(r"(?m)^\s*//.*", "", options.profile.read_text(encoding="utf-8"))
    choices = json.loads(text)["choices"]
    cases = dict.fromkeys(case for choice in choices for case in cases_of(choice, options.n))
    passed = 0
    with ThreadPoolExecutor(options.jobs) as pool:
        failures = pool.map(lambda case: failure_of(case, options.samples, flags), cases)
        for case, failure in zip(cases, failures):
            print(" ".join(case), "pass" if failure is None else failure, sep="\n  ", flush=True)
            passed += failure is None
    print(f"{passed} of {len(cases)} pass")
    return 0 if passed == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
