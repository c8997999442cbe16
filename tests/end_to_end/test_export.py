"""Exported headers, examples and manifests run without gpuprim, or with it again."""

import json
import pathlib
import re
import shutil
import subprocess

import pytest
from programs import WARNINGS, built, output_of
from shaders import changed, manifest
from tool import ROOT, environment, passes, plant, refused, results, run, under_test_layer

KERNELS = ROOT / "configs" / "kernels"
CASES = {
    "scan": "--type f32",
    "reduce": "--op argmin --type i64 --count 3000",
    "radix-sort": "--type f32 --values u64 --order descending",
    "bucket-sort": "--buckets 300 --count",
    "argsort": "--count 4000 --algorithm count-scan-scatter",
    "compact": "--below 2^30 --values u64",
    "histogram": "--buckets 77",
    "run-length": "--distribution runs --count",
    "copy": "--type u64",
    "top-k": "--k 9 --row 1000",
    "compact+radix-sort+reduce": "--bits 3:19 --count 4500",
    "compact+bucket-sort": "--below 100 --count",
}


def exported(folder, words, *more, **options):
    audience = [] if "--portable" in [*words.split(), *more] else ["--for", "device"]
    run("export " + words, *more, *audience, "-o", folder, **options)
    return folder / "example.c"


@pytest.mark.parametrize("primitive, driver", [
    *((primitive, "lavapipe8") for primitive in CASES),
    *((primitive, "swiftshader") for primitive in ("scan", "reduce", "radix-sort", "compact"))])
def test_the_example_and_the_manifest_run(tmp_path, primitive, driver):
    example = exported(tmp_path, f"{primitive} --n 5003 {CASES[primitive]}", driver=driver)
    assert re.search("output is right|runs were right", output_of(built(example), driver=driver))
    count = ["--count", "1234"] if "--count" in CASES[primitive] else []
    [result] = passes("--seed 77 --kernel", tmp_path / "manifest.json", *count, driver=driver)
    assert result["primitive"] == primitive and result["params"]["n"] == 5003


@pytest.mark.parametrize("words, flags", [
    ("histogram --n 5003 --type f64 --range=-1:0.5 --buckets 9000", ""),
    ("reduce --n 5003 --segments giant --count", "--count 99"),
    ("top-k --n 99 --k 0", ""),
    ("argsort --segments {}", "--segments {}")])
def test_variants_are_exported(tmp_path, words, flags):
    offsets = tmp_path / "offsets.txt"
    offsets.write_text("0\n7\n7\n3000\n")
    output_of(built(exported(tmp_path / "out", words.format(offsets))))
    offsets.write_text("0\n2500\n2999\n3000\n")
    passes(f"--seed 77 {flags.format(offsets)} --kernel", tmp_path / "out" / "manifest.json")


def test_the_example_can_fail(tmp_path):
    example = exported(tmp_path, "scan --n 5003")
    header = tmp_path / "scan.h"
    header.write_text(header.read_text().replace("{'n',5003}", "{'n',5002}"))
    assert "output is wrong" in output_of(built(example), code=1)


@pytest.mark.parametrize("words", ["", "--algorithm count-scan-scatter", "--param finish_items=3",
                                   "--algorithm sample-sort"])
def test_a_sort_is_recorded_for_many_frames(tmp_path, words):
    exported(tmp_path, f"radix-sort --n 20011 --values u32 --name sort {words} --count")
    header = (tmp_path / "sort.h").read_text()
    listed = re.findall(r"^ \*   (VkPhysicalDevice\w+)(\.[\w.]+)$", header, re.M)
    assert ("VkPhysicalDeviceVulkan12Features", ".bufferDeviceAddress") in listed
    (tmp_path / "listed_features.h").write_text("".join(
        f"KEEP_ONLY({kind}, VkPhysicalDevice{structure}, " + "".join(
            f"{member} = VK_TRUE, " for name, member in listed if name.endswith(structure)) + ")\n"
        for kind, structure in [("FEATURES_2", "Features2"), ("VULKAN_1_1_FEATURES", "Vulkan11Features"),
                                ("VULKAN_1_2_FEATURES", "Vulkan12Features")]))
    shutil.copy(ROOT / "tests" / "end_to_end" / "frames.c", tmp_path)
    assert "12 frames are right" in output_of(built(tmp_path / "frames.c"))


