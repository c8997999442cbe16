"""Measures how many faulty kernels `gpuprim check` catches, in the simulator and on a software driver.

It runs a seeded random sample of mutants of the built-in kernels and the example shaders. Each
outcome is added to the results file at once, and a later run goes on from there. Other flags go to
`gpuprim check`; with `--device` it uses that device alone. GPUPRIM names the binary, and
VK_DRIVER_FILES picks the driver.
"""

import argparse
import collections
import dataclasses
import fnmatch
import itertools
import json
import os
import pathlib
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any

from mutants import ROOT, Mutant, all_mutants, shuffled
from mutate_stages import STAGES, batches

CAUGHT, SURVIVED, BROKEN = "caught", "survived", "does not compile"
COMPILER_ERROR = r"\.(comp|glsl):\d+: error: "
TARGET = 0.97
# The last two compile the code for devices with no 64-bit atomics, and with no 64-bit integers.
DEVICES: list[list[str]] = [["--device", "sim"], [], ["--device", "sim:mali"],
                            ["--device", "sim", "--portable"]]


@dataclasses.dataclass
class Outcome:
    id: str
    verdict: str
    stage: str
    case: str = ""
    message: str = ""
    device: str = ""


class Checker:
    """Runs the binary, and only ever on a software device, since a mutant may never end."""

    def __init__(self, flags: list[str], timeout: int) -> None:
        self.flags = flags
        self.name = " ".join(flags)
        self.timeout = timeout
        self.ids: dict[str, list[str]] = {}
        self.environment = {"MESA_SHADER_CACHE_DIR": str(ROOT / "build" / "mutate" / "shader-cache"),
                            **os.environ}
        pathlib.Path(self.environment["MESA_SHADER_CACHE_DIR"]).mkdir(parents=True, exist_ok=True)
        # This is the device that `check` picks with these flags. No kernel runs on it for long.
        done = self.run("copy", "--n", "0", "--shard", "1/1000", "--format", "json")
        if not done.stdout:
            sys.exit(done.stderr.strip())
        self.device = json.loads(done.stdout)["devices"][0]
        if self.device["type"] != "cpu" and not self.device.get("simulated"):
            sys.exit(f"{self.device['name']} is not a software device, and a mutant may hang it; "
                     "name a software driver in VK_DRIVER_FILES")

    def run(self, *words: str, folder: pathlib.Path = ROOT) -> subprocess.CompletedProcess[str]:
        binary = os.path.abspath(os.environ.get("GPUPRIM", ROOT / "build" / "gpuprim"))
        return subprocess.run([binary, "check", *words, "--jobs", "1", *self.flags], cwd=folder,
                              env=self.environment, capture_output=True, text=True, check=False)

    def ids_of(self, primitive: str) -> list[str]:
        if primitive not in self.ids:
            done = self.run(primitive, "--dry-run")
            if done.returncode != 0:
                sys.exit(done.stderr.strip())
            self.ids[primitive] = done.stdout.split()
        return self.ids[primitive]

    def failure(self, words: list[str], folder: pathlib.Path = ROOT) -> tuple[str, str] | None:
        """The id and the message of the first case that fails."""
        failure = self.failure_within(self.timeout, words, folder)
        if failure and failure[1].startswith("timeout"):
            # A busy machine may only have been slow to compile.
            return self.failure_within(3 * self.timeout, words, folder)
        return failure

    def failure_within(self, timeout: int, words: list[str],
                       folder: pathlib.Path) -> tuple[str, str] | None:
        done = self.run(*words, "--fail-fast", "--timeout", str(timeout), "--format", "json",
                        folder=folder)
        if not done.stdout and re.search(COMPILER_ERROR, done.stderr):
            return "", done.stderr.strip()
        results: list[dict[str, Any]] = json.loads(done.stdout)["results"] if done.stdout else []
        for result in results:
            if result["status"] in ("wrong", "error", "timeout"):
                return result["id"], f"{result['status']}: {result['message'].split('; to repeat')[0]}"
        if done.returncode != 0 or not results:
            sys.exit(f"check exited with {done.returncode}: {done.stderr.strip()}")
        return None


