// Lists the tasks that the open task waits for, and adds and removes them.

import { archivedWaits } from "./board.js";
import { edit } from "./changes.js";
import { onSubmit } from "./dialogs.js";
import { element, find, updateContent } from "./dom.js";
import * as drafts from "./drafts.js";
import * as notices from "./notices.js";
import { taskAddress } from "./view.js";
import { taskNumbers } from "./words.js";

const form = find("#waits", HTMLFormElement);
const input = find("input", HTMLInputElement, form);
const list = find("ul", HTMLElement, form);

/** @type {import("./changes.js").Seen} */
let shown = { number: 0, revision: 0 };

export function setUp() {
  input.addEventListener("input", keepDraft);
  onSubmit(form, add);
  drafts.followSent(showDraft);

  list.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) {
      // The button is about to disappear.
      input.focus();
      notices.attempt(() => changeWaits({ not_after: [Number(target.value)] }));
    }
  });
}

/** @param {import("./types.js").Task} task */
export function show(task) {
  const isAnother = task.number !== shown.number;
  shown = task;
  if (isAnother) {
    showDraft();
  }
  updateContent(list, ...task.after.map((number) => item(number, task)));
}

/**
 * @param {number} number
 * @param {import("./types.js").Task} task The task that waits for it.
 */
function item(number, task) {
  let text = `Task ${number}`;
  if (!task.waits_for.includes(number)) {
    text += " (Done)";
  } else if (archivedWaits(task).includes(number)) {
    text += " (archived)";
  }
  const link = element("a", { href: taskAddress(number), "data-number": String(number) }, text);

  const label = `Stop waiting for task ${number}`;
  const button = element(
    "button",
    { type: "button", value: String(number), "aria-label": label, "data-writes": "" },
    "×",
  );
  return element("li", {}, link, button);
}

async function add() {
  const number = shown.number;
  const typed = input.value;
  await changeWaits({ after: taskNumbers(typed) });

  if (number === shown.number && input.value === typed) {
    drafts.remove(draftName(number));
    drafts.announceSent(draftName(number), typed);
    input.value = "";
  }
}

/**
 * Adding or ending a wait leaves all others as they are, so it replaces nobody's change.
 * @param {{after: number[]} | {not_after: number[]}} fields
 */
function changeWaits(fields) {
  return edit(shown, fields, () => true);
}

function showDraft() {
  input.value = drafts.get(draftName(shown.number)) ?? "";
}

function keepDraft() {
  if (input.value === "") {
    drafts.remove(draftName(shown.number));
  } else {
    drafts.set(draftName(shown.number), input.value);
  }
}

/** @param {number} number */
function draftName(number) {
  return `${number}/waits`;
}
