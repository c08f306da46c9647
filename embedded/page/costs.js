// The Costs view: it asks for the sums that the user has chosen, keeps them current, and saves them as CSV.

import { read } from "./api.js";
import * as report from "./cost-report.js";
import { setOpen, setUpDialog } from "./dialogs.js";
import { element, find, replaceKeepingFocus, setText } from "./dom.js";
import * as notices from "./notices.js";
import { chosenPeriod, periodName, periodQuery, today } from "./periods.js";
import * as view from "./view.js";
import { watch } from "./watch.js";

const GROUPINGS = /** @type {const} */ (["task", "person", "project", "model"]);
/** Spreadsheets read a CSV file as UTF-8 only if it starts with this. */
const BYTE_ORDER_MARK = "\ufeff";

const dialog = find("#costs", HTMLDialogElement);
const periodMenu = find("[name=period]", HTMLSelectElement, dialog);
const groupingMenu = find("[name=by]", HTMLSelectElement, dialog);
const allProjectsBox = find("[name=all]", HTMLInputElement, dialog);
const dayFields = ["from", "to"].map((name) => find(`[name=${name}]`, HTMLInputElement, dialog));
const overview = find("#cost-overview", HTMLElement);
const tables = find("#cost-tables", HTMLElement);

export function setUp() {
  setUpDialog(dialog, "dialog");
  view.openTaskLinksIn(dialog);

  periodMenu.addEventListener("change", choosePeriod);
  groupingMenu.addEventListener("change", () => view.replace({ by: groupingMenu.value }));
  allProjectsBox.addEventListener("change", () => view.replace({ all: allProjectsBox.checked ? "true" : "" }));
  for (const field of dayFields) {
    // A year that is half typed is before the field's minimum.
    field.addEventListener("change", () => field.validity.valid && view.replace({ [field.name]: field.value }));
  }
  find("#download", HTMLElement).addEventListener("click", () => notices.attempt(download));
  view.follow(showView);

  watch({
    request,
    clear() {
      overview.replaceChildren(element("p", { class: "quiet" }, "Adding up…"));
      tables.replaceChildren();
    },
    /** @param {import("./types.js").Costs} costs */
    show(costs) {
      overview.replaceChildren(...report.overview(costs, grouping(), chosenPeriod()));
      replaceKeepingFocus(tables, ...report.tables(costs, grouping(), chosenPeriod()));
    },
    showProblem: (text) => setText(find(".error", HTMLElement, dialog), text),
  });
}

function grouping() {
  return GROUPINGS.find((name) => name === view.get("by")) ?? "task";
}

function coversAllProjects() {
  return view.get("all") === "true" || grouping() === "project";
}

/** Days of one's own choice start as those of the period before. */
function choosePeriod() {
  const { first, last } = chosenPeriod();
  const days = periodMenu.value === "days" ? { from: first, to: last || today() } : { from: "", to: "" };
  view.replace({ period: periodMenu.value, ...days });
}

function showView() {
  setOpen(dialog, view.get("dialog") === "costs");
  periodMenu.value = periodName();
  groupingMenu.value = grouping();
  allProjectsBox.checked = coversAllProjects();
  allProjectsBox.disabled = grouping() === "project";

  find("#days", HTMLElement).hidden = periodName() !== "days";
  for (const field of dayFields.filter((field) => field.value !== view.get(field.name))) {
    field.value = view.get(field.name);
  }
}

/** @param {"costs" | "usage"} route */
function pathOf(route) {
  return coversAllProjects() ? route : `${view.projectPath()}/${route}`;
}

function request() {
  // A long period is much work for the server, which a tab in the background can spare it.
  if (view.get("dialog") !== "costs" || document.hidden) {
    return null;
  }

  // Every answer has the most costly tasks. A row for each task and day would be far more.
  const period = chosenPeriod();
  const by = grouping() === "task" ? period.step : `${period.step},${grouping()}`;
  return { path: pathOf("costs"), query: { ...periodQuery(period), by } };
}

async function download() {
  const period = chosenPeriod();
  const name = `workban-${coversAllProjects() ? "all" : view.get("project")}-by-${grouping()}.csv`;

  /** @type {string} */
  const csv = await read(pathOf("usage"), {
    ...periodQuery(period),
    by: `${period.step},${grouping()}`,
    format: "csv",
  });
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, csv], { type: "text/csv" }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
