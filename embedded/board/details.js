// The dialog with one task's details, tokens and history.

import { allPages, request } from "./api.js";
import { activity, focusCard } from "./columns.js";
import { element, find, messageOf, onSubmit, setText } from "./dom.js";
import { age, STATUSES } from "./words.js";

/** @typedef {import("./api.js").Tokens & {model: string}} UsageRow */

const dialog = find("#details", HTMLDialogElement);
const error = find(".error", HTMLElement, dialog);
let project = "";
let number = 0;
/** What is on show, so that a change elsewhere on the board does not undo a selection. */
let shown = "";

/**
 * @param {string} projectPath
 * @param {(number: number, change: object) => Promise<unknown>} change
 */
export function setUp(projectPath, change) {
  project = projectPath;
  for (const [status, name] of Object.entries(STATUSES)) {
    const button = element("button", { type: "button", value: status }, name);
    const move = () => change(number, { action: "move", status }).catch((cause) => setText(error, messageOf(cause)));
    button.addEventListener("click", move);
    find("#statuses", HTMLElement).append(button);
  }
  onSubmit(dialog, ({ text }) => change(number, { action: "comment", text }));
  dialog.addEventListener("close", () => focusCard(number));
}

/** @param {number} task */
export async function open(task) {
  if (task !== number) find("form", HTMLFormElement, dialog).reset();
  number = task;
  setText(error, "");
  await load();
  dialog.showModal();
}

export async function refresh() {
  if (dialog.open) await load();
}

async function load() {
  /** @type {[import("./api.js").Task, import("./api.js").Event[], UsageRow[]]} */
  const loaded = await Promise.all([
    request(`${project}/tasks/${number}`),
    allPages(`${project}/tasks/${number}/history?`),
    allPages(`${project}/usage?task=${number}&`),
  ]);
  const [task, history, usage] = loaded;
  if (task.number !== number || shown === JSON.stringify(loaded)) return;
  shown = JSON.stringify(loaded);
  find("h2", HTMLElement, dialog).replaceChildren(
    element("span", { class: "number" }, String(number)),
    " ",
    task.title,
  );
  for (const button of find("#statuses", HTMLElement).querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === task.status));
  }
  const facts = { Owner: task.owner, Branch: task.branch, "Work tree": task.work_tree, Session: task.session };
  const terms = Object.entries(facts).flatMap(([term, value]) =>
    value ? [element("dt", {}, term), element("dd", {}, value)] : [],
  );
  const content = element(
    "div",
    {},
    activity(task),
    task.description && element("p", { class: "prose" }, task.description),
    element("dl", {}, ...terms),
    usage.length > 0 && usageTable(usage),
    element("h3", {}, "History"),
    element("ol", { class: "history" }, ...history.map(historyEntry)),
  );
  find("#facts", HTMLElement).replaceChildren(content);
}

/** @param {UsageRow[]} usage */
function usageTable(usage) {
  const headings = ["Model", "Input", "Output", "Cache read", "Cache write"].map((name) => element("th", {}, name));
  const rows = usage.map(({ model, input, output, cache_read, cache_write }) => {
    const cells = [model, ...[input, output, cache_read, cache_write].map((count) => count.toLocaleString("en"))];
    return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
  });
  return element(
    "div",
    { class: "usage" },
    element("h3", {}, "Tokens"),
    element("table", {}, element("tr", {}, ...headings), ...rows),
  );
}

/** @param {import("./api.js").Event} event */
function historyEntry({ at, user, kind, text }) {
  const isLong = kind === "commented" || kind === "edited";
  const line = element("span", {}, element("strong", {}, user), ` ${kind} ${isLong ? "" : text}`);
  return element("li", {}, line, age(at), isLong && element("p", { class: "prose" }, text));
}
