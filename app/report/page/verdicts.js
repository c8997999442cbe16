// The charts that give a report's answer: the changes, the trends, or the ratios to CUB.
"use strict";

const MOST_CHANGES = 12;
const MOST_TRENDS = 12;
const VERDICT_COLOURS = {failed: "bad", slower: "bad", inconclusive: "doubtful", faster: "good", same: "neutral"};
const percent = (ratio) => 100 * (ratio - 1);
const signed = (value, digits) => `${value > 0 ? "+" : ""}${digits === undefined ? value : value.toFixed(digits)}%`;
const verdictColour = (each) => colour(VERDICT_COLOURS[each.verdict] ?? "neutral");
const verdictRank = (each) => Object.keys(VERDICT_COLOURS).indexOf(each.verdict);
const worstFirst = (a, b) => verdictRank(a) - verdictRank(b) || Math.abs(Math.log(b.ratio)) - Math.abs(Math.log(a.ratio));

function drawChanges() {
  const all = (report.comparisons ?? []).filter((each) => each.ratio).sort(worstFirst);
  const shown = all.slice(0, MOST_CHANGES);
  if (shown.length === 0) return;
  const figure = section("lead", all.length > shown.length ? `The ${shown.length} worst of ${all.length} changes in time` : "Changes in time",
    `${shown.every((each) => each.bounds) ? "A bar spans the 99% bounds." : "A bar from 0 had too few processes for bounds."}` +
    " Right is slower, and counts past the dashed threshold.")("", "wide");
  const span = (each) => (each.bounds ?? [1, each.ratio]).map(percent).sort((a, b) => a - b);
  const margins = shown.filter((each) => each.margin).map((each) => 100 * each.margin);
  const place = linearScale(figure, [-1, 1, ...margins, ...shown.flatMap(span)], signed);
  for (const each of shown) {
    const track = row(figure, `${signed(percent(each.ratio), 1)} ${each.verdict}`, each.id);
    const [from, to] = span(each).map(place);
    mark(track, "bar", from, {width: `${to - from}%`, background: verdictColour(each)});
    mark(track, "line", place(0));
    if (each.margin) mark(track, "threshold", place(100 * each.margin));
  }
}

// A dashed upright line before each run that has a new driver.
function driverMarks(trend) {
  return {
    id: "drivers",
    afterDraw({ctx, chartArea, scales}) {
      ctx.save();
      ctx.strokeStyle = colour("ink");
      ctx.setLineDash([4, 4]);
      trend.points.forEach((point, index) => {
        if (index === 0 || point.driver === trend.points[index - 1].driver) return;
        const x = scales.x.getPixelForValue(point.run - 0.5);
        ctx.beginPath();
        ctx.moveTo(x, chartArea.top);
        ctx.lineTo(x, chartArea.bottom);
        ctx.stroke();
      });
      ctx.restore();
    },
  };
}

function drawTrends() {
  const figure = section("lead", "Time from run to run",
    "Dots are runs, and the line is the level without the noise. A dashed line marks a new driver.");
  const all = (report.trends ?? []).filter((trend) => trend.points.length > 1).sort(worstFirst);
  const changed = all.filter((trend) => trend.verdict !== "same" || trend.changes.length > 0);
  const days = report.history?.map((run) => run.started.slice(0, 10)) ?? [];
  const name = (run) => (new Set(days).size === days.length && days[run] ? days[run] : report.history[run]?.file.split("/").pop() ?? "");
  const hasOneDevice = new Set(all.map((trend) => trend.device)).size === 1;
  for (const trend of (changed.length > 0 ? changed : all).slice(0, MOST_TRENDS)) {
    const frame = figure(`${signed(percent(trend.ratio), 1)} ${trend.verdict}: ${trend.id}${hasOneDevice ? "" : ` on ${trend.device}`}`);
    for (const change of trend.changes) {
      add(frame, "p", {className: "quiet", textContent:
        `A ${change.kind} of ${signed(percent(change.ratio), 1)} begins at ${change.file}. ${change.message}`});
    }
    const series = (field) => trend.points.map((point) => ({x: point.run, y: point[field]}));
    chart(frame, 220, {
      type: "scatter",
      data: {datasets: [{data: series("level_us"), showLine: true, pointRadius: 0, borderColor: verdictColour(trend)},
                        {data: series("median_us"), pointRadius: 2, backgroundColor: colour("ink")}]},
      options: {plugins: {legend: {display: false},
                          tooltip: {callbacks: {label: ({parsed}) => `${report.history[parsed.x].file}: ${parsed.y} µs`}}},
                scales: {x: {min: 0, max: report.history.length - 1,
                             ticks: {precision: 0, maxTicksLimit: 4, includeBounds: false, maxRotation: 0, callback: name}},
                         y: axis("µs", {grace: "10%"})}},
      plugins: [driverMarks(trend)],
    });
  }
}

function drawCubRatios() {
  const rated = timed.filter((result) => result.cub_ratio);
  if (rated.length < 2) return;
  const figure = section("lead", "Speed against CUB",
    "Each dot is a case: CUB's time over its own. Right of the line is faster than CUB.")("", "wide");
  const place = linearScale(figure, [0.9, 1.1, ...rated.map((result) => result.cub_ratio)], (value) => `${value}×`);
  const kind = (result) => [result.primitive, ...(report.devices.length > 1 ? [`on ${result.device}`] : [])].join(" ");
  for (const [name, results] of groupBy(rated, rated.length > MOST_CHANGES ? kind : (result) => result.id)) {
    const ratios = results.map((result) => (result.cub_tie ? 1 : result.cub_ratio));
    const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
    const range = ratios.length > 1 ? `: ${ratios.length} cases, from ${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}` : "";
    const track = row(figure, `${mean.toFixed(2)}×`, name + range);
    for (const {id, cub_ratio: ratio, cub_tie: isTie} of results) {
      mark(track, "dot", place(ratio), {background: colour(isTie ? "neutral" : ratio < 1 ? "bad" : "good")},
        `${id}: ${ratio.toFixed(2)}${isTie ? " (tie)" : ""}`);
    }
    mark(track, "line", place(1));
  }
}

drawChanges();
drawTrends();
drawCubRatios();
