"""Picks the cases of `gpuprim check` that a mutant of a built-in kernel meets, in stages.

Nearly all of the time goes to compiling, and the cases of a series share their kernels. So a stage
is a few whole series, and each is part of the plain `check` of its primitive.
"""

import fnmatch
import functools
import re
from collections.abc import Callable, Iterator

from mutants import ROOT

STAGES = ["narrow", "middle", "wide"]
NARROW_PRIMITIVES = 2
NARROW_SERIES = 4

# Those that cost least and tell most come first.
PRIMITIVES = ["scan", "reduce", "compact", "run-length", "histogram", "copy", "bucket-sort",
              "radix-sort", "argsort", "top-k"]

# For each kernel, a pattern that is found in the id of every case that may run it.
USERS = {
    "copy/*": "^copy/",
    "histogram/*": "^histogram/|^bucket-sort/.*=(counting/.*values=none|onesweep)",
    "planning/clear.comp": "",
    "planning/grids.comp": "/count=",
    "reduce/collect.comp": "^reduce/.*=collect/",
    "reduce/rows.comp": "^reduce/.*=rows/|^top-k/.*=select/",
    "reduce/single_pass.comp": "^reduce/.*=single-pass/",
    "reduce/tiles.comp": "^reduce/.*=hierarchical/",
    "scan/lookback.comp": "^scan/.*=lookback/",
    "scan/*": "^scan/.*=hierarchical/|^(compact|run-length)/.*=count-scan-scatter/",
    "segments/scan.comp": "^scan/.*=(segmented-|rows/)",
    "segments/reduce.comp": "^reduce/.*=segmented-",
    "segments/*": "=segmented-carry/",
    "select/lookback.comp": "^(compact|run-length)/.*=lookback/|=threshold/",
    "select/*": "^(compact|run-length)/.*=count-scan-scatter/",
    "sort/common/bucket_offsets.comp": "^bucket-sort/",
    "sort/common/histogram.comp": "sort/.*=(onesweep|row-onesweep|counting)/",
    "sort/count_scan_scatter/*": "sort/.*=count-scan-scatter/",
    "sort/counting/many/*": "=(counting|onesweep)/buckets=(257|[3-9]\\d\\d|\\d{4,})/",
    "sort/counting/*": "sort/.*=counting/",
    "sort/interpolation/*": "=interpolation",
    "sort/merge/rows.comp": "=merge/.*/row=",
    "sort/merge/*": "=merge/",
    "sort/onesweep/*": "sort/.*=(row-)?onesweep/",
    "sort/rank/*": "sort/.*=rank/",
    "sort/sample_sort/*": "sort/.*=sample-sort/",
    "sort/top_digits/*": "sort/.*/finish_items=[1-9]",
    "top_k/select.comp": "^top-k/.*=select/",
    "top_k/rows.comp": "^top-k/.*=rows/",
    "top_k/threshold/*": "=threshold/",
    "top_k/take.comp": "^top-k/(?!.*=(select|rows|threshold)/)",
}

# The series that the narrow stage prefers, for a file that only some of its users depend on.
PREFERRED = {
    "histogram/even_bins.glsl": "/range=",
    "lib/lookback.glsl": "stall=[1-9]",
    "select/compact.glsl": "^compact/",
    "select/run_length.glsl": "^run-length/",
    "sort/common/indices.glsl": "^argsort/",
    "sort/common/scatter/repair.glsl": "misrank=1",
    "sort/common/scatter/store_by_run.glsl": "aligned_runs=1|=counting/(?!.*values=none)",
    "sort/common/scatter/whole_pairs.glsl": "rounds=[1-9]",
    "sort/counting/fill.comp": "values=none",
    "sort/counting/scatter.comp": "=counting/(?!.*values=none)",
    "sort/onesweep/gather.glsl": "gather=1",
    "sort/onesweep/look_back.glsl": "gather=0",
    "sort/onesweep/recount.glsl": "stall=[1-9]",
    "top_k/threshold/candidates.glsl": "=threshold/",
    "top_k/threshold/way_out.glsl": "missample=[12]",
}

# The ids of a series' cases, by what they have in common.
Series = dict[str, list[str]]


@functools.cache
def files_of(kernel: str) -> set[str]:
    text = (ROOT / "kernels" / kernel).read_text(encoding="utf-8")
    return {kernel}.union(*map(files_of, re.findall(r'(?m)^#include "(.*)"', text)))


def users_of(file: str) -> str:
    kernels = (str(path.relative_to(ROOT / "kernels")) for path in ROOT.glob("kernels/**/*.comp"))
    return "|".join({next(users for glob, users in USERS.items() if fnmatch.fnmatch(kernel, glob))
                     for kernel in kernels
                     if not kernel.startswith(("harness/", "export/")) and file in files_of(kernel)})


def series_of(ids: list[str], users: str) -> Series:
    series: Series = {}
    for case in filter(re.compile(users).search, ids):
        key = re.sub(r"/(n|distribution|k)=[^/]*|(?<=/count=)\d+|(?<=/row=)\d+|(?<=/segments=)[^/]*",
                     "", case)
        series.setdefault(key, []).append(case)
    return series


def covering(keys: list[str]) -> list[str]:
    """A few series that between them have every value of every axis, the most telling first."""
    chosen: list[str] = []
    unmet = {value for key in keys for value in key.split("/")}
    while unmet:
        # Among equals, a series with fewer items for each thread compiles faster.
        chosen.append(max(keys, key=lambda key: (len(unmet.intersection(key.split("/"))),
                                                 bool(re.search("/items=[1-4]/", key)))))
        unmet.difference_update(chosen[-1].split("/"))
    return chosen


def batches(file: str, ids_of: Callable[[str], list[str]]) -> Iterator[tuple[str, str, list[str]]]:
    """Yields a stage, a primitive and case ids. No case comes twice, and no user is left out."""
    users = users_of(file)
    found = {name: series for name in PRIMITIVES if (series := series_of(ids_of(name), users))}
    preferred = {name: keys for name, series in found.items()
                 if (keys := [key for key in series if re.search(PREFERRED.get(file, ""), key)])}
    narrow = list((preferred or {name: list(series) for name, series in found.items()}).items())
    plan = [("narrow", name, covering(keys)[:NARROW_SERIES])
            for name, keys in narrow[:NARROW_PRIMITIVES]]
    plan += [("middle", name, covering(list(series))) for name, series in found.items()]
    plan += [("wide", name, list(series)) for name, series in found.items()]
    for stage, name, keys in plan:
        if ids := [case for key in keys for case in found[name].pop(key, [])]:
            yield stage, name, ids
