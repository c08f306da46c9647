// The dialog that shows what the project's tokens have cost, by week, by model and by task.

import { read } from "./api.js";
import { setOpen, setUpDialog } from "./dialogs.js";
import { element, find } from "./dom.js";
import * as notices from "./notices.js";
import * as view from "./view.js";
import { dollars, fullNumber, totalTokens } from "./words.js";

/** @typedef {import("./types.js").Cost} Cost */
/** @typedef {import("./types.js").Costs} Costs */

const MODEL_HEADINGS = ["Model", "Input", "Output", "Cache read", "Cache write", "Cost"];

const dialog = find("#costs", HTMLDialogElement);
const periodMenu = find("select", HTMLSelectElement, dialog);
const content = find("#cost-tables", HTMLElement);

/** The number of weeks that the dialog shows or is loading, or `null` while it is closed. */
let shownWeeks = /** @type {?string} */ (null);

export function setUp() {
  setUpDialog(dialog, "dialog");
  view.openTaskLinksIn(dialog);
  find("#show-costs", HTMLElement).addEventListener("click", () => view.go({ dialog: "costs" }));
  periodMenu.addEventListener("change", () => view.replace({ weeks: periodMenu.value }));
  view.follow(showView);
}

function showView() {
  const weeks = view.get("dialog") === "costs" ? view.get("weeks") : null;
  setOpen(dialog, weeks !== null);

  const isNew = weeks !== shownWeeks;
  shownWeeks = weeks;
  if (weeks !== null && isNew) {
    periodMenu.value = weeks;
    notices.attempt(() => load(weeks));
  }
}

/** @param {string} weeks This is empty for all time. */
async function load(weeks) {
  content.replaceChildren(element("p", { class: "quiet" }, "Adding up…"));

  /** @type {Costs} */
  const costs = await read(`${view.projectPath()}/costs`, weeks === "" ? {} : { weeks });
  if (weeks === shownWeeks) {
    content.replaceChildren(...report(costs));
  }
}

/** @param {Costs} costs */
function report(costs) {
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
    element("p", { class: "quiet" }, note),
    element("h3", {}, "By week"),
    sumTable("Week from", costs.weeks, (row) => row.week),
    element("h3", {}, "By model"),
    modelTable(costs),
    element("h3", {}, "The most costly tasks"),
    sumTable("Task", costs.tasks, taskLink),
  ];
}

/** @param {Costs["tasks"][number]} row */
function taskLink({ task, title }) {
  if (task === null) {
    return "No task";
  }
  return element("a", { href: view.taskAddress(task), "data-number": String(task) }, `${task} ${title}`);
}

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
function sumTable(heading, rows, label) {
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
function costText({ cost, unpriced }) {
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
