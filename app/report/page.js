// Draws the charts of an HTML report. Users' text goes only into textContent and the canvases.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const timed = report.results.filter((result) => "median_us" in result);
const COLOURS = ["#2563eb", "#d9480f", "#7048e8", "#0c8599", "#c2255c", "#e8a100", "#5c677d", "#862e9c"];
const CUB_COLOUR = "#4d9a00";
const MOST_BARS = 40;
// The axes besides n that decide the input or the right answer.
const DATA_AXES = document.getElementById("report").dataset.axes.split(" ");
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// The "axis=value" parts of an id, after the primitive, whose axis is wanted.
function idParts(result, wanted) {
  return Object.keys(result.params).filter((axis) => wanted(axis) && result.id.includes(`/${axis}=`))
    .map((axis) => `${axis}=${result.params[axis]}`);
}

function deviceLabel(key) {
  if (report.devices.length === 1) return [];
  return [`on ${key}: ${report.devices.find((device) => device.key === key)?.name ?? ""}`];
}

// Returns a function that adds a figure under this heading, which appears with the first of them.
function section(title) {
  let figures;
  return (caption, className = "") => {
    if (!figures) {
      add(document.getElementById("charts"), "h2", {textContent: title});
      figures = add(document.getElementById("charts"), "div", {className: "figures"});
    }
    const figure = add(figures, "figure", {className});
    add(figure, "figcaption", {textContent: caption});
    return figure;
  };
}

function chart(figure, height, configuration) {
  const frame = add(figure, "div");
  frame.style.height = `${height}px`;
  new Chart(add(frame, "canvas"), configuration);
}

const axis = (text, more = {}) => ({title: {display: true, text}, ...more});
const decades = {callback: (value) => (Number.isInteger(Math.log10(value)) ? value.toExponential() : "")};
const fullLabels = {afterFit: (scale) => { scale.width = Math.min(520, scale.chart.width / 2); }, ticks: {autoSkip: false}};

function drawComparison() {
  const change = (each) => 100 * (each.ratio - 1);
  const shown = (report.comparisons ?? []).filter((each) => each.ratio)
    .sort((a, b) => Math.abs(change(b)) - Math.abs(change(a))).slice(0, MOST_BARS);
  if (shown.length === 0) return;
  const colours = {slower: "#c92a2a", faster: "#2b8a3e", same: "#8a94a3", inconclusive: "#e8a100"};
  const caption = shown.every((each) => each.bounds) ? "99% bounds, largest changes first"
    : "Largest changes first; bars from 0 had too few processes for bounds";
  chart(section("Change in time")(caption, "wide"), 70 + 22 * shown.length, {
    type: "bar",
    data: {
      labels: shown.map((each) => `${each.id}: ${each.verdict}`),
      datasets: [{data: shown.map((each) => (each.bounds ?? [1, each.ratio]).map((ratio) => 100 * (ratio - 1))),
                  backgroundColor: shown.map((each) => colours[each.verdict]), minBarLength: 3}],
    },
    options: {indexAxis: "y", plugins: {legend: {display: false}},
              scales: {x: axis("% (right is slower)", {suggestedMin: -5, suggestedMax: 5}), y: fullLabels}},
  });
}

function drawThroughput() {
  const figure = section("Throughput against n");
  const workload = (result) =>
    [result.primitive, ...idParts(result, (name) => DATA_AXES.includes(name)), ...deviceLabel(result.device)].join(" ");
  const variant = (result) => (result.params.backend === "cub" ? "CUB"
    : idParts(result, (name) => name !== "n" && !DATA_AXES.includes(name)).join(" ") || "gpuprim");
  const points = (results, rate) => [...groupBy(results, (result) => result.params.n)]
    .map(([n, same]) => ({x: n, y: Math.max(...same.map(rate)) / 1e9})).sort((a, b) => a.x - b.x);
  const rate = (result) => result.bytes_per_s;

  for (const [title, results] of groupBy(timed.filter((result) => result.items_per_s > 0), workload)) {
    let variants = groupBy(results, variant);
    if (variants.size > COLOURS.length) {
      variants = groupBy(results, (result) => (variant(result) === "CUB" ? "CUB" : "gpuprim, fastest"));
    }
    const datasets = [...variants].map(([label, same], index) => {
      const colour = label === "CUB" ? CUB_COLOUR : COLOURS[index];
      return {label, data: points(same, rate), borderColor: colour, backgroundColor: colour};
    });
    const ceiling = points(results.filter((result) => result.copy_ratio), (result) => rate(result) / result.copy_ratio);
    if (ceiling.length > 0) {
      datasets.push({label: "copy", data: ceiling, borderColor: "#8a94a3", backgroundColor: "#8a94a3", borderDash: [5, 4]});
    }
    chart(figure(title), 280, {
      type: "line",
      data: {datasets},
      options: {scales: {x: axis("n", {type: "logarithmic", ticks: decades}),
                         y: axis("GB/s", {type: "logarithmic", ticks: {maxTicksLimit: 7}})},
                plugins: {legend: {labels: {boxWidth: 12}}}},
    });
  }
}

function drawHeatMaps() {
  const figure = section("Workgroup × items: median in µs, darker is faster");
  const rest = (result) => [result.primitive, ...idParts(result, (name) => name !== "workgroup" && name !== "items"),
                            ...deviceLabel(result.device)].join(" ");
  for (const [title, results] of groupBy(timed.filter((result) => result.params.items), rest)) {
    if (results.length < 2) continue;
    const values = (name) => [...new Set(results.map((result) => result.params[name]))].sort((a, b) => a - b);
    const best = Math.min(...results.map((result) => result.median_us));
    const table = add(figure(title), "table", {className: "heat"});
    const header = add(table, "tr");
    for (const text of ["workgroup \\ items", ...values("items")]) add(header, "th", {textContent: text});
    for (const workgroup of values("workgroup")) {
      const row = add(table, "tr");
      add(row, "th", {textContent: workgroup});
      for (const items of values("items")) {
        const found = results.find((result) => result.params.workgroup === workgroup && result.params.items === items);
        const cell = add(row, "td", {textContent: found ? Number(found.median_us.toPrecision(4)) : ""});
        if (found) cell.style.background = `hsl(217 85% ${97 - 32 * (best / found.median_us) ** 4}%)`;
      }
    }
  }
}

function drawPasses() {
  const figure = section("Time per pass");
  for (const [primitive, all] of groupBy(timed.filter((result) => result.passes.length > 0), (result) => result.primitive)) {
    const largest = Math.max(...all.map((result) => result.params.n));
    const shown = all.filter((result) => result.params.n === largest).slice(0, MOST_BARS);
    const names = [...new Set(shown.flatMap((result) => result.passes.map((pass) => pass.name)))];
    chart(figure(`${primitive} at n = ${largest}`, "wide"), 110 + 22 * shown.length, {
      type: "bar",
      data: {
        labels: shown.map((result) => [result.id, ...deviceLabel(result.device)].join(" ")),
        datasets: names.map((label, index) => ({
          label, backgroundColor: COLOURS[index % COLOURS.length],
          data: shown.map((result) => result.passes.find((pass) => pass.name === label)?.median_us ?? 0),
        })),
      },
      options: {indexAxis: "y", plugins: {legend: {labels: {boxWidth: 12}}},
                scales: {x: axis("µs", {stacked: true}), y: {stacked: true, ...fullLabels}}},
    });
  }
}

drawComparison();
drawThroughput();
drawHeatMaps();
drawPasses();
document.body.dataset.charts = Object.keys(Chart.instances).length;
