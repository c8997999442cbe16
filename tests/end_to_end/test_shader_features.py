"""What users' shaders declare is enabled, or the case is skipped with the lack named."""

import struct
import subprocess

import pytest
from shaders import manifest
from tool import passes, refused, results, under_test_layer

COPY = "if (i < n) target[i] = source[i];"


def with_extension(path, extension):
    shader = path.with_name("k.comp")
    shader.write_text(shader.read_text().replace("460\n", f"460\n#extension {extension} : require\n"))
    return path


def compiled(path, *flags):
    subprocess.run(["glslc", *flags, "k.comp", "-o", "k.spv"], cwd=path.parent, check=True)
    path.write_text(path.read_text().replace("k.comp", "k.spv"))
    return path.with_name("k.spv")


def test_spirv_for_vulkan_1_3_with_its_workgroup_size_by_id(tmp_path):
    path = manifest(tmp_path, "copy", COPY)
    compiled(path, "--target-env=vulkan1.3")
    passes("--n 999 --kernel", path)
    compiled(manifest(tmp_path, "copy", COPY, workgroup=1024), "--target-env=vulkan1.3")
    [result] = results("bench --n 9 --kernel", path, code=3, driver="swiftshader")
    assert "workgroups of 1024 threads" in result["message"]


def test_shared_memory_that_starts_zeroed(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) target[i] = source[i] + zeros[i % 64];",
                    declarations="shared uint zeros[64] = {};")
    passes("--n 999 --kernel", with_extension(path, "GL_EXT_null_initializer"))


def test_float_atomics_run_where_the_device_has_them(tmp_path):
    path = manifest(tmp_path, "reduce", "if (i < n) atomicAdd(total, source[i]);",
                    {"float source[]": "input", "float total": "output"}, clear=["output"])
    with_extension(path, "GL_EXT_shader_atomic_float")
    [result] = results("bench --n 999 --type f32 --kernel", path, code=3, driver="swiftshader")
    assert "needs VK_EXT_shader_atomic_float, which the device lacks" in result["message"]
    passes("--n 999 --type f32 --kernel", path, driver="lavapipe26")


@pytest.mark.parametrize("extension, body, lack", [
    ("GL_ARB_gpu_shader_fp64", "target[i] = uint(double(source[i]));", "shaderFloat64"),
    ("GL_ARB_gpu_shader_int64", "target[i] = uint(uint64_t(source[i]));", "shaderInt64"),
])
def test_a_feature_that_the_device_lacks_is_named(tmp_path, extension, body, lack):
    path = with_extension(manifest(tmp_path, "copy", "if (i < n) " + body), extension)
    passes("--n 99 --kernel", path)
    [result] = results("bench --n 99 --kernel", path, code=3, driver="lavapipe16",
                       env=under_test_layer(device="mali"))
    assert f"needs {lack}" in result["message"]


def test_invalid_spirv_is_refused_before_any_device_is_needed(tmp_path):
    path = manifest(tmp_path, "copy", COPY)
    module = compiled(path)
    op_return = struct.pack("<I", 1 << 16 | 253)
    module.write_bytes(module.read_bytes().replace(op_return, b""))
    assert "k.spv is not valid SPIR-V" in refused("bench --kernel", path,
                                                  env={"VK_DRIVER_FILES": "/absent"})


def test_a_float_atomic_that_declares_no_capability_needs_its_feature_too(tmp_path):
    path = manifest(tmp_path, "copy", "if (i < n) atomicExchange(target[i], source[i]);",
                    {"float source[]": "input", "float target[]": "output"})
    with_extension(path, "GL_EXT_shader_atomic_float")
    [result] = results("bench --n 9 --type f32 --kernel", path, code=3, driver="swiftshader")
    assert "needs shaderBufferFloat32Atomics" in result["message"]


def test_shared_blocks_overlay_each_other_within_the_limit(tmp_path):
    def with_blocks_of(words):
        return with_extension(manifest(
            tmp_path, "copy", "a[i % 64] = 0; barrier(); if (i < n) target[i] = source[i] + b[i % 64];",
            declarations=f"shared A {{ uint a[{words}]; }}; shared B {{ uint b[{words}]; }};"),
            "GL_EXT_shared_memory_block")

    [result] = results("bench --n 9 --kernel", with_blocks_of(20000), code=3, driver="lavapipe26")
    assert "needs 80000 bytes of shared memory" in result["message"]
    results("bench --n 9 --samples 1 --kernel", with_blocks_of(8000), driver="lavapipe26")
