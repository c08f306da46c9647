// The five columns with their cards, and moving among them by mouse and keyboard.

import { element, find, setText } from "./dom.js";
import { AGENTS, age, compact, STATES, STATUSES, total } from "./words.js";

/**
 * @typedef {import("./api.js").Task} Task
 * @typedef {{open(number: number): void, move(number: number, status: string): void, showMore(): void}} Actions
 */

const root = find("#columns", HTMLElement);
const statuses = Object.keys(STATUSES);

/** @param {Task} task */
export function activity(task) {
  if (task.status !== "in-progress" || !task.agent) return null;
  const state = task.agent_state ?? "unknown";
  return element(
    "span",
    { class: "activity", "data-state": state },
    element("strong", {}, STATES[state] ?? "No report yet"),
    task.agent_state_since && age(task.agent_state_since),
    element("span", { class: "agent" }, AGENTS[task.agent] ?? task.agent),
  );
}

/** @param {Task} task */
function card(task) {
  const spent = total(task.tokens);
  const face = element(
    "button",
    { type: "button", class: "card", "data-number": String(task.number), "data-state": task.agent_state ?? "" },
    element("span", { class: "title" }, element("span", { class: "number" }, String(task.number)), " ", task.title),
    activity(task),
    element(
      "span",
      { class: "meta" },
      element(
        "span",
        { class: "owner" },
        task.owner,
        task.status === "in-progress" && task.branch && ` · ${task.branch}`,
      ),
      task.status !== "in-progress" && age(task.status_since),
      spent > 0 && element("span", { class: "tokens" }, `${compact(spent)} tokens`),
    ),
  );
  return element("li", { draggable: "true" }, face);
}

/** The cards on show, by their task as JSON. An unchanged one stays the same element, so that a drag goes on. */
let shown = /** @type {Map<string, HTMLElement>} */ (new Map());

/** @param {import("./api.js").Column[]} columns */
export function render(columns) {
  const focused = numberAt(document.activeElement);
  const before = shown;
  shown = new Map();
  for (const { status, total: count, tasks } of columns) {
    const section = root.querySelector(`[data-status="${CSS.escape(status)}"]`);
    if (!section) continue;
    const list = find("ol", HTMLElement, section);
    const items = tasks.map((task) => {
      const key = JSON.stringify(task);
      const item = before.get(key) ?? card(task);
      shown.set(key, item);
      return item;
    });
    for (const old of [...list.children]) if (!items.some((item) => item === old)) old.remove();
    for (const [index, item] of items.entries()) {
      if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null);
    }
    for (const counter of document.querySelectorAll(`[data-count="${status}"]`))
      setText(counter, count.toLocaleString("en"));
    find(".more", HTMLElement, section).hidden = count <= tasks.length;
  }
  if (focused && numberAt(document.activeElement) !== focused) focusCard(focused);
}

/** @param {number} number */
export function focusCard(number) {
  const face = root.querySelector(`[data-number="${number}"]`);
  if (face instanceof HTMLElement) face.focus();
}

/** @param {?EventTarget} target */
function numberAt(target) {
  return target instanceof Element
    ? Number(target.closest("li")?.firstElementChild?.getAttribute("data-number") ?? 0)
    : 0;
}

/** @param {Actions} actions */
export function setUp(actions) {
  for (const [status, name] of Object.entries(STATUSES)) {
    const counter = () => element("span", { class: "count", "data-count": status });
    const more = element("button", { type: "button", class: "more", hidden: "" }, "Show more");
    const heading = element("h2", {}, name, " ", counter());
    const section = element("section", { "data-status": status, "aria-label": name }, heading, element("ol", {}), more);
    const jump = element("button", { type: "button" }, name, " ", counter());
    more.addEventListener("click", actions.showMore);
    jump.addEventListener("click", () => section.scrollIntoView({ inline: "center", block: "nearest" }));
    acceptDrops(section, (number) => actions.move(number, status));
    root.append(section);
    find("#jumps", HTMLElement).append(jump);
  }
  root.addEventListener("click", ({ target }) => numberAt(target) && actions.open(numberAt(target)));
  root.addEventListener("dragstart", (event) => event.dataTransfer?.setData(DRAGGED, String(numberAt(event.target))));
  document.addEventListener("keydown", (event) => onArrow(event, actions));
}

const DRAGGED = "application/x-workban-task";

/**
 * @param {HTMLElement} section
 * @param {(number: number) => void} dropped
 */
function acceptDrops(section, dropped) {
  section.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes(DRAGGED)) return;
    event.preventDefault();
    section.classList.add("target");
  });
  section.addEventListener("dragleave", () => section.classList.remove("target"));
  section.addEventListener("drop", (event) => {
    event.preventDefault();
    section.classList.remove("target");
    dropped(Number(event.dataTransfer?.getData(DRAGGED)));
  });
}

/**
 * @param {KeyboardEvent} event
 * @param {Actions} actions
 */
function onArrow(event, actions) {
  const isFree = event.target === document.body || numberAt(event.target) > 0;
  if (!event.key.startsWith("Arrow") || !isFree || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const grid = [...root.children].map((section) => [...section.querySelectorAll("li")].map(numberAt));
  const number = numberAt(event.target);
  const column = grid.findIndex((numbers) => numbers.includes(number));
  if (column < 0) return focusCard(grid.flat()[0]);
  const row = grid[column].indexOf(number);
  const step = event.key === "ArrowLeft" || event.key === "ArrowUp" ? -1 : 1;
  if (event.key === "ArrowUp" || event.key === "ArrowDown") return focusCard(grid[column][row + step]);
  if (event.shiftKey) return statuses[column + step] && actions.move(number, statuses[column + step]);
  const beside = (step < 0 ? grid.slice(0, column).reverse() : grid.slice(column + 1)).find(
    (numbers) => numbers.length,
  );
  if (beside) focusCard(beside[Math.min(row, beside.length - 1)]);
}
