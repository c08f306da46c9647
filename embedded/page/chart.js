// Draws a chart of stacked bars. Its series differ in pattern, so that it needs no colour.
//
// Widths are percentages and nothing is scaled, so the text has the same size on every screen.

import { element } from "./dom.js";

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {string[]} series Their names, from the bottom up.
 * @property {number} slots How many bars there is room for.
 * @property {(slot: number) => string} slotLabel
 * @property {{slot: number, values: number[], tooltip: string}[]} bars With a value for each series.
 * @property {(value: number) => string} format
 */

/** views.css has a fill for each of this many series. */
export const MAX_SERIES = 4;

const HEIGHT = 160;
const LABEL_HEIGHT = 20;
const LABEL_GAP = 6;
const MAX_LABELS = 4;
const MAX_GRID_STEPS = 4;
/** How much of its slot a bar fills, and how many percent of the chart at most. */
const BAR_SHARE = 0.78;
const MAX_BAR_PERCENT = 12;
const SWATCH_SIZE = 14;

/** @param {Chart} chart */
export function chartElement(chart) {
  const highest = Math.max(...chart.bars.map(({ values }) => values.reduce((sum, value) => sum + value)));
  const gridStep = roundStep(highest / MAX_GRID_STEPS);
  const gridSteps = Math.max(1, Math.ceil(highest / gridStep));
  const pixelsOf = (/** @type {number} */ value) => (HEIGHT * value) / (gridStep * gridSteps);

  const plot = shape("svg", { class: "plot", height: HEIGHT + LABEL_HEIGHT, role: "img", "aria-label": chart.title });
  for (let index = 0; index <= gridSteps; index += 1) {
    const y = HEIGHT - pixelsOf(index * gridStep);
    plot.append(
      shape("line", { x2: "100%", y1: y, y2: y }),
      shape("text", { class: "amount", x: -LABEL_GAP, y }, chart.format(index * gridStep)),
    );
  }
  plot.append(...chart.bars.map((bar) => barShape(bar, chart.slots, pixelsOf)), ...slotLabels(chart));

  const caption = element("figcaption", {}, chart.title);
  return element("figure", { class: "chart" }, caption, plot, chart.series.length > 1 ? legend(chart.series) : null);
}

/**
 * Returns the smallest of 1, 2 and 5 times a power of ten that is at least `step`.
 * @param {number} step
 */
function roundStep(step) {
  const power = 10 ** Math.floor(Math.log10(step || 1));
  return power * ([1, 2, 5].find((factor) => factor * power >= step) ?? 10);
}

/**
 * @param {Chart["bars"][number]} bar
 * @param {number} slots
 * @param {(value: number) => number} pixelsOf
 */
function barShape({ slot, values, tooltip }, slots, pixelsOf) {
  const width = Math.min((100 * BAR_SHARE) / slots, MAX_BAR_PERCENT);
  const place = { x: `${middleOf(slot, slots) - width / 2}%`, width: `${width}%` };

  const bar = shape("g", {}, shape("title", {}, tooltip));
  let y = HEIGHT;
  for (const [series, value] of values.entries()) {
    const height = pixelsOf(value);
    y -= height;
    if (value > 0) {
      bar.append(shape("rect", { ...place, y, height, "data-series": series }));
    }
  }
  return bar;
}

/** @param {Chart} chart */
function slotLabels({ slots, slotLabel }) {
  const distance = Math.ceil(slots / MAX_LABELS);

  const labels = [];
  for (let slot = 0; slot < slots; slot += distance) {
    const x = `${middleOf(slot, slots)}%`;
    labels.push(
      shape("line", { x1: x, x2: x, y1: HEIGHT, y2: HEIGHT + LABEL_GAP }),
      shape("text", { class: "time", x, y: HEIGHT + LABEL_HEIGHT }, slotLabel(slot)),
    );
  }
  return labels;
}

/**
 * In percent of the chart's width.
 * @param {number} slot
 * @param {number} slots
 */
function middleOf(slot, slots) {
  return (100 * (slot + 0.5)) / slots;
}

/** @param {string[]} names */
function legend(names) {
  const size = { width: SWATCH_SIZE, height: SWATCH_SIZE };
  const items = names.map((name, series) => {
    const swatch = shape("svg", { ...size, "aria-hidden": "true" }, shape("rect", { ...size, "data-series": series }));
    return element("li", {}, swatch, name);
  });
  return element("ul", { class: "legend" }, ...items);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const created = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    created.setAttribute(name, String(value));
  }
  created.append(...children);
  return created;
}
