// Sends the user's changes of tasks, one after another, and offers to undo a move or an archive.
//
// Each change names the revision that the user has seen, so that it replaces nobody else's unseen.

import { Conflict, newKey, read, Unanswered, write } from "./api.js";
import * as board from "./board.js";
import { focusCard } from "./card.js";
import * as live from "./live.js";
import * as notices from "./notices.js";
import * as view from "./view.js";
import { hasAgentAtWork, mayArchive, mayMove } from "./warnings.js";
import { STATUS_TITLES, titleOf } from "./words.js";

/** @typedef {import("./types.js").Task} Task */
/** @typedef {Pick<Task, "number" | "revision">} Seen A task as the user had it before their eyes. */
/** @typedef {{before: Task, after: Task}} Step A move, an archive, or the undo of one. */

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
 * @param {Seen} seen
 * @param {object} fields
 * @param {(current: Task) => boolean} replacesNothing Whether the edit does no harm in spite of a conflict.
 */
export function edit({ number, revision }, fields, replacesNothing) {
  const change = { action: "edit", ...fields };
  return inTurn(async () => {
    try {
      return await send(number, { ...change, if_revision: revision });
    } catch (error) {
      if (error instanceof Conflict && replacesNothing(error.task)) {
        return send(number, { ...change, if_revision: error.task.revision });
      }
      throw error;
    }
  });
}

/**
 * Moves the card at once, and then tells the server.
 * @param {Seen} seen
 * @param {string} status
 */
export async function move(seen, status) {
  const { number } = seen;
  pendingMoves.set(number, (pendingMoves.get(number) ?? 0) + 1);
  board.setDestination(number, status);
  focusCard(number);

  await attemptInTurn(() => sendMove(seen, status));

  const stillPending = (pendingMoves.get(number) ?? 1) - 1;
  pendingMoves.set(number, stillPending);
  if (stillPending === 0) {
    board.setDestination(number, null);
  }
}

/** @param {Seen} seen */
export async function archive(seen) {
  await attemptInTurn(() => sendArchive(seen));
}

/** @param {Seen} seen */
export async function restore({ number, revision }) {
  await attemptInTurn(async () => {
    await send(number, { action: "archive", undo: true, if_revision: revision });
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
 * @param {Seen} seen
 * @param {string} status
 */
async function sendMove({ number, revision }, status) {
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

  await sendStep(
    before,
    { ...change, if_revision: knownRevision(before, revision) },
    (step) => offerUndo(step, `Moved task ${number} to ${column}.`),
    (current) => ({ label: "Move it anyway", run: () => move(current, status) }),
  );
}

/** @param {Seen} seen */
async function sendArchive({ number, revision }) {
  const before = await currentTask(number);
  if (await mayArchive(before)) {
    const change = { action: "archive", if_revision: knownRevision(before, revision) };
    await sendStep(before, change, (step) => offerUndo(step, `Archived task ${number}.`));
  }
}

/**
 * Beyond the revision that they saw, the user knows of their own last step, and of what a warning has told them.
 * @param {Task} current
 * @param {number} seenRevision
 */
function knownRevision(current, seenRevision) {
  if (hasAgentAtWork(current)) {
    return current.revision;
  }
  return Math.max(seenRevision, lastSteps.get(current.number)?.after.revision ?? 0);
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
 * @param {(step: Step) => void} onDone
 * @param {(current: Task) => notices.Action} [insist] What to offer if someone else has moved the task.
 */
async function sendStep(before, change, onDone, insist, key = newKey()) {
  try {
    const step = { before, after: await send(before.number, change, key) };
    lastSteps.set(before.number, step);
    onDone(step);
  } catch (error) {
    if (error instanceof Conflict) {
      const { number, archived, status } = error.task;
      const place = archived ? "the archive" : titleOf(status, STATUS_TITLES);
      const message = `task ${number} has been moved since by ${error.user}, and is in ${place}`;
      throw insist && !archived ? new notices.Fixable(message, insist(error.task)) : new Error(message);
    }
    if (error instanceof Unanswered) {
      // The change may have been made. With the same key, its answer still comes, and with it the undo.
      const tryAgain = () => attemptInTurn(() => sendStep(before, change, onDone, insist, key));
      throw new notices.Fixable(error.message, { label: "Try again", run: tryAgain });
    }
    throw error;
  }
}

/**
 * @param {Step} step
 * @param {string} message
 */
function offerUndo(step, message) {
  notices.showResult(message, { label: "Undo", run: () => attemptInTurn(() => sendUndo(step)) });
}

/** @param {Step} step */
function sendUndo(step) {
  const { number, status } = step.before;
  return sendStep(step.after, reversal(step), () => {
    notices.showResult(`Task ${number} is back in ${titleOf(status, STATUS_TITLES)}.`);
    focusCard(number);
  });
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
    if_revision: after.revision,
  };
}

/**
 * @param {number} number
 * @param {object} change
 */
async function send(number, change, key = newKey()) {
  try {
    /** @type {Task} */
    const task = await write(changesPath(number), change, key);
    showResultOfWrite(task);
    return task;
  } catch (error) {
    if (error instanceof Conflict) {
      showResultOfWrite(error.task);
    }
    throw error;
  }
}

/** @param {() => Promise<unknown>} work */
function attemptInTurn(work) {
  return notices.attempt((isLatest) =>
    inTurn(async () => {
      await work();
      // A slow answer may find the user at another task.
      if (!isLatest()) {
        notices.dropUndo();
      }
    }),
  );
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
