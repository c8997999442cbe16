"""Turns results/, or the folder given, into the figures of the README and docs/performance.md."""

import json
import pathlib
import re
import statistics
import sys
from typing import Any

Json = dict[str, Any]

ROOT = pathlib.Path(__file__).resolve().parents[1]
HEADLINE_SIZE = 10**8
LEAST_REAL_HEADLINE_SIZE = 5 * 10**6
QUEUES = ("compute", "graphics")


def workload(result: Json) -> str:
    params = result["params"]
    words = [result["primitive"], params["type"]]
    if params.get("op", "sum") != "sum":
        words.append(params["op"])
    if "values" in params:
        words.append("keys" if params["values"] == "none" else "pairs")
    if params["distribution"] != "uniform":
        words.append(params["distribution"])
    if params.get("order") == "descending" and result["primitive"] != "top-k":
        words.append("descending")
    words += [f"{axis}={params[axis]}" for axis in ("row", "segments", "k", "range") if axis in params]
    if params.get("buckets", 256) != 256:
        words.append(f"buckets={params['buckets']}")
    return " ".join(words)


def compared(report: Json) -> list[Json]:
    return [result for result in report["results"] if "cub_ratio" in result]


def cub_us(result: Json) -> float:
    return float(result["median_us"] * result["cub_ratio"])


def size_text(size: int) -> str:
    digits = str(size)
    if len(digits.rstrip("0")) > 2:
        return f"{size:,}"
    return f"{size / 10 ** (len(digits) - 1):g}e{len(digits) - 1}"


def ratio_text(result: Json) -> str:
    text = f"{result['cub_ratio']:.2f}"
    if result.get("cub_tie"):
        return f"{text} (tie)"
    return f"**{text}**" if result["cub_ratio"] < 1 else text


def lead(result: Json) -> float:
    return 1.0 if result.get("cub_tie") else float(result["cub_ratio"])


def gpu_name(report: Json) -> str:
    [device] = report["devices"]
    return str(device["name"])


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rule, *rows])


def headline_table(results: list[Json]) -> str:
    return table(["n = 1e8, uniform", "gpuprim, µs", "CUB, µs", "CUB's time over ours"],
                 [[workload(r), f"{r['median_us']:.0f}", f"{cub_us(r):.0f}", ratio_text(r)]
                  for r in results])


def ratio_table(report: Json) -> str:
    results = compared(report)
    sizes = sorted({result["params"]["n"] for result in results})
    cells = {(workload(result), result["params"]["n"]): ratio_text(result) for result in results}
    names = dict.fromkeys(name for name, _ in cells)
    return table(["n"] + [size_text(size) for size in sizes],
                 [[name] + [cells.get((name, size), "") for size in sizes] for name in names])


def count_table(results: list[Json]) -> str:
    times = {(workload(r), r["params"]["n"], r["params"].get("count")): r["median_us"]
             for r in results if r["params"]["backend"] == "vulkan"}
    small, large = 10**6, HEADLINE_SIZE
    rows = []
    for name in (name for name, _, count in times if count == large):
        direct, indirect = times[name, large, None], times[name, large, large]
        rows.append([name, f"{direct:.1f}", f"{indirect:.1f} ({indirect / direct - 1:+.1%})",
                     f"{times[name, small, None]:.1f}", f"{times[name, large, small]:.1f}"])
    return table(["µs", "n = 1e8", "count = n = 1e8", "n = 1e6", "count = 1e6, n = 1e8"], rows)


def segments_table(results: list[Json]) -> str:
    rows = []
    for result in sorted((r for r in results if r["params"]["backend"] == "vulkan"),
                         key=lambda r: -int(r["params"]["n"])):
        name, size = workload(result), result["params"]["n"]
        beside = ["", "", ""]
        if "cub_ratio" in result:
            beside = [f"{cub_us(result):.1f}", f"`{result['cub_way']}`", ratio_text(result)]
        rows.append([name, size_text(size), f"{result['median_us']:.1f}", *beside])
    return table(["", "n", "gpuprim, µs", "CUB, µs", "CUB's fastest way", "ratio"], rows)


def setup_text(report: Json) -> str:
    [device] = report["devices"]
    empty = device["empty_region_us"]
    return (f"{device['name']}, {device['driver']}, {device['queue']} queue, CUB "
            f"{report['tool']['cub_version']}, commit {report['tool']['commit'][:7]}. An empty region "
            f"reads {empty['vulkan']:.2f} µs on Vulkan and {empty['cub']:.2f} µs on CUDA.")


