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

let taskNumber = 0;

export function setUp() {
  input.addEventListener("input", keepDraft);
  onSubmit(form, add);
  drafts.followSent(showDraft);

  list.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) {
      // The button is about to disappear.
      input.focus();
      notices.attempt(() => edit(taskNumber, { not_after: [Number(target.value)] }));
    }
  });
}

/** @param {import("./types.js").Task} task */
export function show(task) {
  if (task.number !== taskNumber) {
    taskNumber = task.number;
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
  const button = element("button", { type: "button", value: String(number), "aria-label": label }, "×");
  return element("li", {}, link, button);
}

async function add() {
  const number = taskNumber;
  const typed = input.value;
  await edit(number, { after: taskNumbers(typed) });

  if (number === taskNumber && input.value === typed) {
    drafts.remove(draftName(number));
    drafts.announceSent(draftName(number), typed);
    input.value = "";
  }
}

function showDraft() {
  input.value = drafts.get(draftName(taskNumber)) ?? "";
}

function keepDraft() {
  if (input.value === "") {
    drafts.remove(draftName(taskNumber));
  } else {
    drafts.set(draftName(taskNumber), input.value);
  }
}

/** @param {number} number */
function draftName(number) {
  return `${number}/waits`;
}
