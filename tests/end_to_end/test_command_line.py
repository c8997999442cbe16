import csv
import json

import numpy as np
import pytest
from tool import DTYPES, assert_no_time, outputs, passes, refused, report, results, run


def test_result_fields(tmp_path):
    done = run("bench scan --n 1e4 --samples 7 --repeat 2", "-o", tmp_path / "r.json",
               "-o", tmp_path / "r.csv")
    assert "not GPU timings" in done.stdout and "not GPU timings" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    stored = json.loads((tmp_path / "r.json").read_text())
    [device], [result] = stored["devices"], stored["results"]
    assert stored["format"] == 1 and device["subgroup"]["measured"] == 8
    assert result["id"] == "scan/n=10000" and result["device"] == device["key"]
    assert result["params"]["n"] == 10000 and result["params"]["algorithm"] == "lookback"
    assert [len(samples) for samples in result["samples_us"]] == [7, 7]
    assert result["median_us"] == pytest.approx(np.median(np.median(result["samples_us"], axis=1)))
    assert result["bytes_per_s"] == pytest.approx(80000 / result["median_us"] * 1e6)
    assert result["copy_ratio"] > 0 and result["passes"][0]["name"] == "scan"
    [row] = csv.DictReader((tmp_path / "r.csv").open())
    assert (row["primitive"], row["n"], row["status"]) == ("scan", "10000", "pass")
    assert float(row["median_us"]) == pytest.approx(result["median_us"])


def test_rates_use_the_clamped_count():
    for result, items in zip(passes("copy --n 1000 --count 10,5000"), [10, 1000]):
        assert result["items_per_s"] == pytest.approx(items / result["median_us"] * 1e6)


@pytest.mark.parametrize("words, cause", [
    ("bnch scan", "nearest: bench"),
    ("bench scna", "nearest: scan"),
    ("bench scan --workgrop 4", "nearest: --workgroup"),
    ("bench scan --n 1,000,000", "commas separate a list"),
    ("bench scan --n 10 20", "unexpected argument '20'"),
    ("bench scan --type u24", "choose from u32, i32"),
    ("bench scan --subgroup 2", "choose from 1, 4, 8"),
    ("bench scan --samples 0", "--samples"),
    ("bench scan --max-time nan", "--max-time"),
    ("bench scan --shard 3/2", "--shard"),
    ("bench scan --filter nothing", "leave none"),
    ("bench scan --n 1,2 --save here", "for one case"),
    ("bench scan -o r.pdf", ".json"),
    ("bench scan -o no/such/folder/r.json", "cannot write"),
    ("bench scan --input absent.npy", "cannot read absent.npy"),
    ("run absent.json", "cannot read absent.json"),
])
def test_bad_input_is_refused_before_any_device_is_needed(tmp_path, words, cause):
    assert cause in refused(words, env={"VK_DRIVER_FILES": "/absent"}, cwd=tmp_path)


def test_no_usable_device():
    assert "software device" in run("bench scan --require-gpu", code=3).stderr
    assert "mesa-vulkan-drivers" in run("devices", code=3, env={"VK_DRIVER_FILES": "/none"}).stderr
    assert report("devices")["devices"][0]["type"] == "cpu"


def test_what_cannot_run_is_skipped_and_the_rest_goes_on():
    found = results("bench scan --n 2^32-1,10 --backend vulkan,cub --samples 1")
    assert [r["status"] for r in found] == ["skipped", "skipped", "pass", "skipped"]
    assert "limit of" in found[0]["message"] and "CUB" in found[3]["message"]
    assert_no_time(found[0])
    run("bench scan --workgroup 2048", code=3)


def test_experiment_file(tmp_path):
    (tmp_path / "dumps").mkdir()
    np.save(tmp_path / "dumps" / "depth.npy", np.arange(50, dtype="f4"))
    path = tmp_path / "nightly.json"
    path.write_text("""{"name": "nightly", // a comment
      "defaults": {"type": "u64", "seed": 7, "n": 5},
      "experiments": [{"primitive": "Scan", "N": ["2^4", 1e2]},
                      {"primitive": ["reduce"], "input": "dumps/depth.npy"}]}""")
    assert run("run --DRY_RUN", path, "--seed", 1).stdout.split() == [
        "scan/n=16/type=u64", "scan/n=100/type=u64", "reduce/n=50/input=dumps/depth.npy/type=f32"]
    stored = report("run --samples 1", path)
    assert stored["name"] == "nightly" and stored["results"][2]["params"]["input_hash"]
    assert "also an input" in refused("run", path, "-o", path)
    assert "holds f32" in refused("run --type u32", path)


@pytest.mark.parametrize("name", DTYPES)
def test_each_input_format_gives_the_same_items(tmp_path, name):
    items = (np.arange(-20, 80) * 3).astype(DTYPES[name])
    items.tofile(tmp_path / "a.bin")
    (tmp_path / "a.txt").write_text("\n".join(map(str, items)))
    assert (outputs(tmp_path, "copy", items)["output"] == items).all()
    found = passes("copy --type", name, "--input", "items.npy,a.bin,a.txt", cwd=tmp_path)
    assert len({result["params"]["input_hash"] for result in found}) == 1


def test_n_takes_a_prefix_of_a_file_or_is_its_capacity(tmp_path):
    items = np.arange(10, dtype="u4")
    assert outputs(tmp_path, "reduce --n 4", items)["output"] == [6]
    assert len(outputs(tmp_path, "scan --n 4000", items)["output"]) == 10
    assert "more than the 10" in refused("bench scan --n 99 --count 11 --input",
                                         tmp_path / "items.npy")


@pytest.mark.parametrize("dtype, widened", [(">f8", "f8"), ("<i2", "i4"), (">u2", "u4"),
                                            ("i1", "i4"), ("?", "u4")])
@pytest.mark.parametrize("version", [(1, 0), (3, 0)])
def test_npy_of_any_layout(tmp_path, dtype, widened, version):
    items = np.asfortranarray(np.arange(-9, 15).reshape(2, 3, 4).astype(dtype))
    with open(tmp_path / "a.npy", "wb") as file:
        np.lib.format.write_array(file, items, version)
    passes("copy --input a.npy --save .", cwd=tmp_path)
    saved = np.load(tmp_path / "output.npy")
    assert saved.dtype == widened and (saved == items.ravel()).all()


def test_files_that_cannot_be_read_as_items(tmp_path):
    np.save(tmp_path / "points.npy", np.zeros(3, [("x", "f4"), ("y", "f4")]))
    (tmp_path / "odd.bin").write_bytes(b"12345")
    assert "structured dtype" in refused("bench scan --input", tmp_path / "points.npy")
    (tmp_path / "points.bin").write_bytes((tmp_path / "points.npy").read_bytes())
    assert "structured dtype" in refused("bench scan --type u32 --input", tmp_path / "points.bin")
    assert "give a type" in refused("bench scan --input", tmp_path / "odd.bin")
    assert "5 bytes" in refused("bench scan --type u32 --input", tmp_path / "odd.bin")
