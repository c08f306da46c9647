// Builds the five columns, keeps their cards current, and handles clicks and drags on them.

import { asShown, cardElement, cardNumberAt, fillCard, focusCard } from "./card.js";
import { element, find, setText } from "./dom.js";
import { keepingScroll } from "./scroll.js";
import { isReadOnly } from "./token.js";
import { openTaskLinksIn } from "./view.js";
import { fullNumber, STATUS_TITLES, titleOf } from "./words.js";

/** @typedef {import("./types.js").Column} Column */
/** @typedef {import("./types.js").Task} Task */
/** @typedef {import("./changes.js").Seen} Seen */

/**
 * What the user can ask for on the board.
 * @typedef {object} Actions
 * @property {(seen: Seen, status: string) => void} move
 * @property {() => void} showMore
 */

/** A drag carries the task as it was picked up under this type, so a column accepts no other drags. */
const DRAG_TYPE = "application/x-workban-task";

const board = find("#columns", HTMLElement);

/**
 * The cards on the page by number, each with the JSON of the task that it shows.
 *
 * A card stays the same element, so an update takes neither the focus nor a drag from it.
 * @type {Map<number, {card: HTMLElement, json: string}>}
 */
let cards = new Map();

/** @type {Actions} */
let actions;

/** @param {Actions} boardActions */
export function setUp(boardActions) {
  actions = boardActions;

  for (const status of Object.keys(STATUS_TITLES)) {
    addColumn(status);
  }

  openTaskLinksIn(board);
  board.addEventListener("dragstart", (event) => {
    const number = cardNumberAt(event.target);
    if (number !== null && !isReadOnly()) {
      event.dataTransfer?.setData(DRAG_TYPE, JSON.stringify(asShown(number)));
    }
  });
}

/**
 * Adds an empty column, and the button that scrolls to it on a narrow screen.
 * @param {string} status
 */
function addColumn(status) {
  const title = titleOf(status, STATUS_TITLES);

  const moreButton = element("button", { type: "button", class: "more", hidden: "" }, "Show more");
  moreButton.addEventListener("click", actions.showMore);

  const column = element("section", { "data-status": status, "aria-label": title });
  const heading = element("h2", {}, title, " ", counterElement(status));
  column.append(heading, element("ol", {}), moreButton);
  acceptDrops(column, (seen) => actions.move(seen, status));
  board.append(column);

  const jumpButton = element("button", { type: "button" }, title, " ", counterElement(status));
  jumpButton.addEventListener("click", () => {
    column.scrollIntoView({ inline: "center", block: "nearest" });
  });
  find("#jumps", HTMLElement).append(jumpButton);
  return column;
}

/** @param {string} status */
function counterElement(status) {
  return element("span", { class: "count", "data-count": status });
}

/**
 * @param {HTMLElement} column
 * @param {(seen: Seen) => void} onDrop
 */
function acceptDrops(column, onDrop) {
  column.addEventListener("dragover", (event) => {
    if (event.dataTransfer?.types.includes(DRAG_TYPE)) {
      // Cancelling this event is what tells the browser that a drop is allowed here.
      event.preventDefault();
      column.classList.add("target");
    }
  });

  column.addEventListener("dragleave", () => column.classList.remove("target"));

  column.addEventListener("drop", (event) => {
    event.preventDefault();
    column.classList.remove("target");
    if (event.dataTransfer) {
      onDrop(JSON.parse(event.dataTransfer.getData(DRAG_TYPE)));
    }
  });
}

/** @param {Column[]} columns */
export function render(columns) {
  const focused = cardNumberAt(document.activeElement);

  const previousCards = cards;
  cards = new Map();
  keepingScroll(board.querySelectorAll("section"), () => {
    for (const column of columns) {
      renderColumn(column, previousCards);
    }
  });

  // A card loses the focus when it changes its place.
  if (focused !== null && cardNumberAt(document.activeElement) !== focused) {
    focusCard(focused, { preventScroll: true });
  }
}

/**
 * @param {Column} column
 * @param {typeof cards} previousCards
 */
function renderColumn({ status, total, tasks }, previousCards) {
  // A server that was updated while the page was open may have a status that is new to it.
  const section = board.querySelector(`[data-status="${CSS.escape(status)}"]`) ?? addColumn(status);

  const wanted = tasks.map((task) => currentCard(task, previousCards.get(task.number)));
  updateChildren(find("ol", HTMLElement, section), wanted);

  for (const counter of document.querySelectorAll(`[data-count="${CSS.escape(status)}"]`)) {
    setText(counter, fullNumber(total));
  }
  find(".more", HTMLElement, section).hidden = total <= tasks.length;
}

/**
 * @param {Task} task
 * @param {{card: HTMLElement, json: string}} [previous]
 */
function currentCard(task, previous) {
  const card = previous?.card ?? cardElement(task.number);
  const json = JSON.stringify(task);
  if (json !== previous?.json) {
    fillCard(card, task);
  }

  cards.set(task.number, { card, json });
  return card;
}

/**
 * Makes `wanted` the children of `list`. Unlike `replaceChildren`, this leaves alone those that are
 * in place already, so they keep their focus and any drag.
 * @param {HTMLElement} list
 * @param {Element[]} wanted
 */
function updateChildren(list, wanted) {
  const staying = new Set(wanted);
  for (const child of [...list.children]) {
    if (!staying.has(child)) {
      child.remove();
    }
  }

  for (const [index, child] of wanted.entries()) {
    const current = list.children[index] ?? null;
    if (current !== child) {
      list.insertBefore(child, current);
    }
  }
}
