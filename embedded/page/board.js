// Holds the board as the server last sent it, and draws it together with the user's own changes.

import { setBoardClock } from "./age.js";
import { read } from "./api.js";
import * as columns from "./columns.js";
import * as drafts from "./drafts.js";
import * as filters from "./filters.js";
import * as header from "./header.js";
import * as view from "./view.js";

/** @typedef {import("./types.js").Board} Board */
/** @typedef {import("./types.js").Task} Task */

const INITIAL_CARDS = 50;
/** The server sends no more cards than this for a column. */
const MAX_CARDS = 1000;
const MAX_TOUCHED_TASKS = 5;
/** An agent falls silent without any write, so even an unchanged board is read this often. */
const MAX_AGE_MILLISECONDS = 60_000;

let cardsPerColumn = INITIAL_CARDS;

/** @type {?{board: Board, query: string, at: number}} */
let loaded = null;

/**
 * The tasks that the user last created or changed. They are shown even where their column is full
 * or a filter leaves them out, so that no card vanishes under the user's hands.
 * @type {Map<number, Task>}
 */
const touched = new Map();

/**
 * The status that each card is on its way to, while the server has not confirmed it.
 * @type {Map<number, string>}
 */
const destinations = new Map();

/** Counts the user's changes, so that a response from before one can be told from a later one. */
let changeCount = 0;
let changeCountWhenLoaded = 0;

/** Asks the server for the board, and returns whether it has changed. */
export async function load() {
  const wanted = { ...view.filters(), limit: String(cardsPerColumn) };
  const query = JSON.stringify(wanted);
  const changeCountBefore = changeCount;

  // With a revision, the server may answer from what it has just read for another page. So the
  // revision is left out whenever the answer has to show the user's own change.
  /** @type {Record<string, string>} */
  const poll = {};
  const isRecent = loaded !== null && Date.now() - loaded.at < MAX_AGE_MILLISECONDS;
  if (isRecent && loaded?.query === query && changeCount === changeCountWhenLoaded) {
    poll.revision = String(loaded.board.revision);
  }

  /** @type {?Board} */
  const board = await read(`${view.projectPath()}/columns`, { ...wanted, ...poll });
  if (!board) {
    return false;
  }
  const touchedTasks = await loadTouchedTasks(board);

  // This would put a card back to where it was. Each change is followed by another load.
  if (changeCount !== changeCountBefore) {
    return false;
  }

  for (const task of touchedTasks.filter((task) => touched.has(task.number))) {
    touched.set(task.number, task);
  }
  loaded = { board, query, at: Date.now() };
  changeCountWhenLoaded = changeCount;

  setBoardClock(board.now);
  header.showSummary(board.summary);
  filters.showChoices(board);
  render();
  return true;
}

/**
 * @param {Board} board
 * @returns {Promise<Task[]>}
 */
function loadTouchedTasks(board) {
  const requests = [];
  for (const number of touched.keys()) {
    requests.push(findIn(board, number) ?? read(`${view.projectPath()}/tasks/${number}`));
  }
  return Promise.all(requests);
}

/**
 * Shows a task as a write has returned it.
 * @param {Task} task
 */
export function showChanged(task) {
  changeCount += 1;
  touched.delete(task.number);
  touched.set(task.number, task);

  const [oldest] = touched.keys();
  if (touched.size > MAX_TOUCHED_TASKS) {
    touched.delete(oldest);
  }
  render();
}

/** Returns a number that grows with each of the user's changes. */
export function countChanges() {
  return changeCount;
}

/** From now on, the filters decide about every card. */
export function forgetTouched() {
  touched.clear();
}

/**
 * Shows a card in the column that it is being moved to, or with `null` where it really is.
 * @param {number} number
 * @param {?string} status
 */
export function setDestination(number, status) {
  if (status === null) {
    destinations.delete(number);
  } else {
    destinations.set(number, status);
  }
  render();
}

/**
 * Returns a task as its card shows it, if it has one.
 * @param {number} number
 */
export function card(number) {
  const task = touched.get(number) ?? (loaded && findIn(loaded.board, number));
  if (!task) {
    return null;
  }
  const status = destinations.get(number) ?? task.status;
  return { ...task, status, isNext: status === "backlog" && number === loaded?.board.next };
}

/**
 * Returns the archived tasks among those that a task waits for.
 * @param {Task} task
 */
export function archivedWaits(task) {
  return task.waits_for.filter((number) => loaded?.board.archived_awaited.includes(number));
}

/** Returns whether the server would send any more. */
export function showMoreCards() {
  const before = cardsPerColumn;
  cardsPerColumn = Math.min(MAX_CARDS, 2 * cardsPerColumn);
  return cardsPerColumn > before;
}

export function render() {
  if (!loaded) {
    return;
  }

  const sent = loaded.board.columns.flatMap((column) => column.tasks);
  const numbers = new Set([...sent.map((task) => task.number), ...touched.keys()]);
  const showsArchive = view.get("archived") === "true";
  const drafted = drafts.taskNumbers();

  const shown = loaded.board.columns.map((column) => ({ ...column, tasks: /** @type {Task[]} */ ([]) }));
  for (const number of numbers) {
    const task = card(number);
    if (task?.archived === showsArchive) {
      const marked = { ...task, hasDraft: drafted.has(number), archivedWaits: archivedWaits(task) };
      shown.find((column) => column.status === task.status)?.tasks.push(marked);
    }
  }
  columns.render(shown);
}

/**
 * @param {Board} board
 * @param {number} number
 */
function findIn(board, number) {
  for (const column of board.columns) {
    const task = column.tasks.find((task) => task.number === number);
    if (task) {
      return task;
    }
  }
  return null;
}
