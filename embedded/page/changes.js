// Sends the user's changes of tasks, one after another, and offers to undo a move or an archive.

import { newKey, read, Unanswered, write } from "./api.js";
import * as board from "./board.js";
import { focusCard } from "./card.js";
import * as live from "./live.js";
import * as notices from "./notices.js";
import * as view from "./view.js";
import { mayArchive, mayMove } from "./warnings.js";
import { STATUS_TITLES, titleOf } from "./words.js";

/** @typedef {import("./types.js").Task} Task */
/** @typedef {{before: Task, after: Task}} Step A move or an archive. */

/** @type {Promise<unknown>} */
let lastChange = Promise.resolve();

/**
 * How many moves of each task have not been answered yet.
 * @type {Map<number, number>}
 */
const pendingMoves = new Map();

/**
 * What this page last did to each task.
 * @type {Map<number, Step>}
 */
const lastSteps = new Map();

/**
 * @param {number} number
 * @param {object} fields
 */
export function edit(number, fields) {
  return inTurn(() => send(number, { action: "edit", ...fields }));
}

/**
 * Moves the card at once, and then tells the server.
 * @param {number} number
 * @param {string} status
 */
export async function move(number, status) {
  pendingMoves.set(number, (pendingMoves.get(number) ?? 0) + 1);
  board.setDestination(number, status);
  focusCard(number);

  await notices.attempt(() => inTurn(() => sendMove(number, status)));

  const stillPending = (pendingMoves.get(number) ?? 1) - 1;
  pendingMoves.set(number, stillPending);
  if (stillPending === 0) {
    board.setDestination(number, null);
  }
}

/** @param {number} number */
export async function archive(number) {
  await notices.attempt(() => inTurn(() => sendArchive(number)));
}

/** @param {number} number */
export async function restore(number) {
  await notices.attempt(async () => {
    await inTurn(() => send(number, { action: "archive", undo: true }));
    notices.showResult(`Restored task ${number}.`);
  });
}

/**
 * Shows what a write has returned, and has the rest of the page follow.
 * @param {Task} task
 */
export function showResultOfWrite(task) {
  board.showChanged(task);
  live.refresh();
}

/** @param {number} number */
export function changesPath(number) {
  return `${view.projectPath()}/tasks/${number}/changes`;
}

/**
 * @param {number} number
 * @param {string} status
 */
async function sendMove(number, status) {
  const before = await currentTask(number);
  const column = titleOf(status, STATUS_TITLES);
  if (before.status === status || !(await mayMove(before, column))) {
    return;
  }

  // Dragging a card back is the first thing that people try after a mistake.
  const last = lastSteps.get(number);
  const isWayBack = last?.before.status === status && !last.after.archived;
  const isUnmoved = last?.after.status_since === before.status_since;
  const change = isWayBack && isUnmoved ? reversal(last) : { action: "move", status };
  await sendUndoable(before, change, `Moved task ${number} to ${column}.`);
}

/** @param {number} number */
async function sendArchive(number) {
  const before = await currentTask(number);
  if (await mayArchive(before)) {
    await sendUndoable(before, { action: "archive" }, `Archived task ${number}.`);
  }
}

/**
 * A card may be out of date, while a warning and an undo have to go by what really is.
 * @param {number} number
 * @returns {Promise<Task>}
 */
function currentTask(number) {
  return read(`${view.projectPath()}/tasks/${number}`);
}

/**
 * @param {Task} before
 * @param {object} change
 * @param {string} message
 */
async function sendUndoable(before, change, message, key = newKey()) {
  try {
    const step = { before, after: await send(before.number, change, key) };
    lastSteps.set(before.number, step);
    notices.showResult(message, { label: "Undo", run: () => undo(step) });
  } catch (error) {
    if (!(error instanceof Unanswered)) {
      throw error;
    }
    // The change may have been made. With the same key, its answer still comes, and with it the undo.
    const tryAgain = () => notices.attempt(() => inTurn(() => sendUndoable(before, change, message, key)));
    throw new notices.Fixable(error.message, { label: "Try again", run: tryAgain });
  }
}

/** @param {Step} step */
async function undo(step) {
  const { number, status } = step.before;

  notices.showResult("");
  if (await notices.attempt(() => inTurn(() => send(number, reversal(step))))) {
    notices.showResult(`Task ${number} is back in ${titleOf(status, STATUS_TITLES)}.`);
    focusCard(number);
  }
}

/** @param {Step} step */
function reversal({ before, after }) {
  const { status, session, client, work_tree, branch } = before;
  return {
    action: "revert",
    status,
    holder: { session, client, work_tree, branch },
    if_status_since: after.status_since,
    if_archived: after.archived,
  };
}

/**
 * @param {number} number
 * @param {object} change
 */
async function send(number, change, key = newKey()) {
  /** @type {Task} */
  const task = await write(changesPath(number), change, key);
  showResultOfWrite(task);
  return task;
}

/**
 * Runs `work` once all earlier changes have ended, so that the server gets them in order.
 * @template T
 * @param {() => Promise<T>} work
 */
function inTurn(work) {
  const result = lastChange.then(work);
  // The caller shows a failure, which must not keep the next change from being sent.
  lastChange = result.catch(() => {});
  return result;
}