def filters(ids: list[str]) -> list[str]:
    return [word for case in ids for word in ("--filter", case)]


def runs_of(mutant: Mutant, stage: str, checker: Checker) -> Iterator[list[str]]:
    """Yields words for `check`. An example is cheap enough to meet every case in the first stage."""
    if mutant.path.startswith("configs/"):
        if stage == STAGES[0]:
            yield ["--kernel", f"{os.path.dirname(mutant.path)}/manifest.json"]
        return
    for its_stage, primitive, ids in batches(mutant.path.removeprefix("kernels/"), checker.ids_of):
        if its_stage == stage:
            yield [primitive, "--kernel-dir", "kernels", *filters(ids)]


def write_tree(mutant: Mutant, folder: pathlib.Path) -> None:
    for part in ("kernels", "configs/kernels"):
        shutil.copytree(ROOT / part, folder / part, dirs_exist_ok=True)
    (folder / mutant.path).write_text(mutant.text, encoding="utf-8")


def outcome_of(mutant: Mutant, stages: list[str], checkers: list[Checker]) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        write_tree(mutant, pathlib.Path(folder))
        for stage, checker in itertools.product(stages, checkers):
            for words in runs_of(mutant, stage, checker):
                if failure := checker.failure(words, pathlib.Path(folder)):
                    verdict = BROKEN if re.search(COMPILER_ERROR, failure[1]) else CAUGHT
                    return Outcome(mutant.id, verdict, stage, *failure, checker.name)
    return Outcome(mutant.id, SURVIVED, STAGES[-1] if mutant.path.startswith("configs/") else stages[-1])


def require_sound_cases(outcomes: list[Outcome], checker: Checker) -> None:
    """A case that fails without the mutant, as under too short a timeout, has caught nothing."""
    cases = collections.defaultdict(list)
    for case in sorted({outcome.case for outcome in outcomes
                        if outcome.verdict == CAUGHT and outcome.device == checker.name}):
        manifest = re.search(r"/kernel=(.*\.json)", case)
        cases[("--kernel", manifest[1]) if manifest
              else (case.split("/")[0], "--kernel-dir", "kernels")].append(case)
    for words, ids in cases.items():
        if failure := checker.failure([*words, *filters(ids)]):
            sys.exit(f"{failure[0]} fails with no mutant: {failure[1]}")


