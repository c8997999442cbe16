"""What users get besides the kernels: the installed files, the help and the schema."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess

import jsonschema
import pytest
from tool import ROOT, command, environment, refused, run

SCHEMA = ROOT / "configs" / "schema" / "experiment.schema.json"
COMMANDS = ["devices", "bench", "run", "check", "capture", "init", "subgroups", "tune", "export",
            "compare", "ab", "history", "report", "schema"]


def test_the_installed_binary_needs_no_source_tree(tmp_path):
    subprocess.run(["cmake", "--install", ROOT / "build", "--prefix", tmp_path], check=True,
                   capture_output=True)
    done = subprocess.run([tmp_path / "bin" / "gpuprim", "run", "share/gpuprim/configs/quick.json",
                           "--filter", "scan/n=100003", "--samples", "1", "-o", "r.html"],
                          cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0 and "1 pass" in done.stdout
    assert "Chart.js" in (tmp_path / "r.html").read_text()


def test_the_help_lists_every_command():
    assert re.findall(r"^  ([a-z]+) ", run("--help").stdout, re.MULTILINE) == COMMANDS
    assert re.fullmatch(r"gpuprim \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_examples_that_parse(name):
    examples = run(name, "--help").stdout.partition("Examples:\n")[2].strip().splitlines()
    assert examples
    for example in examples:
        tool, *words = shlex.split(example)
        assert (tool, words[0]) == ("gpuprim", name)
        if name in ("bench", "run", "tune", "ab"):
            assert run("", *words, "--dry-run", cwd=ROOT).stdout


def on_a_terminal(words, **variables):
    """What a command that says little writes to standard error."""
    ours, theirs = pty.openpty()
    subprocess.run(command(words), stdout=subprocess.DEVNULL, stderr=theirs,
                   env={**environment(), "TERM": "xterm", **variables})
    os.close(theirs)
    shown = b""
    # A terminal hands its text over in parts, and ends it with an error.
    with contextlib.suppress(OSError):
        while part := os.read(ours, 4096):
            shown += part
    os.close(ours)
    return shown


@pytest.mark.parametrize("no_color, coloured", [("", True), ("1", False)])
def test_colour_on_a_terminal(no_color, coloured):
    shown = on_a_terminal("bench scna", NO_COLOR=no_color)
    assert b"unknown primitive" in shown
    assert bool(re.search(rb"\x1b\[\d+m", shown)) == coloured


def test_progress_on_a_terminal():
    shown = on_a_terminal("bench copy --n 10,20 --samples 1")
    assert b"] 1/2" in shown and b"] 2/2" in shown


def test_a_missing_loader_says_what_to_install(tmp_path):
    for name in ("libvulkan.so", "libvulkan.so.1"):
        (tmp_path / name).write_text("not a library")
    assert "install libvulkan1" in run("devices", code=3, env={"LD_LIBRARY_PATH": str(tmp_path)}).stderr


def test_the_published_schema_is_the_tools_own():
    assert run("schema").stdout == SCHEMA.read_text()
    jsonschema.Draft7Validator.check_schema(json.loads(SCHEMA.read_text()))


def test_every_shipped_experiment_satisfies_the_schema():
    texts = [path.read_text() for path in (ROOT / "configs").glob("*.json")]
    texts += re.findall(r"```json\n(.*?)```", (ROOT / "docs" / "experiments.md").read_text(), re.DOTALL)
    assert len(texts) >= 4
    for text in texts:
        jsonschema.validate(json.loads(text), json.loads(SCHEMA.read_text()))


@pytest.mark.parametrize("experiment, valid", [
    ({"defaults": {"primitive": "compact+scan"}, "experiments": {"below": [1, "median"]}}, True),
    ({"experiments": [{"primitive": ["scan"], "params": {"ticket": [0, 1]}}]}, True),
    ({"experiments": [{"n": 5}]}, False),
    ({"experiments": []}, False),
    ({"experiments": [{"primitive": "scan", "workgrop": 4}]}, False),
    ({"experiments": [{"primitive": "scan", "type": "u24"}]}, False),
    ({"experiments": [{"primitive": "scan+sort"}]}, False),
    ({"experiments": [{"primitive": "scan", "n": []}]}, False),
])
def test_the_schema_and_the_tool_agree(tmp_path, experiment, valid):
    assert jsonschema.Draft7Validator(json.loads(SCHEMA.read_text())).is_valid(experiment) == valid
    (tmp_path / "e.json").write_text(json.dumps(experiment))
    (run if valid else refused)("run --dry-run", tmp_path / "e.json")


def test_no_two_headers_define_a_type_of_one_name():
    """The linker would silently give both types the inline functions of one."""
    texts = [path.read_text() for path in (ROOT / "app").rglob("*.hpp")]
    names = [(re.search(r"(?m)^namespace (\S+)", text)[1], name) for text in texts
             for name in re.findall(r"(?m)^(?:struct|class|enum class) (\w+) [:{]", text)]
    assert len(names) > 100 and {name for name in names if names.count(name) > 1} == set()


def test_only_the_primitives_name_a_primitive_or_its_own_axes():
    keys = json.loads(SCHEMA.read_text())["definitions"]["axes"]["properties"]
    axes = list(keys)[list(keys).index("type") + 1:list(keys).index("count")]
    primitives = keys["primitive"]["anyOf"][0]["anyOf"][0]["enum"]
    assert "below" in axes and "scan" in primitives
    # These are also a key of the worker's protocol, a column's title, a manifest's step,
    # a CSS class and a number's suffix.
    other_meanings = {("protocol.cpp", "values"), ("advice_sections.cpp", "mode"),
                      ("manifest.cpp", "copy"), ("transfers.cpp", "copy"),
                      ("replay_writer.cpp", "copy"), ("common.js", "row"), ("expression.cpp", "k")}
    named = {(path.name, name) for path in (ROOT / "app").rglob("*.*") if "primitives" not in path.parts
             for name in axes + primitives if f'"{name}"' in path.read_text()}
    assert named <= other_meanings
