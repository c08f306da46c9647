// The form that adds a comment to the open task.

import { changesPath, showResultOfWrite } from "./changes.js";
import { onSubmit } from "./dialogs.js";
import { find } from "./dom.js";
import * as drafts from "./drafts.js";

const form = find("#comment", HTMLFormElement);
const textArea = find("textarea", HTMLTextAreaElement, form);

let taskNumber = 0;

export function setUp() {
  textArea.addEventListener("input", () => keepDraft(taskNumber, textArea.value));
  onSubmit(form, send);
  drafts.followSent(() => show(taskNumber));
}

/**
 * Shows the draft of a task's comment.
 * @param {number} number
 */
export function show(number) {
  taskNumber = number;

  // Setting the same value again would move the caret.
  const text = draftOf(number);
  if (textArea.value !== text) {
    textArea.value = text;
  }
}

async function send() {
  const number = taskNumber;
  const text = textArea.value;

  /** @type {import("./types.js").Task} */
  const task = await drafts.sendOnce(draftName(number), changesPath(number), { action: "comment", text });

  // What was typed while the request was under way stays.
  const latest = draftOf(number);
  keepDraft(number, latest.startsWith(text) ? latest.slice(text.length) : latest);
  drafts.announceSent(draftName(number), text);
  show(taskNumber);
  showResultOfWrite(task);
}

/** @param {number} number */
function draftName(number) {
  return `${number}/comment`;
}

/**
 * @param {number} number
 * @returns {string}
 */
function draftOf(number) {
  return drafts.get(draftName(number)) ?? "";
}

/**
 * @param {number} number
 * @param {string} text
 */
function keepDraft(number, text) {
  if (text === "") {
    drafts.remove(draftName(number));
  } else {
    drafts.set(draftName(number), text);
  }
}
