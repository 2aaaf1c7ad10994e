/* global byId, element, heading, addChart, removeChart, axis, short, spoken */
/* exported Timeline */

/** @param {string | null} text */
const decode = (text) => Uint8Array.from(atob(text ?? ""), (c) => c.charCodeAt(0));

/** The plots over time, which zoom and are pointed at together. Their x is the row, from 1. */
class Timeline {
  /** @param {Plots} plots */
  constructor({ states, series, timeColumn }) {
    this.states = states;
    this.series = series;
    this.timeColumn = timeColumn;
    this.chances = decode(series.states);
    this.major = decode(series.major);
    this.tracks = series.tracks.map((t) => ({ ...t, values: new Float32Array(decode(t.extremes).buffer), stateAt: decode(t.stateOf), shareAt: decode(t.shares) }));
    const widest = (/** @type {{values: Float32Array, offset: number}} */ { values, offset }) =>
      values.reduce((most, x, k) => (k % 97 || Number.isNaN(x) ? most : Math.max(most, short(x + offset, offset ? 12 : 2).length)), 0);
    this.margin = Math.max(64, 16 + 7 * Math.max(...this.tracks.map(widest)));
    this.rarestLast = [...states.keys()].sort((a, b) => states[b].rows - states[a].rows);
    /** @type {uPlot[]} */
    this.charts = [];
    this.view = series.views[0];
    this.from = 0;
    this.to = 0;
  }

