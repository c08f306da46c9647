// The arrow keys move the focus from card to card. With Shift, left and right move the card itself.

import { asShown, cardNumberAt, focusCard } from "./card.js";
import { isBrowserShortcut } from "./dom.js";
import { isReadOnly } from "./token.js";
import { STATUS_TITLES } from "./words.js";

/** @typedef {(seen: import("./changes.js").Seen, status: string) => void} MoveTask */

const STATUSES = Object.keys(STATUS_TITLES);

/** @param {MoveTask} moveTask */
export function setUp(moveTask) {
  document.addEventListener("keydown", (event) => onKeyDown(event, moveTask));
}

/**
 * @param {KeyboardEvent} event
 * @param {MoveTask} moveTask
 */
function onKeyDown(event, moveTask) {
  if (!event.key.startsWith("Arrow") || isBrowserShortcut(event)) {
    return;
  }

  // In a text field or a menu, the arrow keys keep their usual meaning.
  const number = cardNumberAt(event.target);
  const isOnPage = event.target === document.body && !document.querySelector("dialog[open]");
  if (number === null && !isOnPage) {
    return;
  }
  event.preventDefault();

  const grid = cardGrid();
  if (number === null) {
    focusCard(grid.flat()[0]);
    return;
  }

  const column = grid.findIndex((numbers) => numbers.includes(number));
  const row = grid[column].indexOf(number);
  const step = event.key === "ArrowLeft" || event.key === "ArrowUp" ? -1 : 1;

  if (event.key === "ArrowUp" || event.key === "ArrowDown") {
    focusCard(grid[column][row + step]);
  } else if (!event.shiftKey) {
    focusSideways(grid, column, row, step);
  } else if (STATUSES[column + step] && !event.repeat && !isReadOnly()) {
    moveTask(asShown(number), STATUSES[column + step]);
  }
}

/** Returns the task numbers on the page, as one list for each column. */
function cardGrid() {
  const grid = [];
  for (const column of document.querySelectorAll("#columns > section")) {
    const cards = [...column.querySelectorAll(".card")];
    grid.push(cards.map((card) => Number(card.getAttribute("data-number"))));
  }
  return grid;
}

/**
 * Focuses the nearest card in the next column that has any.
 * @param {number[][]} grid
 * @param {number} column
 * @param {number} row
 * @param {number} step -1 for left, and 1 for right.
 */
function focusSideways(grid, column, row, step) {
  for (let next = column + step; next >= 0 && next < grid.length; next += step) {
    const numbers = grid[next];
    if (numbers.length > 0) {
      focusCard(numbers[Math.min(row, numbers.length - 1)]);
      return;
    }
  }
}
