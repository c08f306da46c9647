// The dialog that shows one task, and in which each of its fields is changed.

import { allPages, Conflict, read } from "./api.js";
import * as board from "./board.js";
import { activityElement, focusCard } from "./card.js";
import * as changes from "./changes.js";
import * as comments from "./comments.js";
import { setOpen, setUpDialog } from "./dialogs.js";
import { element, find, setText, updateContent } from "./dom.js";
import { factsOf } from "./facts.js";
import { TextField } from "./fields.js";
import * as notices from "./notices.js";
import { isReadOnly } from "./token.js";
import * as view from "./view.js";
import * as waits from "./waits.js";
import { PRIORITY_TITLES, STATUS_TITLES, titleOf } from "./words.js";

/** @typedef {import("./types.js").Task} Task */
/** @typedef {import("./types.js").HistoryEntry} HistoryEntry */
/** @typedef {import("./types.js").Costs} Costs */

const dialog = find("#details", HTMLDialogElement);
const statusButtons = find("#statuses", HTMLElement);
const priorityMenu = find("[name=priority]", HTMLSelectElement, dialog);
const archiveButton = find("#archive", HTMLElement);
const trackerLink = find("#tracker-link", HTMLAnchorElement);

/** @type {TextField[]} */
let textFields = [];
/**
 * The task that the dialog shows, or showed last.
 * @type {Task}
 */
let task;
/** The task in the address when it was last looked at. */
let wantedTask = "";
/** Counts the loads, so that a slow one does not replace a later one. */
let loadCount = 0;

setUp();

function setUp() {
  setUpDialog(dialog, "task");
  view.openTaskLinksIn(dialog);
  comments.setUp();
  waits.setUp();
  textFields = /** @type {const} */ (["title", "description", "assignee", "ref"]).map((name) => new TextField(name));

  for (const [status, title] of Object.entries(STATUS_TITLES)) {
    const button = element("button", { type: "button", value: status }, title);
    button.addEventListener("click", () => changes.move(task, status));
    statusButtons.append(button);
  }
  priorityMenu.disabled = isReadOnly();
  priorityMenu.addEventListener("change", () => changePriority(task, priorityMenu.value));
  archiveButton.addEventListener("click", () => {
    const change = task.archived ? changes.restore : changes.archive;
    change(task);
  });

  view.follow(showView);
}

export async function refresh() {
  if (dialog.open) {
    await load();
  }
}

async function showView() {
  if (view.get("task") === wantedTask) {
    return;
  }
  wantedTask = view.get("task");

  if (wantedTask === "") {
    loadCount += 1;
    if (setOpen(dialog, false)) {
      // Its card has a mark if text was left unsaved.
      board.render();
      focusCard(task.number);
    }
  } else {
    await notices.attempt(loadOrClose);
  }
}

/** The dialog closes before the error is shown, which it would otherwise take along. */
async function loadOrClose() {
  try {
    await load();
  } catch (error) {
    view.replace({ task: "" });
    throw error;
  }
}

/** @returns {Promise<void>} */
async function load() {
  if (!/^\d+$/.test(wantedTask)) {
    throw new Error(`there is no task ${wantedTask}`);
  }
  loadCount += 1;
  const thisLoad = loadCount;
  const changesBefore = board.countChanges();

  const path = `${view.projectPath()}/tasks/${wantedTask}`;
  /** @type {[Task, HistoryEntry[], Costs]} */
  const [loaded, history, costs] = await Promise.all([
    read(path),
    allPages(`${path}/history`),
    read(`${view.projectPath()}/costs`, { task: wantedTask }),
  ]);
  if (thisLoad !== loadCount) {
    return;
  }
  // This would put back the text from before a save.
  if (board.countChanges() !== changesBefore) {
    return load();
  }

  task = loaded;
  renderFields(history);
  updateContent(find("#facts", HTMLElement), ...factsOf(task, history, costs));
  setOpen(dialog, true);
}

/** @param {HistoryEntry[]} history */
function renderFields(history) {
  const link = find("#details-heading a", HTMLAnchorElement);
  link.href = view.taskAddress(task.number);
  setText(link, `Task ${task.number}`);
  find("#archived-mark", HTMLElement).hidden = !task.archived;
  setText(archiveButton, task.archived ? "Restore" : "Archive");

  for (const button of statusButtons.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === task.status));
    button.disabled = task.archived || isReadOnly();
    button.hidden = isReadOnly() && button.value !== task.status;
  }
  for (const field of textFields) {
    field.show(task, history);
  }
  priorityMenu.value = task.priority;
  renderTrackerLink();
  waits.show(task);
  comments.show(task.number);

  // Only a card has the state of an agent whose task has left In Progress.
  updateContent(find("#activity", HTMLElement), activityElement(board.card(task.number) ?? task) ?? "");
}

/** Any other scheme, such as `javascript:`, could do harm when it is clicked. */
function renderTrackerLink() {
  const address = URL.parse(task.ref ?? "");
  const isWebAddress = address?.protocol === "http:" || address?.protocol === "https:";

  trackerLink.hidden = !isWebAddress;
  if (isWebAddress) {
    trackerLink.href = address.href;
    setText(trackerLink, `Open on ${address.host}`);
  } else {
    trackerLink.removeAttribute("href");
  }
}

/**
 * @param {Task} seen
 * @param {string} priority
 */
async function changePriority(seen, priority) {
  // The next choice may come before the answer to this one, and is no conflict with it.
  if (task.number === seen.number) {
    task = { ...task, priority };
  }
  const isDone = await notices.attempt(() => sendPriority(seen, priority));
  if (!isDone && task.number === seen.number && task.revision === seen.revision) {
    task = seen;
    priorityMenu.value = task.priority;
  }
}

/**
 * @param {Task} seen
 * @param {string} priority
 */
async function sendPriority(seen, priority) {
  try {
    await changes.edit(seen, { priority }, (current) => [seen.priority, priority].includes(current.priority));
  } catch (error) {
    if (!(error instanceof Conflict)) {
      throw error;
    }
    const [theirs, own] = [error.task.priority, priority].map((name) => titleOf(name, PRIORITY_TITLES));
    const insist = { label: `Set it to ${own}`, run: () => changePriority(error.task, priority) };
    throw new notices.Fixable(`${error.user} has set the priority of task ${seen.number} to ${theirs}`, insist);
  }
}
