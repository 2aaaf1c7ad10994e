/* global byId, element, Timeline, addHistogram, addStays, addResiduals */

/** @type {Plots} */
const plots = JSON.parse(byId("plots").textContent ?? "");

const timeline = new Timeline(plots);
const picker = /** @type {HTMLSelectElement} */ (byId("sequence"));
picker.addEventListener("change", () => timeline.show(picker.selectedIndex));
for (const [id, factor, shift] of /** @type {const} */ ([["in", 0.5, 0], ["out", 2, 0], ["earlier", 1, -0.5], ["later", 1, 0.5], ["all", 1e12, 0]])) {
  byId(id).addEventListener("click", () => timeline.adjust(factor, shift));
}
timeline.show(picker.selectedIndex);

/**
 * Adds a part for each column. Only the first few are drawn before they are opened.
 * @param {string} id
 * @param {number} opened
 * @param {(parent: Element, column: number) => void} draw
 */
function eachColumn(id, opened, draw) {
  plots.series.tracks.forEach((track, column) => {
    const details = /** @type {HTMLDetailsElement} */ (element(byId(id), "details"));
    element(details, "summary", track.name);
    details.open = column < opened;
    if (details.open) draw(details, column);
    else details.addEventListener("toggle", () => draw(details, column), { once: true });
  });
}

eachColumn("histograms", Math.ceil(12 / plots.states.length), (parent, column) => {
  const grid = element(parent, "div", "", "grid");
  plots.histograms[column].forEach((histogram, i) => addHistogram(grid, plots.states[i], histogram, plots.series.tracks[column].symbols));
});
plots.stays.forEach((stays, i) => addStays(byId("stays"), plots.states[i], stays));
eachColumn("residuals", 3, (parent, column) => addResiduals(parent, plots.residuals[column]));
