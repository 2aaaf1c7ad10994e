/* global uPlot, element, heading, addChart, axis, short, grey */
/* exported addHistogram, addStays, addResiduals */

const noLine = () => null;
const noPoints = { show: false };
const bars = (width = 1, align = /** @type {0 | 1} */ (0)) => uPlot.paths.bars?.({ size: [width, Infinity], align });
const percents = axis({ size: 46, space: 28, values: (_, splits) => splits.map((x) => `${short(100 * x, 3)}%`) });

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${short(count, 12)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * Adds a small chart. Its draw hook comes after the series.
 * @param {Element} parent
 * @param {{x: [number, number], y: [number, number], axes: uPlot.Axis[], series: uPlot.Series[], draw?: (u: uPlot) => void, height?: number}} spec
 * @param {uPlot.AlignedData} data
 */
function addSmall(parent, { x, y, axes, series, draw, height = 180 }, data) {
  const scales = { x: { time: false, range: () => x }, y: { range: () => y } };
  addChart(parent, { height, padding: [8, 16, 0, 0], scales, axes, series: [{}, ...series], hooks: { draw: draw ? [draw] : [] } }, data);
}

/**
 * Draws a line through points, within the chart.
 * @param {uPlot} u
 * @param {number[][]} points
 * @param {number[]} dashes
 */
function trace(u, points, colour = "#000", dashes = []) {
  const { ctx, bbox } = u;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.beginPath();
  for (const [x, y] of points) ctx.lineTo(u.valToPos(x, "x", true), u.valToPos(y, "y", true));
  Object.assign(ctx, { strokeStyle: colour, lineWidth: 1.5 * devicePixelRatio, lineJoin: "round" }).setLineDash(dashes);
  ctx.stroke();
  ctx.restore();
}

/**
 * @param {Element} grid
 * @param {State} state
 * @param {Histogram} histogram
 * @param {string[] | null} symbols
 */
function addHistogram(grid, state, { from, width, observed, fitted }, symbols) {
  const cell = element(grid, "div");
  heading(cell, state.name, observed.length ? counted(state.rows, "row") : "has no values", state.colour);
  if (!observed.length) return;
  const parts = fitted.length / observed.length;
  const byBin = observed.map((_, k) => (parts ? fitted.slice(k * parts, (k + 1) * parts).reduce((a, b) => a + b) / parts : null));
  const middles = observed.map((_, k) => from + (k + 0.5) * width);
  const labels = symbols && { splits: () => middles, space: 1, values: () => symbols.map((symbol) => [...symbol].slice(0, 40 / symbols.length).join("")) };
  const end = from + width * observed.length;
  addSmall(
    cell,
    {
      x: [from, end],
      y: [0, 1.15 * Math.max(...observed, ...byBin.map(Number), 1e-9)],
      axes: [axis({ size: 28, space: 24 + 7 * short(end, 4).length, ...(width >= 1 && { filter: (_, all) => all.map((x) => (Number.isInteger(x) ? x : null)), values: (_, all) => all.map((x) => (x === null ? "" : short(x, 15))) }), ...labels }), percents],
      series: [
        { paths: bars(symbols ? 0.7 : 0.94), fill: `${state.colour}a0`, width: 0, points: noPoints },
        { paths: noLine, points: { show: parts === 1, size: 6, fill: "#000", stroke: "#000" } },
      ],
      draw: (u) => parts > 1 && trace(u, fitted.map((y, k) => [from + ((k + 0.5) * width) / parts, y])),
    },
    [middles, observed, byBin],
  );
}

/**
 * @param {Element} grid
 * @param {State} state
 * @param {Stays} stays
 */
function addStays(grid, state, { stays, lengths, observed, expected }) {
  const cell = element(grid, "div");
  heading(cell, state.name, counted(stays, "stay"), state.colour);
  if (!lengths) return;
  const wholes = [...Array(10).keys()].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  addSmall(
    cell,
    {
      x: [1, Math.max(...lengths)],
      y: [0, 1.04],
      axes: [axis({ size: 28, label: "rows", incrs: wholes, space: 60 }), percents],
      series: [
        { stroke: state.colour, width: 4, points: noPoints },
        { stroke: "#000", width: 1.5, points: noPoints },
      ],
    },
    [lengths, observed, expected],
  );
}

/**
 * @param {Element} parent
 * @param {Residuals} residuals
 */
function addResiduals(parent, { bands, normal, observed, correlations }) {
  if (!normal.length) {
    element(parent, "p", "There are too few values, or the family has no distribution function.");
    return;
  }
  const grid = element(parent, "div", "", "grid pair");
  const reach = 1.08 * Math.max(-normal[0], ...normal);
  addSmall(
    element(grid, "div"),
    {
      height: 260,
      x: [-reach, reach],
      y: [Math.min(-reach, 1.08 * observed[0]), Math.max(reach, 1.08 * Math.max(...observed))],
      axes: [axis({ size: 28, label: "normal quantile" }), axis({ size: 34, label: "residual" })],
      series: [{ paths: noLine, points: { show: true, size: 4, fill: grey, stroke: grey } }],
      draw: (u) => trace(u, [[-reach, -reach], [reach, reach]]),
    },
    [normal, observed],
  );
  const end = correlations.length + 0.5;
  const top = 1.2 * Math.max(Math.min(...bands), ...correlations.map(Math.abs));
  addSmall(
    element(grid, "div"),
    {
      height: 260,
      x: [0.5, end],
      y: [-top, top],
      axes: [axis({ size: 28, label: "lag", incrs: [1, 2, 5, 10] }), axis({ size: 52, label: "autocorrelation" })],
      series: [{ paths: bars(0.5), fill: grey, width: 0, points: noPoints, fillTo: 0 }],
      draw: (u) => [1, -1].forEach((sign) => trace(u, bands.flatMap((y, k) => [[k + 0.5, sign * y], [k + 1.5, sign * y]]), "#000", [6, 6])),
    },
    [correlations.map((_, k) => k + 1), correlations],
  );
}
