"""One exported header serves several families of GPU, and scenes of many sizes."""

import json
import re
import shutil
import subprocess

import pytest
from programs import WARNINGS, built, output_of
from tool import ROOT, passes, plant, refused, run, under_test_layer

HERE = ROOT / "tests" / "end_to_end"
FAMILIES = ["nvidia-hopper", "nvidia", "amd", "intel", "apple", "mali"]
NO_DRIVER = {"VK_DRIVER_FILES": "/nonexistent.json"}


def exported(folder, words, *more, **options):
    """Returns where each variant was verified, which the console and the header must agree on."""
    done = run(f"export {words}", *more, "--name", "k", "-o", folder, **options)
    told = re.findall(r"^  (\S+) +verified (.*)$", done.stdout, re.M)
    assert told == re.findall(r"^ \*   (\S+) +verified (.*)$", (folder / "k.h").read_text(), re.M)
    return dict(told)


def program(folder, name, *flags):
    return built(folder / shutil.copy(HERE / name, folder), *flags)


@pytest.fixture(scope="module")
def for_all(tmp_path_factory):
    """What a build server with a software driver exports by default."""
    folder = tmp_path_factory.mktemp("for_all")
    return folder, exported(folder, "scan --n 13001 --count"), program(folder, "made_up_gpu.c")


def test_a_software_driver_exports_for_every_family(for_all):
    folder, verified, _ = for_all
    assert list(verified) == [*FAMILIES, "portable"]
    assert {verified[family] for family in FAMILIES} == {"only in the simulator"}
    assert verified["portable"].startswith("on llvmpipe")
    example = built(folder / "example.c")
    for driver in ("lavapipe8", "swiftshader"):
        assert "kernels for: portable" in output_of(example, driver=driver)
    passes("--count 99 --kernel", folder / "manifest.json")
    passes("--count 9999 --device sim:amd --kernel", folder / "manifest-amd.json")


@pytest.mark.parametrize("gpu, taken", [
    ("0x10DE 0x2330 32", "nvidia 0"), ("0x10DE 0x2684 32", "nvidia 1"), ("0x1002 0x2330 64", "amd 2"),
    ("0x8086 1 32", "intel 3"), ("0x106B 1 32", "apple 4"), ("0x13B5 1 16", "mali 5"),
    ("0x13B5 1 8", "portable 6"), ("0x5143 1 64", "portable 6"), ("0x1002 1 64 cpu", "portable 6"),
    ("0x10DE 0x2330 32 no-int64", "portable 6"), ("0x1002 1 64 no-pinned-pipelines", "portable 6"),
    ("0x10DE 0x2330 32 portable", "portable 6"), ("0x5143 1 64 amd", "amd 2"),
    ("0x10DE 1 32 amd", "the device cannot run subgroups of 64 lanes"),
    ("0x10DE 1 32 voodoo", "this header has no kernels of that name")])
def test_a_device_takes_the_best_kernels_that_it_can_run(for_all, gpu, taken):
    folder, _, made_up_gpu = for_all
    assert subprocess.check_output([made_up_gpu, *gpu.split()], cwd=folder, text=True).startswith(taken)
    if found := re.fullmatch(r"\w+ ([0-5])", taken):
        manifest = json.loads((folder / f"manifest-{FAMILIES[int(found[1])]}.json").read_text())
        for each in manifest["passes"]:
            assert (folder / each["shader"]).read_bytes() in (folder / "got.bin").read_bytes()


@pytest.mark.parametrize("compiler", [
    "cc -std=c99 -xc", "c++ -std=c++11 -xc++", "clang-19 -std=c99 -xc", "clang-19 -std=c++20 -xc++",
    "x86_64-w64-mingw32-gcc -std=c99 -xc", "x86_64-w64-mingw32-g++ -std=c++17 -xc++"])
def test_the_header_compiles_without_warnings(for_all, tmp_path, compiler):
    if not shutil.which(compiler.split()[0]):
        pytest.skip("that compiler is not installed")
    for name in ("vulkan", "vk_video"):
        (tmp_path / name).symlink_to(f"/usr/include/{name}")
    source = """#include "k.h"
        int run(k_kernels* kernels, k_create_info* info, VkCommandBuffer commands, k_buffers* buffers) {
          if (k_create(kernels, info)) return 0;
          k_record_setup(kernels, commands, buffers);
          k_record(kernels, commands, buffers);
          return 1;
        }\n"""
    subprocess.run([*compiler.split(), *WARNINGS, "-O2", "-I.", "-I", for_all[0], "-c", "-", "-oa.o"],
                   input=source, text=True, cwd=tmp_path, check=True)


@pytest.mark.parametrize("words", [
    "radix-sort --values u32 --for device", "radix-sort --values u32 --portable",
    "radix-sort --values u32 --algorithm sample-sort --for device",
    "scan --mode exclusive --for device"])
def test_the_capacity_changes_from_frame_to_frame(tmp_path, words):
    exported(tmp_path, f"{words} --n 40009 --count")
    assert "All frames are right" in output_of(program(tmp_path, "scenes.c"))


def test_an_argsort_may_write_its_indices_over_keys_of_their_size(tmp_path):
    exported(tmp_path, "argsort --n 40009 --count --for device")
    assert "All frames are right" in output_of(program(tmp_path, "scenes.c", "-DARGSORT"))
    for key, is_allowed in (("f32", True), ("u64", False)):
        exported(tmp_path, f"argsort --n 99 --type {key} --for device")
        assert ("IN PLACE" in (tmp_path / "k.h").read_text()) == is_allowed