def summary_table(reports: dict[str, Json]) -> str:
    rows = []
    for name, report in reports.items():
        results = compared(report)
        worst = min(results, key=lambda result: (lead(result), result["cub_ratio"]))
        rows.append([name, str(len(results)), f"{statistics.geometric_mean(map(lead, results)):.2f}",
                     str(sum(lead(result) < 1 for result in results)),
                     f"{ratio_text(worst)}: {workload(worst)}, {size_text(worst['params']['n'])}"])
    return table(["CUB's time over ours", "cases", "geometric mean", "CUB wins", "the worst"], rows)


def ways_table(reports: list[Json]) -> str:
    """The sizes at which each of CUB's ways won a sort."""
    sizes: dict[str, list[int]] = {}
    for result in (result for report in reports for result in compared(report)):
        if result["primitive"] in ("radix-sort", "argsort", "bucket-sort"):
            way = re.sub(r"\[.*", "[LO:HI]", result["cub_way"])
            sizes.setdefault(way, []).append(result["params"]["n"])
    return table(["CUB's fastest way", "sorts", "smallest n", "largest n"],
                 [[f"`{way}`", str(len(won)), size_text(min(won)), size_text(max(won))]
                  for way, won in sorted(sizes.items())])


def queue_table(real: dict[str, dict[str, Json]]) -> str:
    rows: dict[str, list[str]] = {}
    for queues in real.values():
        on_compute = {result["id"]: result["median_us"] for result in compared(queues["compute"])}
        costs: dict[str, list[float]] = {}
        for result in compared(queues["graphics"]):
            costs.setdefault(workload(result), []).append(result["median_us"] / on_compute[result["id"]])
        for name, factors in costs.items():
            rows.setdefault(name, [name]).append(f"{max(factors) - 1:+.0%}")
    return table(["the graphics queue's time, at the worst size", *real], list(rows.values()))


def bar_chart(results: list[Json], gpu: str) -> str:
    left, row, top = 190, 26, 44
    unit = round(470 / max(result["cub_ratio"] for result in results))
    bottom = top + row * len(results)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 28}" '
             'font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="#fff"/>',
             f'<text x="12" y="24" font-weight="bold">Speed against CUB on an {gpu}, n = 1e8, uniform '
             '(longer is faster)</text>']
    for index, result in enumerate(results):
        ratio, y = lead(result), top + row * index
        colour = "#2563eb" if ratio >= 1 else "#d9480f"
        parts += [f'<text x="{left - 8}" y="{y + 15}" text-anchor="end">{workload(result)}</text>',
                  f'<rect x="{left}" y="{y}" width="{unit * ratio:.0f}" height="20" fill="{colour}"/>',
                  f'<text x="{left + unit * max(ratio, 1) + 6:.0f}" y="{y + 15}">{ratio:.2f}×</text>']
    parts += [f'<path d="M{left + unit} {top - 4}V{bottom}" stroke="#111" stroke-dasharray="4 3"/>',
              f'<text x="{left + unit}" y="{bottom + 16}" text-anchor="middle">CUB</text></svg>\n']
    return "\n".join(parts)


def fill(path: str, marker: str, text: str) -> None:
    pattern = re.compile(f"(<!-- {marker} -->\n).*?(<!-- end -->)", re.DOTALL)
    page, found = pattern.subn(lambda match: match[1] + text + "\n" + match[2],
                               (ROOT / path).read_text(encoding="utf-8"))
    if found != 1:
        sys.exit(f"{path} needs one '{marker}' marker")
    (ROOT / path).write_text(page, encoding="utf-8")


def read_report(path: pathlib.Path) -> Json:
    """Refuses a run with a case missing, which could hide a loss and raise the mean."""
    try:
        report: Json = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read {path}: {error}")
    if report.get("interrupted") or report.get("stopped_early"):
        sys.exit(f"{path} is of a run that did not finish")
    for result in report["results"]:
        if result["status"] != "pass":
            sys.exit(f"{path}: {result['id']} did not pass: its status is {result['status']}")
    return report


def section(report: Json, remark: str = "") -> str:
    return setup_text(report) + remark + "\n\n" + ratio_table(report)


def real_headline_table(columns: dict[str, Json]) -> str:
    if len({frozenset(r["id"] for r in compared(report)) for report in columns.values()}) != 1:
        sys.exit("the real-world runs do not all have the same cases")
    rows: dict[tuple[str, int], list[str]] = {}
    for result in (result for report in columns.values() for result in compared(report)):
        size = result["params"]["n"]
        is_real = result["params"]["distribution"] not in ("uniform", "sorted")
        if is_real and size >= LEAST_REAL_HEADLINE_SIZE:
            row = rows.setdefault((workload(result), size), [workload(result), size_text(size)])
            row.append(ratio_text(result))
    return table(["CUB's time over ours", "n", *columns], list(rows.values()))


