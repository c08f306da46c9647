// The tables of tokens and cost that the Costs view and an open task show.

import { element } from "./dom.js";
import { dollars, fullNumber, totalTokens } from "./words.js";

/** @typedef {import("./types.js").Cost} Cost */
/** @typedef {import("./types.js").Costs} Costs */

const MODEL_HEADINGS = ["Model", "Input", "Output", "Cache read", "Cache write", "Cost"];

/** @param {Costs} costs */
export function modelTable(costs) {
  const rows = [];
  for (const row of costs.models) {
    const counts = [row.input, row.output, row.cache_read, row.cache_write];
    rows.push([row.model, ...counts.map(fullNumber), costText(row)]);
  }
  return table(MODEL_HEADINGS, rows);
}

/**
 * Makes a table of sums, in which a bar shows each row's share of the largest cost.
 * @template {Cost} Row
 * @param {string} heading
 * @param {Row[]} rows
 * @param {(row: Row) => Node | string} label
 */
export function sumTable(heading, rows, label) {
  const largest = Math.max(...rows.map((row) => row.cost));

  const cells = [];
  for (const row of rows) {
    const bar = element("span", { class: "bar" });
    bar.style.width = `${largest > 0 ? (100 * row.cost) / largest : 0}%`;
    cells.push([element("span", {}, label(row), bar), fullNumber(totalTokens(row)), costText(row)]);
  }
  return table([heading, "Tokens", "Cost"], cells);
}

/**
 * A model without a price is never shown as costing nothing.
 * @param {Cost} sum
 */
export function costText({ cost, unpriced }) {
  if (unpriced.length === 0) {
    return dollars(cost);
  }
  return cost > 0 ? `${dollars(cost)}+` : "No price";
}

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
function table(headings, rows) {
  const result = element("table", {}, tableRow("th", headings), ...rows.map((row) => tableRow("td", row)));

  // On a phone the table scrolls sideways, which a keyboard can do only if it has the focus.
  const label = `Tokens and cost by ${headings[0].toLowerCase()}`;
  return element("div", { class: "table", role: "group", tabindex: "0", "aria-label": label }, result);
}

/**
 * @param {"th" | "td"} tag
 * @param {(Node | string)[]} contents
 */
function tableRow(tag, contents) {
  return element("tr", {}, ...contents.map((content) => element(tag, {}, content)));
}