  /** @param {number} index */
  show(index) {
    this.charts.splice(0).forEach(removeChart);
    byId("series").replaceChildren();
    this.view = this.series.views[index];
    [this.from, this.to] = [0.5, this.view.rows + 0.5];
    for (const track of this.tracks) {
      if (track.symbols) this.addSymbols(track, track.symbols);
      else this.addNumbers(track);
    }
    this.addStates();
    this.zoom(this.from, this.to);
    this.read(null);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoom(from, to) {
    const { rows } = this.view;
    const width = Math.min(Math.max(to - from, 8 * this.series.step), rows);
    this.from = Math.min(Math.max((from + to - width) / 2, 0.5), rows + 0.5 - width);
    this.to = this.from + width;
    for (const chart of this.charts) chart.setScale("x", { min: this.from, max: this.to });
    byId("range").textContent = `rows ${short(Math.ceil(this.from), 12)} to ${short(Math.floor(this.to), 12)} of ${short(rows, 12)}`;
  }

  /**
   * Changes the width by a factor, and moves by a share of it.
   * @param {number} factor
   */
  adjust(factor, shift = 0) {
    const width = this.to - this.from;
    const middle = this.from + width * (0.5 + shift);
    this.zoom(middle - (width * factor) / 2, middle + (width * factor) / 2);
  }

  /** @param {number} x */
  bucketAt(x) {
    return this.view.bucket + Math.floor((Math.min(Math.max(Math.round(x), 1), this.view.rows) - 1) / this.series.step);
  }

  /**
   * Returns the canvas's x at the left of a bucket.
   * @param {uPlot} u
   * @param {number} bucket
   */
  edge(u, bucket) {
    return u.valToPos(Math.min((bucket - this.view.bucket) * this.series.step, this.view.rows) + 0.5, "x", true);
  }

  /**
   * @param {string} title
   * @param {string} note
   * @param {number} height
   * @param {uPlot.Axis} y
   * @param {() => [number, number]} range
   * @param {(u: uPlot, first: number, last: number) => void} draw
   */
  addPanel(title, note, height, y, range, draw) {
    heading(byId("series"), title, note);
    /** @param {uPlot} u */
    const clipped = (u) => {
      const { ctx, bbox } = u;
      ctx.save();
      ctx.beginPath();
      ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
      ctx.clip();
      draw(u, this.bucketAt(this.from - 1), this.bucketAt(this.to + 1));
      ctx.fillStyle = "#777";
      for (const start of this.view.starts ?? []) ctx.fillRect(u.valToPos(start + 0.5, "x", true), bbox.top, 1, bbox.height);
      ctx.restore();
    };
    /** @param {uPlot} u */
    const zoomToSelection = (u) => {
      const { left, width } = u.select;
      u.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
      if (width > 4) this.zoom(u.posToVal(left, "x"), u.posToVal(left + width, "x"));
    };
    const chart = addChart(
      byId("series"),
      {
        height: height + 34,
        padding: [6, 24, 0, 0],
        scales: { x: { time: false, range: () => [this.from, this.to] }, y: { range } },
        series: [{}, { paths: () => null, points: { show: false } }],
        axes: [this.timeAxis(), axis({ size: this.margin, ...y })],
        cursor: { y: false, points: { show: false }, drag: { setScale: false }, bind: { dblclick: () => () => (this.zoom(0, Infinity), null) }, sync: { key: "time", filters: { pub: (type) => type === "mousemove" || type === "mouseleave" } } },
        hooks: { draw: [clipped], setSelect: [zoomToSelection], setCursor: [(u) => this.read((u.cursor.left ?? -1) < 0 ? null : u.posToVal(u.cursor.left ?? 0, "x"))] },
      },
      [[0.5, this.view.rows + 0.5], [0, 0]],
    );
    this.charts.push(chart);
  }

  timeAxis() {
    const { times } = this.series;
    /** @param {number} row */
    const label = (row) => (times ? times[this.bucketAt(row)] : short(row, 12));
    const wholes = [...Array(12).keys()].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
    const width = 7 * label(this.view.rows).length;
    /** @type {uPlot.Axis.DynamicValues} */
    const values = (u, rows) => rows.map((row) => (((this.to - row) / (this.to - this.from)) * (u.width - this.margin - 24) + 24 < width / 2 ? "" : label(row)));
    return axis({ size: 28, incrs: wholes, space: 24 + width, values });
  }

  /** @param {Timeline["tracks"][number]} track */
  addNumbers({ name, values, stateAt, offset }) {
    /** @returns {[number, number]} */
    const range = () => {
      let [low, high] = [Infinity, -Infinity];
      for (const x of values.subarray(2 * this.bucketAt(this.from), 2 * this.bucketAt(this.to) + 2)) {
        if (x < low) low = x;
        if (x > high) high = x;
      }
      if (low > high) return [0, 1];
      const margin = Math.max((high - low) / 20 || Math.abs(high + offset) / 10 || 1, Math.abs(offset + high) * 1e-12);
      return [offset + low - margin, offset + high + margin];
    };
    this.addPanel(name, "", this.tracks.length > 2 ? 120 : 200, { space: 28 }, range, (u, first, last) => {
      const paths = this.states.map(() => new Path2D());
      /** @param {number} x */
      const y = (x) => u.valToPos(x + offset, "y", true);
      const dot = (this.edge(u, first + 1) - this.edge(u, first) > 5 * devicePixelRatio ? 1.5 : 0.2) * devicePixelRatio;
      for (let b = first; b <= last; b++) {
        const [left, right, own] = [this.edge(u, b), this.edge(u, b + 1), values[2 * b]];
        const x = (left + right) / 2;
        if (Number.isNaN(own)) continue;
        if (this.series.step > 1) {
          for (const k of [2 * b, 2 * b + 1]) paths[stateAt[k]].rect(left, y(values[k]), right - left, y((own + values[2 * b + 1]) / 2) - y(values[k]));
          continue;
        }
        // Each row has the line from halfway to each neighbour.
        const path = paths[stateAt[2 * b]];
        path.moveTo(x + dot, y(own));
        path.arc(x, y(own), dot, 0, 2 * Math.PI);
        for (const [other, edge] of [[b - 1, left], [b + 1, right]]) {
          if (other < first || other > last || Number.isNaN(values[2 * other])) continue;
          path.moveTo(x, y(own));
          path.lineTo(edge, y((own + values[2 * other]) / 2));
        }
      }
      Object.assign(u.ctx, { lineWidth: 1.3 * devicePixelRatio, lineCap: "round", lineJoin: "round" });
      for (const i of this.rarestLast) {
        u.ctx.strokeStyle = u.ctx.fillStyle = this.states[i].colour;
        u.ctx.stroke(paths[i]);
        u.ctx.fill(paths[i]);
      }
    });
  }

  /**
   * Adds a lane for each name. Paint is given the buckets of about a pixel, and a function to draw a bar for them.
   * @param {string} title
   * @param {string} note
   * @param {string[]} names
   * @param {(lane: number, start: number, end: number, bar: (base: number, height: number, state: number, opacity: number) => void) => void} paint
   */
  addLanes(title, note, names, paint) {
    const n = names.length;
    const labels = names.map((name) => ([...name].length > 8 ? [...name].toSpliced(4, [...name].length - 7, "…").join("") : name)).reverse();
    const y = { splits: () => labels.map((_, k) => k + 0.5), filter: (/** @type {uPlot} */ _, /** @type {number[]} */ all) => all, values: () => labels, space: 1, grid: { show: false }, ticks: { show: false } };
    this.addPanel(title, note, n * Math.min(Math.max(240 / n, 13), 40), y, () => [0, n], (u, first, last) => {
      const each = Math.ceil((last - first + 1) / (u.bbox.width / devicePixelRatio));
      for (let start = first; start <= last; start += each) {
        const end = Math.min(start + each, last + 1);
        const left = Math.round(this.edge(u, start));
        const width = Math.max(Math.round(this.edge(u, end)) - left, 1);
        for (let lane = 0; lane < n; lane++) {
          paint(lane, start, end, (base, height, state, opacity) => {
            u.ctx.fillStyle = this.states[state].colour;
            u.ctx.globalAlpha = opacity;
            u.ctx.fillRect(left, u.valToPos(n - 1 - lane + base, "y", true), Math.max(width, opacity === 1 ? 2 : 1), (-height * u.bbox.height) / n);
          });
        }
      }
      u.ctx.globalAlpha = 1;
    });
  }

  /**
   * @param {Timeline["tracks"][number]} track
   * @param {string[]} symbols
   */
  addSymbols({ name, shareAt }, symbols) {
    const totals = symbols.map(() => 1);
    shareAt.forEach((share, k) => (totals[k % symbols.length] += share));
    const usual = Math.min((1.6 * Math.max(...totals)) / this.major.length, 255); // fills a lane, where a bar has many rows
    this.addLanes(name, "each symbol's share", symbols, (lane, start, end, bar) => {
      let sum = 0;
      for (let b = start; b < end; b++) sum += shareAt[b * symbols.length + lane];
      const full = (end - start) * this.series.step < 20 ? 255 : usual;
      bar(0.05, 0.9 * Math.min(sum / (end - start) / full, 1), this.major[(start + end - 1) >> 1], 1);
    });
  }

  addStates() {
    const n = this.states.length;
    const names = this.states.map((state) => state.name);
    this.addLanes("States", "each one's probability, with a solid line under it where the best path has it", names, (i, start, end, bar) => {
      let [sum, present] = [0, 0];
      for (let b = start; b < end; b++) {
        sum += this.chances[b * n + i] & 127;
        present |= this.chances[b * n + i] & 128;
      }
      bar(0.28, (0.64 * sum) / (end - start) / 127, i, 0.5);
      if (present) bar(0.04, 0.24, i, 1);
    });
  }

  /**
   * Writes out the bucket at x.
   * @param {number | null} x
   */
  read(x) {
    const readout = byId("readout");
    readout.replaceChildren();
    if (x === null) {
      element(readout, "span", "Drag across a plot to zoom, and point at it to read a row.", "hint");
      return;
    }
    const { step, times } = this.series;
    const b = this.bucketAt(x);
    const first = (b - this.view.bucket) * step + 1;
    const rows = step === 1 ? `row ${first}` : `rows ${first} to ${Math.min(first + step - 1, this.view.rows)}`;
    element(readout, "strong", times ? `${this.timeColumn} ${times[b]}, ${rows}` : rows);
    const chances = this.chances.subarray(b * this.states.length, (b + 1) * this.states.length);
    const likely = this.rarestLast.filter((i) => chances[i] > 0).sort((i, j) => chances[j] - chances[i]);
    for (const i of likely.slice(0, 4)) {
      readout.append(" · ");
      element(readout, "span", "", "swatch").style.background = this.states[i].colour;
      readout.append(` ${spoken(this.states[i].name)}: ${Math.round(((chances[i] & 127) / 127) * 100)}%`);
    }
    element(readout, "div", this.tracks.map((track) => `${track.name} ${this.valueOf(track, b)}`).join(" · "));
  }

  /**
   * @param {Timeline["tracks"][number]} track
   * @param {number} b
   */
  valueOf({ symbols, shareAt, values, offset }, b) {
    if (symbols) {
      const seen = symbols.flatMap((symbol, k) => {
        const share = shareAt[b * symbols.length + k];
        return share === 0 ? [] : this.series.step === 1 ? symbol : `${symbol} ${Math.round(share / 2.55)}%`;
      });
      return seen.join(", ") || "missing";
    }
    const [low, high] = [values[2 * b], values[2 * b + 1]].map((x) => short(Number(x.toPrecision(6)) + offset, offset ? 15 : 6));
    return Number.isNaN(values[2 * b]) ? "missing" : low === high ? low : `${low} to ${high}`;
  }
}
