// Tells the user what went wrong, or what was done and how to undo it.
//
// A modal dialog covers the rest of the page, so the notices move into it while it is open.

import { Unauthorized } from "./api.js";
import { find, messageOf, setText } from "./dom.js";

/** @typedef {{label: string, run: () => void}} Action */

/** A failure about which the user can do something with one button. */
export class Fixable extends Error {
  /**
   * @param {string} message
   * @param {Action} action
   */
  constructor(message, action) {
    super(message);
    this.action = action;
  }
}

const container = find("#notices", HTMLElement);
const problem = find("#problem", HTMLElement);
const error = find("#error", HTMLElement);
const result = find("#result", HTMLElement);

for (const notice of [error, result]) {
  find(".dismiss", HTMLElement, notice).addEventListener("click", () => show(notice, ""));
}

/** Moves the notices to where they can be seen. Call it when a dialog has opened or closed. */
export function followDialogs() {
  const parent = document.querySelector("dialog[open]") ?? document.body;
  if (container.parentNode !== parent) {
    parent.append(container);
  }
}

/**
 * Shows a problem that lasts, such as a lost connection. An empty text ends it.
 * @param {string} text
 * @param {Action} [action]
 */
export function showProblem(text, action) {
  show(problem, text, action);
}

/**
 * Says what the user's last action has done.
 * @param {string} text
 * @param {Action} [action]
 */
export function showResult(text, action) {
  show(result, text, action);
}

/**
 * @param {string} text
 * @param {Action} [action]
 */
export function showError(text, action) {
  show(result, "");
  show(error, text, action);
}

/** Presses the button of the last result, if it is shown. */
export function undo() {
  const button = find(".action", HTMLElement, result);
  if (!result.hidden && !button.hidden) {
    button.click();
  }
}

/**
 * Runs something that the user asked for. Its error stays on show until the next attempt succeeds.
 * @param {() => Promise<unknown>} work
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function attempt(work) {
  try {
    await work();
  } catch (cause) {
    if (cause instanceof Unauthorized) {
      // The page starts again with the sign-in. The address and the drafts keep the user's place.
      location.reload();
    } else {
      showError(`That did not work: ${messageOf(cause)}.`, cause instanceof Fixable ? cause.action : undefined);
    }
    return false;
  }

  show(error, "");
  return true;
}

/**
 * @param {HTMLElement} notice
 * @param {string} text
 * @param {Action} [action]
 */
function show(notice, text, action) {
  setText(find(".text", HTMLElement, notice), text);
  notice.hidden = text === "";

  const button = find(".action", HTMLButtonElement, notice);
  setText(button, action?.label ?? "");
  button.hidden = !action;
  button.onclick = action?.run ?? null;
}
