"""Builds and runs the C programs that gpuprim exports."""

import subprocess

from tool import environment

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
VALIDATION = {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
              "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"}


def built(source, *flags):
    program = source.with_suffix("")
    subprocess.run(["cc", "-std=c99", *WARNINGS, *flags, source, "-lvulkan", "-o", program], check=True)
    return program


def output_of(program, code=0, driver="lavapipe8", validated=True, env=None):
    """The layer prints its findings among the program's own lines."""
    env = {**environment(driver), **(VALIDATION if validated else {}), **(env or {})}
    done = subprocess.run([program], capture_output=True, text=True, timeout=300, env=env)
    text = done.stdout + done.stderr
    assert done.returncode == code and "Validation" not in text, text
    return text
