"""scripts/mutate, which measures how many faulty kernels `check` catches."""

import re
import subprocess

from tool import BINARY, ROOT, environment

EXAMPLE = "configs/subgroup-reduce/*"


def mutate(folder, *flags, binary=BINARY):
    return subprocess.run([ROOT / "scripts" / "mutate", "--results", folder / "results.jsonl", *flags],
                          env={**environment(), "GPUPRIM": str(binary)}, capture_output=True, text=True)


def id_of(listing, changed_line):
    return re.search(rf"(\S+@\w+) .*\n.*\n +\+ {re.escape(changed_line)}\n", listing)[1]


def test_a_faulty_mutant_is_caught_once_and_a_survivor_is_shown(tmp_path):
    listing = mutate(tmp_path, "--list", "--only", EXAMPLE).stdout
    faulty = id_of(listing, "if (at % SUBGROUP != 0) atomicAdd(sum, total);")
    done = mutate(tmp_path, "--only", faulty)
    assert done.returncode == 0 and f"{faulty}: caught" in done.stderr, done.stderr

    # Every lane has the total, so any one of them may add it.
    other_lane = id_of(listing, "if (at % SUBGROUP == 1) atomicAdd(sum, total);")
    done = mutate(tmp_path, "--only", faulty, other_lane)
    assert faulty not in done.stderr
    assert f"missed: {other_lane}  configs/kernels/subgroup-reduce/sum.comp:11" in done.stdout
    assert "2 made, 2 compiled, 1 caught, 0 harmless, 1 missed\n50.0%" in done.stdout
    assert done.returncode == 1


def test_a_gpu_is_refused(tmp_path):
    stand_in = tmp_path / "gpuprim"
    stand_in.write_text("""#!/bin/sh\necho '{"devices": [{"name": "A card", "type": "discrete"}]}'\n""")
    stand_in.chmod(0o755)
    done = mutate(tmp_path, binary=stand_in)
    assert done.returncode == 1 and "A card is not a software device" in done.stderr
