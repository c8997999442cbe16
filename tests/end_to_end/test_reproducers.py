"""`check --save` leaves a program that fails as the case did, until its SPIR-V is mended."""

import json
import os
import pathlib
import shlex
import shutil
import subprocess

import numpy as np
import pytest
from programs import built, output_of
from shaders import manifest
from tool import ROOT, plant, refused, results, run, under_test_layer

# Each has the axes that narrow `check`, and then the arguments of `plant`.
FAULTS = {
    "a wrong item": ("scan --op sum --mode exclusive --algorithm lookback --n 5000 --param ticket=1",
                     "store_tile", "if (item_count() > 700) items[0] += tile; original(...);"),
    "a write past the end": ("copy --n 300", "store_tile",
                             "original(...); Elements(target).at[item_count()] = 1;"),
    "state that the next run meets": ("reduce --op sum --algorithm single-pass --n 900",
                                      "reset_finished", "Words(args.finished).at[0] = 1000;"),
}


def reproducers(folder, words, *more, **options):
    found = results(f"check --jobs 1 {words}", *more, "--save", folder, code=1, **options)
    saved = [result for result in found if "reproducer" in result]
    assert sorted(result["reproducer"] for result in saved) == sorted(map(str, folder.iterdir()))
    return [pathlib.Path(result["reproducer"]) for result in saved]


def assert_same_mismatch(folder):
    [result] = json.loads((folder / "results.json").read_text())["results"]
    found = "{buffer}[{index}] is {actual},".format(**result["mismatch"])
    assert found in output_of(built(folder / "example.c"), code=1, validated=False)
    return result


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_repeated_and_mended(tmp_path, fault):
    axes, *planted = FAULTS[fault]
    axes += " --type u32 --subgroup 8 --workgroup 32 --items 4"
    [folder] = reproducers(tmp_path / "saved", axes, "--kernel-dir", plant(tmp_path, *planted))
    assert_same_mismatch(folder)
    assert "VK_DRIVER_FILES=" in (folder / "environment.txt").read_text()
    run("check --kernel", folder / "manifest.json", code=1)

    shutil.copytree(ROOT / "kernels", folder / "source", dirs_exist_ok=True)
    subprocess.run(["sh", folder / "compile.sh"], check=True)
    assert "were right" in output_of(folder / "example")


@pytest.mark.parametrize("as_gpu", [{}, {"as_gpu": 1}])
def test_the_script_compiles_the_very_spirv_that_failed(tmp_path, as_gpu):
    axes, *planted = FAULTS["a write past the end"]
    [folder] = reproducers(tmp_path / "saved",
                           axes + " --type u32 --subgroup 8 --workgroup 32 --items 4",
                           "--kernel-dir", plant(tmp_path, *planted),
                           env=under_test_layer(device="amd", **as_gpu))
    failed = {path: path.read_bytes() for path in folder.glob("*.spv")}
    subprocess.run(["sh", folder / "compile.sh"], check=True)
    assert failed and all(path.read_bytes() == code for path, code in failed.items())
    assert (" -O " in (folder / "compile.sh").read_text()) == bool(as_gpu)


def test_a_users_failure_is_shrunk_and_survives_odd_paths(tmp_path):
    home = tmp_path / "my shaders, v2"
    home.mkdir()
    path = manifest(home, "copy", "if (i < n) target[i] = source[i] + (i == 70 ? 1 : 0);",
                    supports={"type": "u32"})
    [folder] = reproducers(tmp_path / "a, b", "--n 1000 --kernel", str(path).replace(",", "\\,"))
    result = assert_same_mismatch(folder)
    expected, actual = (np.load(folder / f"{name}_output.npy") for name in ("expected", "actual"))
    assert np.array_equal(expected, np.load(folder / "input.npy")) and len(expected) == 71
    assert list(np.flatnonzero(expected != actual)) == [70]

    assert "holds a reproducer" in refused("export copy -o", folder)
    run("", *shlex.split(result["command"])[1:], "--save", tmp_path / "a, b", code=1)
    assert len(os.listdir(tmp_path / "a, b")) == 2

    source = folder / "source" / "k.comp"
    source.write_text(source.read_text().replace("? 1 : 0", "? 0 : 0"))
    subprocess.run(["sh", folder / "compile.sh"], check=True)
    output_of(folder / "example")


def test_each_cause_has_a_reproducer(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] + (n == 65 ? 1 : 0); "
                    "if (n == 257 && i == 3) source[3] += 1;", supports={"type": "u32"})
    folders = reproducers(tmp_path / "saved", "--kernel", path)
    buffers = {assert_same_mismatch(folder)["mismatch"]["buffer"] for folder in folders}
    assert buffers == {"input", "output"}


def test_an_unstable_sort_is_held_to_its_own_contract(tmp_path):
    body = """if (i >= n) return; uint place = 0;
        for (uint k = 0; k < n; ++k) place += uint(keys[k] < keys[i] || (keys[k] == keys[i] && k > i));
        sorted[place] = keys[i]; moved[place] = values[i == 9 ? 8 : i];"""
    path = manifest(tmp_path, "radix-sort", body,
                    {"uint keys[]": "input", "uint values[]": "input_values", "uint sorted[]": "output",
                     "uint moved[]": "values"}, stable=False,
                    supports={"type": "u32", "order": "ascending", "bits": "0:32"})
    [folder] = reproducers(tmp_path / "saved", "--n 40 --distribution constant --kernel", path)
    assert_same_mismatch(folder)
    source = folder / "source" / "k.comp"
    source.write_text(source.read_text().replace("i == 9 ? 8 : i", "i"))
    subprocess.run(["sh", folder / "compile.sh"], check=True)
    output_of(folder / "example")
