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

/** How often the user has begun something, or opened a dialog. */
let actionCount = 0;

for (const notice of [error, result]) {
  find(".dismiss", HTMLElement, notice).addEventListener("click", () => show(notice, ""));
}

// The style sheet runs this animation while a result is shown, and holds it while the user is at the notice.
result.addEventListener("animationend", () => show(result, ""));

/** Moves the notices to where they can be seen. Call it when a dialog has opened or closed. */
export function followDialogs() {
  const dialog = document.querySelector("dialog[open]");
  const parent = dialog ?? document.body;
  if (container.parentNode === parent) {
    return;
  }
  parent.append(container);

  // What a dialog has done can still be undone or tried again on the board, but not in the next dialog.
  if (dialog) {
    actionCount += 1;
    show(result, "");
  }
  if (dialog || find(".action", HTMLElement, error).hidden) {
    show(error, "");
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
  for (const animation of result.getAnimations()) {
    animation.currentTime = 0;
  }
}

/**
 * @param {string} text
 * @param {Action} [action]
 */
export function showError(text, action) {
  show(result, "");
  show(error, text, action);
}

/** Leaves the last result on show without its button. */
export function dropUndo() {
  find(".action", HTMLElement, result).hidden = true;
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
 *
 * It ends the offer to undo, so that an undo never reaches past the last thing that the user did.
 * @param {(isLatest: () => boolean) => Promise<unknown>} work It can ask whether the user has begun nothing since.
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function attempt(work) {
  const origin = dialogTitle();
  show(result, "");
  actionCount += 1;
  const own = actionCount;

  try {
    await work(() => own === actionCount);
  } catch (cause) {
    if (cause instanceof Unauthorized) {
      // The page starts again with the sign-in. The address and the drafts keep the user's place.
      location.reload();
    } else {
      // A late failure may find the user in another dialog.
      const where = origin === "" || origin === dialogTitle() ? "" : ` in "${origin}"`;
      const action = cause instanceof Fixable ? cause.action : undefined;
      showError(`That did not work${where}: ${messageOf(cause)}.`, action);
    }
    return false;
  }

  show(error, "");
  return true;
}

function dialogTitle() {
  return document.querySelector("dialog[open] h2")?.textContent ?? "";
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
