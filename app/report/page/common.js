// What the charts of an HTML report share. Users' text goes only into text nodes and the canvases.
"use strict";

const report = JSON.parse(document.getElementById("report").textContent);
const timed = report.results.filter((result) => "median_us" in result);
// The axes besides n that decide the input or the right answer.
const DATA_AXES = document.getElementById("report").dataset.axes.split(" ");
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.plugins.legend.labels.boxWidth = 12;

function add(parent, tag, properties = {}, style = {}) {
  const element = Object.assign(document.createElement(tag), properties);
  Object.assign(element.style, style);
  return parent.appendChild(element);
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

// Returns a function that adds a figure under this heading, which appears with the first of them.
function section(place, title, explanation = "") {
  let figures;
  return (caption, className = "") => {
    if (!figures) {
      const parent = document.getElementById(place);
      add(parent, "h2", {textContent: title});
      add(parent, "p", {className: "quiet", textContent: explanation});
      figures = add(parent, "div", {className: "figures"});
    }
    const figure = add(figures, "figure", {className});
    add(figure, "figcaption", {textContent: caption});
    document.body.dataset.charts = document.querySelectorAll("figure").length;
    return figure;
  };
}

function chart(figure, height, configuration) {
  new Chart(add(add(figure, "div", {}, {height: `${height}px`}), "canvas"), configuration);
}

const axis = (text, more = {}) => ({title: {display: true, text}, ...more});

// Adds a row of a bar chart, and returns its track.
function row(figure, figureText, label) {
  const line = add(figure, "div", {className: "row"});
  const text = add(line, "div", {className: "label"});
  add(text, "b", {textContent: figureText});
  text.append(label);
  return add(line, "div", {className: "track"});
}

// Adds the ticks of a linear scale that takes in the values, and returns where a value lies on it.
function linearScale(figure, values, tickText) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const [low, high] = [least - 0.08 * (most - least), most + 0.08 * (most - least)];
  const decade = 10 ** Math.floor(Math.log10((high - low) / 6));
  const step = decade * [1, 2, 5, 10].find((factor) => (high - low) / (decade * factor) <= 6);
  const place = (value) => 100 * (value - low) / (high - low);
  const track = row(figure, "", "");
  track.classList.add("scale");
  for (let tick = Math.ceil(low / step); tick * step <= high; ++tick) {
    const value = Number((tick * step).toPrecision(10));
    if (Math.abs(place(value) - 50) < 46) add(track, "span", {textContent: tickText(value)}, {left: `${place(value)}%`});
  }
  return place;
}

function mark(track, className, percent, style = {}, title = "") {
  return add(track, "div", {className, title}, {left: `${percent}%`, ...style});
}