def test_two_exports_share_a_program_in_c_and_in_cpp(tmp_path):
    exported(tmp_path, "scan --n 100 --name first")
    exported(tmp_path, "--n 100 --name Second --kernel", KERNELS / "padded-sort" / "manifest.json")
    source = """#define VK_NO_PROTOTYPES
        #include "first.h"
        #include "Second.h"
        #include "first.h"
        int main(void) { return first_scratch_size() + Second_scratch_size() == 0; }"""
    for language in (["cc", "-std=c99", "-xc"], ["c++", "-std=c++11", "-xc++"]):
        subprocess.run([*language, *WARNINGS, "-O2", "-"], input=source, text=True, cwd=tmp_path,
                       check=True)
    assert "vkAllocateMemory" not in (tmp_path / "first.h").read_text()


def test_create_names_what_the_device_lacks_unless_the_export_is_portable(tmp_path):
    words = "radix-sort+scan --type u64 --n 5003"
    native = built(exported(tmp_path / "native", words))
    assert "subgroups of 8 lanes" in output_of(native, code=3, driver="lavapipe4")
    portable = built(exported(tmp_path / "portable", words, "--portable"))
    assert "Nothing else is asked" in (tmp_path / "portable" / "radix_sort_scan.h").read_text()
    for driver in ("lavapipe4", "swiftshader"):
        output_of(portable, driver=driver)
    output_of(portable, env=under_test_layer(device="mali"))
    [skipped] = results("bench --kernel", tmp_path / "native" / "manifest.json", driver="lavapipe4",
                        code=3)
    assert "need subgroup 8" in skipped["message"]


def test_a_profile_decides_what_is_exported(tmp_path):
    profile = tmp_path / "profile.json"
    profile.write_text(json.dumps({"format": 1, "choices": [
        {"primitive": "scan", "use": {"algorithm": "hierarchical", "workgroup": 32, "items": 2}}]}))
    exported(tmp_path, "scan --n 640 --profile", profile)
    assert json.loads((tmp_path / "manifest.json").read_text())["passes"][0]["groups"] == [10, 1, 1]


@pytest.mark.parametrize("name", ["scan", "padded-sort", "radix-sort", "subgroup-reduce"])
def test_a_users_shaders_are_exported(tmp_path, name):
    output_of(built(exported(tmp_path, "--n 3001 --kernel", KERNELS / name / "manifest.json")))
    passes("--seed 5 --kernel", tmp_path / "manifest.json")


def test_an_answer_with_ties_is_judged_from_files(tmp_path):
    path = manifest(tmp_path, "reduce", "uint best = 0; for (uint k = 0; k < n; ++k) "
                    "if (source[k] >= source[best]) best = k; if (i == 0) index[0] = best;",
                    {"uint source[]": "input", "uint index[]": "values"}, groups=1,
                    supports={"op": "argmax"}, outputs=["values"], ties="any")
    example = exported(tmp_path / "out", "--n 200 --distribution constant --kernel", path)
    assert "were right" in output_of(built(example))
    passes("--distribution ties --kernel", tmp_path / "out" / "manifest.json")


def test_a_wrong_case_writes_nothing(tmp_path):
    plant(tmp_path, "store_tile", "if (item_count() != 1) original(...);")
    done = run("export copy --n 100 --count --kernel-dir", tmp_path, "-o", tmp_path / "out", code=1)
    assert "count=1" in done.stdout and not (tmp_path / "out").exists()


def test_a_shader_that_does_not_clamp_its_count_is_not_exported(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < count[0]) target[i] = source[i];",
                    {"uint source[]": "input", "uint target[]": "output", "uint count[]": "count"},
                    supports={"type": "u32"})
    done = run("export --n 100 --count --kernel", path, "-o", tmp_path / "out", code=1)
    assert "count=101" in done.stdout
    assert "count=105" in run("check --n 100 --kernel", path, "--format", "csv", code=1).stdout


def test_a_shader_with_subgroup_operations_is_not_called_portable(tmp_path):
    path = KERNELS / "subgroup-reduce" / "manifest.json"
    done = run("export --n 1000 --portable --kernel", path, "-o", tmp_path / "out", code=2)
    assert "subgroup operations" in done.stderr and not (tmp_path / "out").exists()