def example_text(path: pathlib.Path) -> str:
    """The command, and its output down to the end of the table."""
    verdict, cases, *_ = path.read_text(encoding="utf-8").split("\n\n")
    lines = [line for line in verdict.splitlines() if not line.startswith("Started")]
    return "\n".join(["```console", *lines, "", cases, "…", "```"])


def take_faster_cub(main: Json, other: Json) -> str:
    """Puts in the main run each of the other's cases whose CUB is faster and whose ratio is lower."""
    theirs = {result["id"]: result for result in compared(other)}
    for result in compared(main):
        rival = theirs.get(result["id"], result)
        if cub_us(rival) < cub_us(result) and rival["cub_ratio"] < result["cub_ratio"]:
            result.update({"cub_tie": False, **rival})
    commit = other["tool"]["commit"]
    source = "" if commit == main["tool"]["commit"] else f", from a run of commit {commit[:7]}"
    return f" Each scan here is against CUB {other['tool']['cub_version']} if that is faster{source}."


def wide_section(report: Json) -> str:
    kinds: dict[str, Json] = {}
    for result in report["results"]:
        params = result["params"]
        layout = " on rows or segments" if "row" in params or "segments" in params else ""
        kind = "any with a count" if "count" in params else result["primitive"] + layout
        kinds.setdefault(kind, {"results": []})["results"].append(result)
    return setup_text(report) + "\n\n" + summary_table(kinds)


def draw(folder: pathlib.Path) -> None:
    reports = {path.stem: read_report(path) for path in sorted(folder.glob("*.json"))}
    other_cubs = [read_report(path) for path in folder.glob("other-cub/*.json")]
    if len({report["tool"]["cub_version"] for report in reports.values()}) != 1:
        sys.exit("the runs are not all against one version of CUB; "
                 "run scripts/reference without --add first")
    # One GPU has every file, and any others have only those of real keys and of drawn settings.
    [first] = [name.removesuffix("-more") for name in reports if name.endswith("-more")]
    gpus = [first] + [name.split("-")[0] for name in reports if name.endswith("-real-compute")]
    main, more, segments, wide, no_profile = (
        reports[first + part] for part in ("", "-more", "-segments", "-wide-compute", "-no-profile"))
    remark = "".join(take_faster_cub(main, other) for other in other_cubs)
    real = {gpu.upper(): {queue: reports[f"{gpu}-real-{queue}"] for queue in QUEUES} for gpu in gpus}
    columns = {f"{gpu}, {queue} queue": real[gpu][queue] for gpu in real for queue in QUEUES}
    drawn = {f"{name.split('-')[0].upper()}, {name.split('-')[-1]} queue": report
             for name, report in reports.items() if "-wide-" in name}
    headline = [result for result in compared(main) if result["params"]["n"] == HEADLINE_SIZE
                and result["params"]["distribution"] == "uniform"]
    summary = summary_table({
        "scan, reduce and the sorts": main, "the other primitives": more,
        "rows, segments and top-k": segments,
        **{f"settings drawn at random, {name}": report for name, report in drawn.items()},
        "with the defaults of an unknown GPU": no_profile,
        **{f"real keys, {name}": report for name, report in columns.items()}})
    commits = ", ".join(sorted({report["tool"]["commit"][:7] for report in reports.values()}))
    source = (f"Each ratio is from one run of one commit ({commits}) with cold caches, "
              f"against CUB {main['tool']['cub_version']}, "
              f"on an {gpu_name(main)} unless it names another GPU.{remark}")
    figures = [("README.md", "example", example_text(folder / "example.txt")),
               ("README.md", "headline", source + "\n\n" + headline_table(headline)),
               ("README.md", "real", real_headline_table(columns)),
               ("README.md", "summary", summary),
               ("docs/performance.md", "wide", wide_section(wide)),
               ("docs/performance.md", "ratios", section(main, remark)),
               ("docs/performance.md", "ways", ways_table([main, more, real[first.upper()]["compute"]])),
               ("docs/performance.md", "more", section(more)),
               ("docs/performance.md", "counts", count_table(more["results"])),
               ("docs/performance.md", "segments",
                setup_text(segments) + "\n\n" + segments_table(segments["results"])),
               ("docs/performance.md", "real", "\n\n".join(map(section, columns.values()))),
               ("docs/performance.md", "no-profile", ratio_table(no_profile)),
               ("docs/performance.md", "queues", queue_table(real))]
    for path, marker, text in figures:
        fill(path, marker, text)
    (folder / "speed.svg").write_text(bar_chart(headline, gpu_name(main)), encoding="utf-8")


if __name__ == "__main__":
    draw(pathlib.Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "results")
