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
REAL_HEADLINE_SIZES = (5 * 10**6, 3 * 10**7)


def workload(result: Json) -> str:
    params = result["params"]
    words = [result["primitive"], params["type"]]
    if params.get("op", "sum") != "sum":
        words.append(params["op"])
    if "values" in params:
        words.append("keys" if params["values"] == "none" else "pairs")
    if params["distribution"] != "uniform":
        words.append(params["distribution"])
    words += [f"{axis}={params[axis]}" for axis in ("row", "segments", "k", "range") if axis in params]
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
    return f"**{text}**" if result["cub_ratio"] < 1 else text


def table(header: list[str], rows: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "\n".join("| " + " | ".join(row) + " |" for row in [header, rule, *rows])


def headline_table(results: list[Json]) -> str:
    return table(["n = 1e8, uniform", "gpuprim, µs", "CUB, µs", "CUB's time over ours"],
                 [[workload(r), f"{r['median_us']:.0f}", f"{cub_us(r):.0f}", f"{r['cub_ratio']:.2f}"]
                  for r in results])


def ratio_table(report: Json) -> str:
    results, [device] = compared(report), report["devices"]
    tie_us = abs(device["empty_region_us"]["cub"] - device["empty_region_us"]["vulkan"])

    def cell(result: Json) -> str:
        is_tie = 0 <= cub_us(result) - result["median_us"] <= tie_us
        return ratio_text(result) + (" (tie)" if is_tie else "")

    sizes = sorted({result["params"]["n"] for result in results})
    cells = {(workload(result), result["params"]["n"]): cell(result) for result in results}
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
    cub_ways = {(workload(r), r["params"]["n"]): r["params"]["algorithm"]
                for r in results if r["params"]["backend"] == "cub"}
    rows = []
    for result in sorted((r for r in results if r["params"]["backend"] == "vulkan"),
                         key=lambda r: -int(r["params"]["n"])):
        name, size = workload(result), result["params"]["n"]
        beside = ["", "", ""]
        if "cub_ratio" in result:
            beside = [f"{cub_us(result):.1f}", cub_ways[name, size], ratio_text(result)]
        rows.append([name, size_text(size), f"{result['median_us']:.1f}", *beside])
    return table(["", "n", "gpuprim, µs", "CUB, µs", "CUB's fastest way", "ratio"], rows)


def summary(report: Json) -> str:
    [device] = report["devices"]
    ratios = [result["cub_ratio"] for result in compared(report)]
    empty = device["empty_region_us"]
    return (f"{device['name']}, {device['driver']}, {device['queue']} queue. Over these "
            f"{len(ratios)} cases the geometric mean is {statistics.geometric_mean(ratios):.2f}; "
            f"CUB is faster in {sum(ratio < 1 for ratio in ratios)}, and the worst is "
            f"{min(ratios):.2f}. An empty region reads {empty['vulkan']:.2f} µs on Vulkan and "
            f"{empty['cub']:.2f} µs on CUDA.")


def bar_chart(results: list[Json]) -> str:
    left, row, top = 190, 26, 44
    unit = round(470 / max(result["cub_ratio"] for result in results))
    bottom = top + row * len(results)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{bottom + 28}" '
             'font-family="sans-serif" font-size="14"><rect width="100%" height="100%" fill="#fff"/>',
             '<text x="12" y="24" font-weight="bold">Speed against CUB on an H100, n = 1e8, uniform '
             '(longer is faster)</text>']
    for index, result in enumerate(results):
        ratio, y = result["cub_ratio"], top + row * index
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


def section(report: Json) -> str:
    return summary(report) + "\n\n" + ratio_table(report)


def real_headline_table(columns: dict[str, Json]) -> str:
    if len({frozenset(r["id"] for r in compared(report)) for report in columns.values()}) != 1:
        sys.exit("the real-world runs do not all have the same cases")
    rows: dict[tuple[str, int], list[str]] = {}
    for result in (result for report in columns.values() for result in compared(report)):
        size = result["params"]["n"]
        if size in REAL_HEADLINE_SIZES and result["params"]["distribution"] != "uniform":
            row = rows.setdefault((workload(result), size), [workload(result), size_text(size)])
            row.append(ratio_text(result))
    return table(["CUB's time over ours", "n", *columns], list(rows.values()))


def draw(folder: pathlib.Path) -> None:
    main = read_report(folder / "h100.json")
    more = read_report(folder / "h100-more.json")
    segments = read_report(folder / "h100-segments.json")
    real = {f"{gpu.upper()}, {queue} queue": read_report(folder / f"{gpu}-real-{queue}.json")
            for gpu in ("h100", "h200") for queue in ("compute", "graphics")}
    headline = [result for result in compared(main) if result["params"]["n"] == HEADLINE_SIZE
                and result["params"]["distribution"] == "uniform"]
    figures = [("README.md", "headline", headline_table(headline)),
               ("README.md", "real", real_headline_table(real)),
               ("docs/performance.md", "ratios", section(main)),
               ("docs/performance.md", "more", ratio_table(more)),
               ("docs/performance.md", "counts", count_table(more["results"])),
               ("docs/performance.md", "segments", segments_table(segments["results"])),
               ("docs/performance.md", "real", "\n\n".join(map(section, real.values())))]
    for path, marker, text in figures:
        fill(path, marker, text)
    (folder / "h100.svg").write_text(bar_chart(headline), encoding="utf-8")


if __name__ == "__main__":
    draw(pathlib.Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "results")