def test_a_chain_says_how_many_items_are_left(tmp_path):
    example = exported(tmp_path, "compact+radix-sort --n 1000 --count 777 --name new")
    text = example.read_text()
    [answer_bytes] = re.findall(r"buffers.output, (\d+)u", text)
    example.write_text(text.replace("int right = 1;", """int right = 1;
        buffers.scratch.offset += NEW_OUTPUT_COUNT_OFFSET;
        printf("%u are left\\n", *(uint32_t*)download(&gpu, buffers.scratch, 4));"""))
    assert f"{int(answer_bytes) // 4} are left" in output_of(built(example))
    assert 0 < int(answer_bytes) < 4 * 777


def test_an_export_replaces_only_an_exports_files(tmp_path):
    exported(tmp_path, "copy --n 10")
    exported(tmp_path, "copy --n 20")
    assert "being exported" in refused("export --kernel", tmp_path / "manifest.json", "-o", tmp_path)
    (tmp_path / "scan.h").write_text("// my own")
    assert "scan.h was not written by an export" in refused("export scan -o", tmp_path)
    (tmp_path / "other_0_copy.spv").write_text("my own")
    assert "spv was not written" in run("export copy --n 10 --name other -o", tmp_path, code=2).stderr
    assert "not a folder" in refused("export scan -o", tmp_path / "scan.h" / "inside")


def test_a_second_export_leaves_none_of_the_firsts_kernels_or_data(tmp_path):
    exported(tmp_path / "both", "top-k --n 5000 --k 9 --row 4 --name best")
    assert list((tmp_path / "both").glob("*.npy"))
    for name in ("mine.spv", "mine.npy"):
        (tmp_path / "both" / name).write_text("my own")
    for folder in ("both", "alone"):
        exported(tmp_path / folder, "copy --n 10 --name best")
    both, alone = ({path.name for path in (tmp_path / folder).iterdir()} for folder in ("both", "alone"))
    assert both == alone | {"mine.spv", "mine.npy"}


def test_the_example_sees_a_portability_driver(tmp_path):
    icd = json.loads(pathlib.Path(environment()["VK_DRIVER_FILES"]).read_text())
    icd["file_format_version"], icd["ICD"]["is_portability_driver"] = "1.0.1", True
    (tmp_path / "icd.json").write_text(json.dumps(icd))
    example = built(exported(tmp_path / "out", "copy --n 10"))
    assert "Running on" in output_of(example, env={"VK_DRIVER_FILES": str(tmp_path / "icd.json")})


def test_the_memory_model_is_enabled_only_with_its_device_scope(tmp_path):
    lacking = under_test_layer(device="apple")
    example = exported(tmp_path, "histogram --n 1000 --portable --validate", env=lacking)
    assert "vulkanMemoryModelDeviceScope" in (tmp_path / "histogram.h").read_text().split("*/")[0]
    output_of(built(example), env=lacking)


@pytest.mark.parametrize("words, cause", [
    ("scan", "-o DIR"), ("scan --n 1,2 -o x", "one case"), ("scan --n 0 -o x", "at least one item"),
    ("scan --name 3d -o x", "--name"), ("scan --backend cub -o x", "CUB")])
def test_what_cannot_be_exported(tmp_path, words, cause):
    assert cause in refused("export " + words, cwd=tmp_path)


def test_a_pass_may_need_a_subgroup_size_of_its_own(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] + SUBGROUP - 8;")
    passes("--n 100 --kernel", changed(path, subgroup=8))
    [result] = results("bench --n 100 --kernel", changed(path, subgroup=64), code=3)
    assert "needs subgroup 64" in result["message"]


def test_a_second_export_keeps_a_module_that_the_user_put_in_the_manifest(tmp_path):
    run("export copy --n 99 --name k --for device -o", tmp_path)
    [module] = tmp_path.glob("*.spv")
    (tmp_path / "mine.spv").write_bytes(module.read_bytes())
    path = tmp_path / "manifest.json"
    path.write_text(path.read_text().replace(module.name, "mine.spv"))
    run("export scan --n 99 --name k -o", tmp_path)
    assert (tmp_path / "mine.spv").exists()