def test_kernels_that_were_only_simulated_run_on_a_device(tmp_path):
    verified = exported(tmp_path, "radix-sort --values u32 --n 60013 --count --for mali", env=NO_DRIVER)
    assert verified == {"mali": "only in the simulator, on up to 50021 items"}
    scenes = program(tmp_path, "scenes.c")
    assert "need a GPU" in output_of(scenes, code=3, driver="lavapipe16")
    as_gpu = under_test_layer(device="amd", as_gpu=1)
    assert "right with mali" in output_of(scenes, driver="lavapipe16", env=as_gpu)


def test_a_family_whose_gpu_is_here_is_verified_on_it(tmp_path):
    as_gpu = under_test_layer(device="mali", as_gpu=1)
    assert exported(tmp_path, "copy --n 99 --for mali,amd", env=as_gpu) == {
        "amd": "only in the simulator", "mali": "on pretended mali"}
    assert "kernels for: mali" in output_of(built(tmp_path / "example.c"), env=as_gpu)
    assert exported(tmp_path, "copy --n 99", env=as_gpu) == {"device": "on pretended mali"}
    assert [path.name for path in tmp_path.glob("manifest*")] == ["manifest.json"]
    assert len(list(tmp_path.glob("*.spv"))) == 1


def test_with_no_driver_even_the_portable_kernels_are_simulated(tmp_path):
    assert exported(tmp_path, "copy --n 3e6 --portable", env=NO_DRIVER) == {
        "portable": "only in the simulator, on up to 50021 items, in the form that takes a count"}
    assert "output is right" in output_of(built(tmp_path / "example.c"))
    run("export copy --n 99 --for device -o", tmp_path, env=NO_DRIVER, code=3)


def test_a_large_answer_does_not_make_the_simulator_run_the_whole_capacity(tmp_path):
    assert exported(tmp_path, "top-k --k 1100 --n 60000 --count --for apple") == {
        "apple": "only in the simulator, on up to 50021 items"}


def test_a_family_that_cannot_run_the_case_is_left_out_unless_it_was_named(tmp_path):
    words = "reduce --type f64 --n 99"
    assert list(exported(tmp_path / "out", words)) == [*FAMILIES[:4], "portable"]
    assert "output is right" in output_of(built(tmp_path / "out" / "example.c"))
    run(f"export {words} --for amd,mali -o", tmp_path / "named", code=3)
    assert not (tmp_path / "named").exists()


def test_shaders_with_no_portable_form_still_run_where_they_were_exported(tmp_path):
    path = ROOT / "configs" / "kernels" / "subgroup-reduce" / "manifest.json"
    verified = exported(tmp_path, "--n 3001 --kernel", path)
    assert "portable" not in verified and {"amd", "device"} <= set(verified)
    assert "kernels for: device" in output_of(built(tmp_path / "example.c"))


def test_a_profile_goes_to_the_family_that_it_was_tuned_on(tmp_path):
    profile = tmp_path / "profile.json"
    profile.write_text(json.dumps({
        "format": 1, "device": {"name": "an RTX 4090", "vendor_id": 0x10DE, "device_id": 0x2684},
        "choices": [{"primitive": "copy", "use": {"algorithm": "tiles", "workgroup": 32, "items": 2}}]}))
    verified = exported(tmp_path, "copy --n 640 --for nvidia,portable --profile", profile)
    assert [name for name, words in verified.items() if "your profile" in words] == ["nvidia"]
    assert json.loads((tmp_path / "manifest-nvidia.json").read_text())["passes"][0]["groups"][0] == 10
    assert "an RTX 4090" in refused("export copy --for amd --profile", profile, "-o", tmp_path)


@pytest.mark.parametrize("function, body, words, blamed", [
    ("store_tile", "if (SUBGROUP != 64) original(...);", "copy --n 99", "did not pass for amd\n"),
    ("store_tile", "if (item_count() != 1009) original(...);",
     "copy --n 20011 --count --portable", "planned-for=10000"),
    ("item_count", "return args.capacity == 17153 ? Words(args.count).at[0] : original();",
     "copy --n 20011 --count --portable", "planned-for=20011"),
    # No sort but one in place has a kernel that stores whole tiles.
    ("store_tile", "", "radix-sort --n 99 --portable", "in-place")])
def test_a_fault_in_any_form_of_the_kernels_stops_the_export(tmp_path, function, body, words, blamed):
    plant(tmp_path, function, body)
    done = run(f"export {words} --kernel-dir", tmp_path, "-o", tmp_path / "out", code=1)
    assert blamed in done.stdout + done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("words, has_capacity", [
    ("histogram --count", True), ("scan --row 100 --count", True), ("reduce --row 100 --count", False),
    ("scan --segments giant --count", False), ("scan", False)])
def test_the_capacity_is_offered_only_where_the_buffers_scale(tmp_path, words, has_capacity):
    exported(tmp_path, f"{words} --n 13001 --for device")
    assert ("uint64_t capacity;\n} k_buffers" in (tmp_path / "k.h").read_text()) == has_capacity


@pytest.mark.parametrize("words, cause", [
    ("--for nvida", "nvidia"), ("--for amd --portable", "--for portable"),
    ("--for device --device sim", "needs a real device")])
def test_what_for_refuses(tmp_path, words, cause):
    assert cause in refused(f"export scan {words} -o x", cwd=tmp_path)
