"""Input files as people save them. Each gives the result of a clean one, or one line with the cause."""

import gzip
import json
import os
import threading

import numpy as np
import pytest
from shaders import manifest
from tool import outputs, refused, results, run


def input_hash(path, words="bench copy", **options):
    [result] = results(f"{words} --samples 1 --input", path, **options)
    assert result["status"] == "pass"
    return result["params"]["input_hash"]


@pytest.fixture
def clean(tmp_path):
    np.save(tmp_path / "clean.npy", np.arange(1, 11, dtype="u4"))
    return input_hash(tmp_path / "clean.npy")


def test_every_float16_is_widened_exactly(tmp_path):
    halves = np.arange(2**16, dtype="u2").view("f2")
    widened, numbers = outputs(tmp_path, "copy", halves)["output"], ~np.isnan(halves)
    assert widened[numbers].tobytes() == halves[numbers].astype("f4").tobytes()
    assert np.isnan(widened[~numbers]).all()


def test_int64_is_read_as_the_type_that_is_stated_or_required(tmp_path, clean):
    np.save(tmp_path / "wide.npy", np.arange(1, 11, dtype="i8"))
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i];", supports={"type": "u32"})
    for words in ("bench copy --type u32", "bench histogram", f"bench --kernel {path}"):
        assert input_hash(tmp_path / "wide.npy", words) == clean
    np.save(tmp_path / "wide.npy", np.array([1, -1]))
    assert "index 1 is -1" in refused("bench histogram --input", tmp_path / "wide.npy")


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_an_npz_archive(tmp_path, clean, save):
    path, items = tmp_path / "a.npz", np.arange(1, 11, dtype="u4")
    save(path, items)
    assert input_hash(path) == clean
    save(path, x=np.zeros(3), depth=items)
    assert input_hash(f"{path}:depth") == clean
    assert "x, depth" in refused("bench copy --input", path)
    assert "x, depth" in refused("bench copy --input", f"{path}:y")
    path.write_bytes(path.read_bytes()[:-30])
    assert "cut short" in refused("bench copy --input", path)


def test_an_array_of_a_safetensors_file(tmp_path, clean):
    path, pairs = tmp_path / "a.safetensors", np.arange(2, 22, dtype="<u2") // 2
    header = json.dumps({
        "__metadata__": {"format": "pt"},
        "w": {"dtype": "F16", "shape": [3], "data_offsets": [0, 6]},
        "h.0:ids": {"dtype": "U16", "shape": [10, 2], "data_offsets": [6, 46]}}).encode()
    path.write_bytes(len(header).to_bytes(8, "little") + header
                     + np.array([3, 1, 2], "<f2").tobytes() + pairs.tobytes())
    np.save(tmp_path / "w.npy", np.array([3, 1, 2], "f4"))
    assert input_hash(f"{path}:w") == input_hash(tmp_path / "w.npy")
    assert input_hash(f"{path}:h.0:ids:1") == clean
    assert "one of w, h.0:ids" in refused("bench copy --input", path)
    path.write_bytes(path.read_bytes()[:-1])
    assert "cut short" in refused("bench copy --input", f"{path}:h.0:ids")


@pytest.mark.parametrize("order", "CF")
def test_a_column_of_an_array(tmp_path, clean, order):
    points = np.zeros((10, 3), ">u4", order=order)
    points[:, 1] = range(1, 11)
    np.save(tmp_path / "12:30.npy", points)
    np.savez(tmp_path / "a.npz", points=points)
    assert input_hash(tmp_path / "12:30.npy:1") == input_hash(tmp_path / "a.npz:points:1") == clean
    assert "index below 3" in refused("bench copy --input", tmp_path / "12:30.npy:3")
    assert "the shape is (10)" in refused("bench copy --input", tmp_path / "clean.npy:0")


@pytest.mark.parametrize("align", [False, True])
def test_a_field_of_a_structured_array(tmp_path, clean, align):
    points = np.zeros(10, np.dtype([
        ("it's", "U3"), ("flag", "?"), ("shape", ">u2"), ("time (s)", "M8[ns]"),
        ("colour", "u1", (3,)), (("Title", "at"), [("x", "f8"), ("y", "u4")])], align=align))
    points["shape"] = points["colour"][:, 2] = points["at"]["y"] = range(1, 11)
    path = tmp_path / "a.npy"
    np.save(path, points)
    parts = ",".join(f"{path}:{part}" for part in ("shape", 2, "colour:2", "at.y"))
    found = results("bench copy --samples 1 --input", parts)
    assert [result["params"]["input_hash"] for result in found] == [clean] * 4
    assert "it's, flag, shape, time (s), colour, at.x, at.y" in refused("bench copy --input", path)


def test_a_pipe_is_read_once(tmp_path, clean):
    text = "".join(f"{item}\n" for item in range(1, 11))
    assert input_hash("/dev/stdin", "bench copy --type u32 --repeat 2", input=text) == clean
    assert input_hash("/dev/stdin:1", "bench copy --type u32", input="".join(
        f"0,{item}\n" for item in range(1, 11))) == clean
    with open(tmp_path / "clean.npy") as file:
        assert input_hash("/dev/stdin", stdin=file) == clean
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[text], daemon=True).start()
    assert input_hash(tmp_path / "pipe", "bench copy --type u32") == clean


def test_what_the_reader_assumed_is_noted(tmp_path):
    np.save(tmp_path / "rows.npy", np.ones((2, 3), "u4"))
    (tmp_path / "a.txt").write_text("ERROR\n1\n")
    notes = run("bench copy --type u32 --dry-run --input rows.npy,a.txt", cwd=tmp_path).stderr
    assert "rows.npy: its shape (2, 3) was flattened" in notes
    assert "a.txt: line 1, 'ERROR', was taken as a header" in notes


@pytest.mark.parametrize("name, content, kind", [
    ("a.ply", b"ply\nformat ascii 1.0\nend_header\n1\n", "PLY"),
    ("a.npy.gz", gzip.compress(b"1\n", mtime=0), "gzip"),
    ("a.txt", "1\n2\n".encode("utf-16"), "UTF-16"),
    ("a.csv", "1\n2\n".encode("utf-16-be"), "UTF-16")])
def test_another_format_is_named(tmp_path, name, content, kind):
    (tmp_path / name).write_bytes(content)
    message = refused("bench copy --input", tmp_path / name)
    assert kind in message and ".npy and .npz, .safetensors" in message


@pytest.mark.parametrize("words", ["run", "report", "bench --kernel", "bench scan --profile"])
def test_json_in_utf16_is_named(tmp_path, words):
    (tmp_path / "a.json").write_text("{}", encoding="utf-16")
    assert "UTF-16" in refused(words, tmp_path / "a.json")
