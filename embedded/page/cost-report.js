// Turns the server's sums into what the Costs view shows: the total, a chart and two tables.

import { chartElement, MAX_SERIES } from "./chart.js";
import { costText, modelTable, sumTable } from "./cost-tables.js";
import { element } from "./dom.js";
import { stepLabel, stepNumber, today } from "./periods.js";
import * as view from "./view.js";
import { compactNumber, fullNumber, totalTokens } from "./words.js";

/** @typedef {import("./types.js").Cost} Cost */
/** @typedef {import("./types.js").CostRow} CostRow */
/** @typedef {import("./types.js").Costs} Costs */
/** @typedef {import("./periods.js").Period} Period */
/** @typedef {"task" | "person" | "project" | "model"} Grouping */

const HEADINGS = { person: "Person", project: "Project", day: "Day", week: "Week from", month: "Month" };
const COUNTS = /** @type {const} */ (["input", "output", "cache_read", "cache_write"]);
/** The board adds up whole billionths of a dollar. Doing the same gives the same sums. */
const PARTS_PER_DOLLAR = 1e9;
const AXIS_DOLLARS = new Intl.NumberFormat("en", {
  style: "currency",
  currency: "USD",
  notation: "compact",
  maximumSignificantDigits: 2,
});

/**
 * @param {Costs} costs Its `items` are by the period's step and, unless that is the task, by `grouping`.
 * @param {Grouping} grouping
 * @param {Period} period
 */
export function overview(costs, grouping, period) {
  if (costs.models.length === 0) {
    return [element("p", { class: "quiet" }, "No tokens have been reported for this time.")];
  }

  const total = element("strong", { class: "total" }, costText(costs.total));
  let note = `This is an estimate. The list prices are those of ${costs.prices_date}.`;
  if (costs.total.unpriced.length > 0) {
    note += ` It leaves out what has no price, as does each sum with a +: ${costs.total.unpriced.join(", ")}.`;
  }

  return [
    element("p", {}, total, ` for ${fullNumber(totalTokens(costs.total))} tokens`),
    chart(costs, grouping, period),
    element("p", { class: "quiet" }, note),
  ];
}

/**
 * @param {Costs} costs
 * @param {Grouping} grouping
 * @param {Period} period
 */
export function tables(costs, grouping, { step }) {
  if (costs.models.length === 0) {
    return [];
  }

  const latestFirst = sumsBy(costs.items, (row) => row[step] ?? "").reverse();
  return [
    element("h3", {}, `By ${grouping}`),
    groupTable(costs, grouping),
    element("h3", {}, `By ${step}`),
    sumTable(HEADINGS[step], latestFirst, (row) => row.name),
  ];
}

/**
 * @param {Costs} costs
 * @param {Grouping} grouping
 */
function groupTable(costs, grouping) {
  if (grouping === "model") {
    return modelTable(costs);
  }
  if (grouping !== "task") {
    return sumTable(HEADINGS[grouping], groups(costs, grouping), (row) => row.name);
  }

  const table = sumTable("Task", costs.tasks, taskLink);
  const unlisted = totalTokens(costs.total) - totalTokens(sumOf(costs.tasks));
  if (unlisted > 0) {
    const rest = `These are the ${costs.tasks.length} most costly. The CSV also has the others.`;
    return element("div", { class: "stack" }, table, element("p", { class: "quiet" }, rest));
  }
  return table;
}

/** @param {CostRow} row */
function taskLink({ task, title, project }) {
  const prefix = project ? `${project}: ` : "";
  return task ? view.taskLink(task, `${prefix}${task} ${title}`, project) : `${prefix}No task`;
}

/**
 * Stacks the most costly groups in each bar, and all others as one.
 * @param {Costs} costs
 * @param {Grouping} grouping
 * @param {Period} period
 */
function chart(costs, grouping, { first, last, step }) {
  // Without any price, the tokens are all that there is to draw.
  const hasCost = costs.total.cost > 0;
  const amountOf = (/** @type {Cost} */ sum) => (hasCost ? sum.cost : totalTokens(sum));

  const names = groups(costs, grouping).map((group) => group.name);
  const series = names.length > MAX_SERIES ? [...names.slice(0, MAX_SERIES - 1), "All others"] : names;
  const seriesOf = (/** @type {CostRow} */ row) => Math.min(names.indexOf(nameOf(row, grouping)), MAX_SERIES - 1);

  const steps = sumsBy(costs.items, (row) => row[step] ?? "");
  const numbers = [first, last || today(), ...steps.map(({ name }) => name)]
    .filter((date) => date !== "")
    .map((date) => stepNumber(date, step));
  const start = Math.min(...numbers);
  const slots = Math.max(...numbers) - start + 1;

  const bars = steps.map((sum) => ({
    slot: stepNumber(sum.name, step) - start,
    values: series.map((_, index) => amountOf(sumOf(sum.rows.filter((row) => seriesOf(row) === index)))),
    tooltip: `${sum.name}: ${costText(sum)} for ${fullNumber(totalTokens(sum))} tokens`,
  }));
  return chartElement({
    title: `${hasCost ? "Cost" : "Tokens"} per ${step}, in UTC`,
    series,
    slots,
    slotLabel: (slot) => stepLabel(start + slot, step, slots),
    bars,
    format: hasCost ? AXIS_DOLLARS.format : compactNumber,
  });
}

/**
 * Returns the sums by `grouping`, the most costly first.
 * @param {Costs} costs
 * @param {Grouping} grouping
 */
function groups(costs, grouping) {
  const sums = sumsBy(costs.items, (row) => nameOf(row, grouping));
  return sums.sort((one, other) => other.cost - one.cost || totalTokens(other) - totalTokens(one));
}

/**
 * @param {CostRow} row
 * @param {Grouping} grouping
 */
function nameOf(row, grouping) {
  return grouping === "task" ? "All tasks" : (row[grouping] ?? "Not known");
}

/**
 * @param {CostRow[]} rows
 * @param {(row: CostRow) => string} nameOfRow
 */
function sumsBy(rows, nameOfRow) {
  /** @type {Map<string, CostRow[]>} */
  const byName = new Map();
  for (const row of rows) {
    const ofName = byName.get(nameOfRow(row)) ?? [];
    ofName.push(row);
    byName.set(nameOfRow(row), ofName);
  }
  return Array.from(byName, ([name, ofName]) => ({ name, rows: ofName, ...sumOf(ofName) }));
}

/**
 * @param {Cost[]} rows
 * @returns {Cost}
 */
function sumOf(rows) {
  const tokens = { input: 0, output: 0, cache_read: 0, cache_write: 0 };
  let parts = 0;
  for (const row of rows) {
    for (const count of COUNTS) {
      tokens[count] += row[count];
    }
    parts += Math.round(row.cost * PARTS_PER_DOLLAR);
  }
  return { ...tokens, cost: parts / PARTS_PER_DOLLAR, unpriced: rows.flatMap((row) => row.unpriced) };
}
