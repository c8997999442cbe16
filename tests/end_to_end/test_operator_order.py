"""The scan keeps its operands in order, unless the operator declares that it commutes."""

import numpy as np
import pytest
from tool import results

# This is associative but does not commute. Where the items other than 0 ascend it gives their running
# maximum, so the reference of `--op max` verifies it.
LAST_NONZERO = """
#define Value uint
#define VALUE_WORDS 1
#define IDENTITY 0u
const Element INITIAL = 0u;
Value to_value(Element element, uint index) { return element; }
Element to_element(Value value) { return value; }
Value combine(Value left, Value right) { return right != IDENTITY ? right : left; }
"""

LOOKBACK = "--algorithm lookback --param patience=2"
SCANS = {
    "look-back": f"{LOOKBACK} --param gather=0 --param stall=0,1,3",
    "gather": f"{LOOKBACK} --param gather=1 --param stall=0,3",
    "hierarchical": "--algorithm hierarchical",
}


def scan_with(folder, operator):
    """The arguments of a scan with this operator, on items with short and long gaps of zeros."""
    random = np.random.default_rng(7)
    density = random.choice([0, 0, 0.01, 0.3, 1], 100).repeat(300)
    items = np.arange(1, density.size + 1) * (random.random(density.size) < density)
    np.save(folder / "items.npy", items.astype("u4"))
    (folder / "lib").mkdir()
    (folder / "lib" / "operator.glsl").write_text('#include "lib/element.glsl"\n' + operator)
    return "--op", "max", "--input", folder / "items.npy", "--kernel-dir", folder


def right_on_the_file(words, *more, **options):
    """For each case. The second input does not ascend, so it always fails, but it runs only after the
    file's own answer has been found right."""
    found = results(f"bench scan {words} --workgroup 32 --samples 1 --validate", *more, code=1,
                    **options)
    assert {result["status"] for result in found} == {"wrong"}
    return {"on its second input" in result["message"] for result in found}


@pytest.mark.parametrize("driver", ["lavapipe8", "swiftshader"])
@pytest.mark.parametrize("scan", SCANS)
def test_an_operator_that_does_not_commute(tmp_path, scan, driver):
    # Each thread has several rows, of single items or of vectors.
    assert right_on_the_file(f"{SCANS[scan]} --items 3,8", *scan_with(tmp_path, LAST_NONZERO),
                             driver=driver) == {True}


@pytest.mark.parametrize("scan", ["look-back", "gather"])
def test_it_goes_wrong_if_it_claims_to_commute(tmp_path, scan):
    arguments = scan_with(tmp_path, "#define COMMUTES 1" + LAST_NONZERO)
    assert right_on_the_file(f"{SCANS[scan]} --items 8", *arguments) == {False}