def read_harmless() -> dict[str, str]:
    lines = (ROOT / "scripts" / "mutate_harmless.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(maxsplit=1) for line in lines if line and not line.startswith("#"))


def read_outcomes(results: pathlib.Path) -> dict[str, Outcome]:
    """A mutant's last line counts."""
    lines = results.read_text(encoding="utf-8").splitlines() if results.exists() else []
    return {outcome.id: outcome for outcome in (Outcome(**json.loads(line)) for line in lines)}


def stages_left(known: Outcome | None, last: str) -> list[str]:
    if known and known.verdict != SURVIVED:
        return []
    return STAGES[STAGES.index(known.stage) + 1 if known else 0:STAGES.index(last) + 1]


def run_all(mutants: list[Mutant], options: argparse.Namespace, checkers: list[Checker],
            harmless: dict[str, str]) -> dict[Mutant, Outcome]:
    known = {} if options.again else read_outcomes(options.results)
    options.results.parent.mkdir(parents=True, exist_ok=True)
    outcomes: dict[Mutant, Outcome] = {}
    fresh = []
    for mutant in mutants:
        if sum(outcome.verdict != BROKEN for outcome in outcomes.values()) == options.count:
            break
        last = STAGES[0] if mutant.id in harmless else options.stage
        if stages := stages_left(known.get(mutant.id), last):
            started = time.monotonic()
            outcome = known[mutant.id] = outcome_of(mutant, stages, checkers)
            fresh.append(outcome)
            with options.results.open("a", encoding="utf-8") as file:
                print(json.dumps(dataclasses.asdict(outcome)), file=file)
            print(f"{mutant.id}: {outcome.verdict} ({outcome.stage}, "
                  f"{time.monotonic() - started:.0f} s) {outcome.message[:100]}", file=sys.stderr)
        outcomes[mutant] = known[mutant.id]
    for checker in checkers:
        require_sound_cases(fresh, checker)
    return outcomes


def summarise(outcomes: dict[Mutant, Outcome], harmless: dict[str, str]) -> bool:
    """Prints the survivors and the figure, and returns whether that meets the target."""
    counts: collections.Counter[str] = collections.Counter()
    for mutant, outcome in sorted(outcomes.items(), key=lambda pair: (pair[0].path, pair[0].line)):
        label = outcome.verdict
        if label == SURVIVED:
            label = "harmless" if mutant.id in harmless else "missed"
            print(f"{label}: {mutant}\n    {harmless.get(mutant.id, f'Last stage: {outcome.stage}')}")
        elif label == CAUGHT and mutant.id in harmless:
            print(f"caught, but listed as harmless: {mutant}")
        counts[label] += 1
    harmful = counts[CAUGHT] + counts["missed"]
    print(f"{len(outcomes)} made, {len(outcomes) - counts[BROKEN]} compiled, {counts[CAUGHT]} caught, "
          f"{counts['harmless']} harmless, {counts['missed']} missed")
    if harmful:
        print(f"{counts[CAUGHT] / harmful:.1%} of those that can change a result are caught")
    return counts[CAUGHT] >= TARGET * harmful


def parse_options() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(prog="scripts/mutate", description=__doc__, allow_abbrev=False,
                                     epilog=f"It exits with 1 if under {TARGET:.0%} are caught.")
    add = parser.add_argument
    add("--count", type=int, default=170, help="stop when so many mutants have compiled [170]")
    add("--seed", type=int, default=1, help="of the sample [1]")
    add("--only", nargs="+", metavar="GLOB", default=["*"], help="take only mutants with these ids")
    add("--stage", choices=STAGES, default=STAGES[-1],
        help="the last stage for a mutant that is not listed as harmless [wide]")
    add("--again", action="store_true", help="run mutants that already have an outcome")
    add("--results", type=pathlib.Path, default=ROOT / "build" / "mutate" / "results.jsonl",
        help="[build/mutate/results.jsonl]")
    add("--timeout", type=int, default=10,
        help="seconds; a mutant hangs if it overruns this, and then three times this [10]")
    add("--list", action="store_true", help="print the mutants and run none")
    add("--write", type=pathlib.Path, metavar="DIR",
        help="copy the shaders there with the first mutant in place, and run nothing")
    return parser.parse_known_args()


def main() -> int:
    options, flags = parse_options()
    mutants = shuffled(all_mutants(), options.seed)
    harmless = read_harmless()
    for name in sorted(harmless.keys() - {mutant.id for mutant in mutants}):
        print(f"{name} is listed as harmless, but its line has changed", file=sys.stderr)
    for glob in options.only:
        if not fnmatch.filter((mutant.id for mutant in mutants), glob):
            sys.exit(f"no mutant has the id {glob}")
    mutants = [mutant for mutant in mutants
               if any(fnmatch.fnmatch(mutant.id, glob) for glob in options.only)]
    if options.write:
        write_tree(mutants[0], options.write)
    if options.list or options.write:
        print(*mutants[:1 if options.write else options.count], sep="\n")
        return 0
    has_device = any(flag.startswith("--device") for flag in flags)
    checkers = [Checker(flags + device, options.timeout) for device in ([[]] if has_device else DEVICES)]
    drivers = " and ".join(dict.fromkeys(checker.device["driver"] for checker in checkers))
    print(f"{drivers}: {len(mutants)} mutants to draw from", flush=True)
    return 0 if summarise(run_all(mutants, options, checkers, harmless), harmless) else 1


if __name__ == "__main__":
    sys.exit(main())
