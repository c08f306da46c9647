// Keeps the cards that the user is looking at in their place while their column changes.
//
// Safari has no scroll anchoring, and that of other browsers follows a card even if it is the one
// that moves.

/**
 * Runs `update`, and then scrolls each column by as much as its visible cards have shifted.
 * @param {Iterable<HTMLElement>} columns
 * @param {() => void} update
 */
export function keepingScroll(columns, update) {
  // A column at its top stays there, so that new cards come into view.
  const scrolled = [...columns].filter((column) => column.scrollTop > 0);
  const placesBefore = scrolled.map(visiblePlaces);

  update();

  for (const [index, column] of scrolled.entries()) {
    const shifts = [];
    for (const [card, top] of placesBefore[index]) {
      if (column.contains(card)) {
        shifts.push(card.getBoundingClientRect().top - top);
      }
    }

    // The median disregards a single card that has gone elsewhere in the column.
    shifts.sort((a, b) => a - b);
    column.scrollTop += shifts[Math.floor(shifts.length / 2)] ?? 0;
  }
}

/**
 * Returns the top edge of each card that can be seen in a column.
 * @param {HTMLElement} column
 */
function visiblePlaces(column) {
  const frame = column.getBoundingClientRect();

  /** @type {Map<Element, number>} */
  const places = new Map();
  for (const card of column.querySelectorAll("li")) {
    const { top, bottom } = card.getBoundingClientRect();
    if (bottom > frame.top && top < frame.bottom) {
      places.set(card, top);
    }
  }
  return places;
}
