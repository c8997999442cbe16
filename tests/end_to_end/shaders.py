"""Writes small shaders and their manifests, as a user would."""

import json

HEAD = """#version 460
layout(local_size_x = {workgroup}) in;
{buffers}
layout(push_constant) uniform Push {{ uint n; }};
{declarations}
void main() {{ uint i = gl_GlobalInvocationID.x;
"""


def manifest(folder, primitive, body, buffers=None, groups="ceil(n / 64)", workgroup=64,
             declarations="", **keys):
    """One pass. `buffers` maps each GLSL declaration to what is bound to it."""
    buffers = buffers or {"uint source[]": "input", "uint target[]": "output"}
    blocks = " ".join(f"layout(binding = {index}) buffer B{index} {{ {declaration}; }};"
                      for index, declaration in enumerate(buffers))
    (folder / "k.comp").write_text(
        HEAD.format(workgroup=workgroup, buffers=blocks, declarations=declarations) + body + "\n}\n")
    step = {"shader": "k.comp", "groups": groups, "bindings": list(buffers.values()), "push": ["n"]}
    (folder / "m.json").write_text(json.dumps({"primitive": primitive, "passes": [step], **keys}))
    return folder / "m.json"


def line_of(folder, text):
    """Such as k.comp:7, for the line of the shader that holds `text`."""
    lines = (folder / "k.comp").read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return f"k.comp:{number}"


def changed(path, keys=None, **pass_keys):
    """Sets keys of a manifest, and of its first pass."""
    content = json.loads(path.read_text())
    content["passes"][0].update(pass_keys)
    path.write_text(json.dumps({**content, **(keys or {})}))
    return path
