// The charts of the times themselves: throughput, shapes and passes.
"use strict";

const VARIANT_COLOURS = ["#2563eb", "#9c36b5", "#74b3ff", "#e599f7", "#1b2f80", "#8d6e63"];
const MOST_PASS_ROWS = 8;

// The "axis=value" parts of an id whose axis is wanted. What every case has, such as a seed, says nothing.
const varies = new Map();
function idParts(result, wanted) {
  return Object.keys(result.params).filter((name) => {
    if (!varies.has(name)) varies.set(name, timed.some((other) => other.params[name] !== result.params[name]));
    return wanted(name) && varies.get(name) && result.id.includes(`/${name}=`);
  }).map((name) => `${name}=${result.params[name]}`);
}

const deviceLabel = (result) => (report.devices.length > 1 ? [`on ${result.device}`] : []);

function drawThroughput() {
  const figure = section("charts", "Throughput against n");
  const workload = (result) => [result.primitive, ...idParts(result, (name) => DATA_AXES.includes(name))].join(" ");
  const variant = (parts) => (result) =>
    [result.params.backend === "cub" ? "CUB" : parts(result).join(" ") || "gpuprim", ...deviceLabel(result)].join(" ");
  const rated = timed.filter((result) => result.items_per_s > 0);
  // A variant has one colour on the whole page. With too many, only the fastest is drawn.
  let variantOf = variant((result) => idParts(result, (name) => name !== "n" && !DATA_AXES.includes(name)));
  const coloured = () => [...groupBy(rated, variantOf).keys()].filter((label) => label !== "CUB");
  if (coloured().length > VARIANT_COLOURS.length) variantOf = variant(() => ["gpuprim, fastest"]);
  const labels = coloured();
  const points = (results, rate) => [...groupBy(results, (result) => result.params.n)]
    .map(([n, same]) => ({x: n, y: Math.max(...same.map(rate)) / 1e9})).sort((a, b) => a.x - b.x);
  const rate = (result) => result.bytes_per_s;
  const line = (label, data, shade, more = {}) => ({label, data, borderColor: shade, backgroundColor: shade, ...more});
  const decades = {callback: (value) => (Number.isInteger(Math.log10(value)) ? value.toExponential() : "")};

  for (const [title, results] of groupBy(rated, workload)) {
    if (points(results, rate).length < 2) continue;
    const datasets = [...groupBy(results, variantOf)].slice(0, VARIANT_COLOURS.length + 1).map(([label, same]) =>
      line(label, points(same, rate), label === "CUB" ? colour("ink") : VARIANT_COLOURS[labels.indexOf(label) % VARIANT_COLOURS.length]));
    const ceiling = points(results.filter((result) => result.copy_ratio), (result) => rate(result) / result.copy_ratio);
    if (ceiling.length > 1) datasets.push(line("a plain copy", ceiling, "#c9ced6", {borderDash: [5, 4], pointRadius: 0}));
    chart(figure(title), 260, {
      type: "line",
      data: {datasets},
      options: {scales: {x: axis("n", {type: "logarithmic", ticks: decades}),
                         y: axis("GB/s", {type: "logarithmic", ticks: {maxTicksLimit: 7}})}},
    });
  }
}

function drawHeatMaps() {
  const figure = section("charts", "Workgroup size against items for each thread", "The median in µs. Darker is faster.");
  const rest = (result) => [result.primitive, ...idParts(result, (name) => name !== "workgroup" && name !== "items"),
                            ...deviceLabel(result)].join(" ");
  for (const [title, results] of groupBy(timed.filter((result) => result.params.items), rest)) {
    if (results.length < 2) continue;
    const values = (name) => [...new Set(results.map((result) => result.params[name]))].sort((a, b) => a - b);
    const best = Math.min(...results.map((result) => result.median_us));
    const table = add(figure(title), "table", {className: "heat"});
    const header = add(table, "tr");
    for (const text of ["items:", ...values("items")]) add(header, "th", {textContent: text});
    for (const workgroup of values("workgroup")) {
      const cells = add(table, "tr");
      add(cells, "th", {textContent: workgroup});
      for (const items of values("items")) {
        const found = results.find((result) => result.params.workgroup === workgroup && result.params.items === items);
        const cell = add(cells, "td", {textContent: found ? Number(found.median_us.toPrecision(3)) : ""});
        if (found) cell.style.background = `hsl(187 70% ${97 - 40 * (best / found.median_us) ** 4}%)`;
      }
    }
  }
}

function drawPasses() {
  const figure = section("charts", "Time of each pass");
  const total = (result) => result.passes.reduce((sum, pass) => sum + pass.median_us, 0);
  for (const [primitive, all] of groupBy(timed.filter((result) => result.passes.length > 1), (result) => result.primitive)) {
    const largest = Math.max(...all.map((result) => result.params.n));
    const shown = all.filter((result) => result.params.n === largest).slice(0, MOST_PASS_ROWS);
    const frame = figure(`${primitive} at n = ${largest}`, "wide");
    const longest = Math.max(...shown.map(total));
    for (const result of shown) {
      const label = [...idParts(result, (name) => name !== "n"), ...deviceLabel(result)].join(" ");
      const track = row(frame, `${total(result).toFixed(1)} µs`, label);
      let start = 0;
      for (const {name, median_us: time} of result.passes) {
        mark(track, "pass", 100 * start / longest, {width: `${100 * time / longest}%`}, `${name}: ${time} µs`).textContent = name;
        start += time;
      }
    }
  }
}

drawThroughput();
drawHeatMaps();
drawPasses();
