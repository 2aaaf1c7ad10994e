/* global uPlot */
/* exported byId, element, heading, addChart, removeChart, axis, short, spoken, grey */

const grey = "#555";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Adds an element. Its text is never read as markup.
 * @param {Element} parent
 * @param {string} tag
 */
function element(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/**
 * A bare number is no clear name for a state.
 * @param {string} name
 */
const spoken = (name) => (/^\d+$/.test(name) ? `state ${name}` : name);

/**
 * @param {Element} parent
 * @param {string} title
 */
function heading(parent, title, note = "", colour = "") {
  const h = element(parent, "h3");
  if (colour) element(h, "span", "", "swatch").style.background = colour;
  h.append(colour ? ` ${spoken(title)}` : title);
  if (note) element(h, "small", ` · ${note}`);
}

/** @param {number} x */
const short = (x, digits = 6) =>
  x !== 0 && (Math.abs(x) >= 1e15 || Math.abs(x) < 1e-4)
    ? Number(x.toPrecision(digits)).toExponential()
    : x.toLocaleString("en", { maximumSignificantDigits: digits, useGrouping: Math.abs(x) >= 1e4 });

/**
 * @param {uPlot.Axis} more
 * @returns {uPlot.Axis}
 */
const axis = (more = {}) => ({
  stroke: grey,
  font: "12px system-ui, sans-serif",
  labelFont: "12px system-ui, sans-serif",
  labelSize: 18,
  grid: { stroke: "#eee", width: 1 },
  ticks: { stroke: "#ccc", width: 1, size: 4 },
  values: (_, splits) => splits.map((x) => short(x, 15)),
  ...more,
});

/** @type {Map<Element, uPlot>} */
const charts = new Map();

const resizer = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const chart = charts.get(target);
    if (chart && target.clientWidth && target.clientWidth !== chart.width) chart.setSize({ width: target.clientWidth, height: chart.height });
  }
});

/**
 * Adds a chart that keeps to its parent's width.
 * @param {Element} parent
 * @param {Omit<uPlot.Options, "width">} options
 * @param {uPlot.AlignedData} data
 */
function addChart(parent, options, data) {
  const box = element(parent, "div");
  const chart = new uPlot({ width: box.clientWidth, legend: { show: false }, cursor: { show: false }, ...options }, data, box);
  charts.set(box, chart);
  resizer.observe(box);
  return chart;
}

/** @param {uPlot} chart */
function removeChart(chart) {
  const box = /** @type {Element} */ (chart.root.parentElement);
  resizer.unobserve(box);
  charts.delete(box);
  chart.destroy();
}
