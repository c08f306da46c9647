// Shows how long ago something happened, as in "5 min", and keeps that text current.
//
// Ages count from the board's clock, because the browser's clock may be off.

import { element, setText } from "./dom.js";

const SECONDS_PER_MINUTE = 60;
const SECONDS_PER_HOUR = 60 * SECONDS_PER_MINUTE;
const SECONDS_PER_DAY = 24 * SECONDS_PER_HOUR;

/** How many milliseconds the board's clock is ahead of the browser's. */
let clockOffset = 0;

/** @param {string} now The time that the board has just reported. */
export function setBoardClock(now) {
  clockOffset = Date.parse(now) - Date.now();
}

/** Returns the board's present time, in milliseconds since 1970. */
export function boardTime() {
  return Date.now() + clockOffset;
}

/**
 * Makes an element that shows the age of `time`, with the time itself as its tooltip.
 * @param {string} time
 */
export function ageElement(time) {
  const tooltip = new Date(time).toLocaleString();
  return element("time", { datetime: time, title: tooltip }, formatAge(time));
}

export function updateAges() {
  for (const shown of document.querySelectorAll("time")) {
    setText(shown, formatAge(shown.dateTime));
  }
}

/** @param {string} time */
function formatAge(time) {
  const milliseconds = boardTime() - Date.parse(time);
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));

  if (seconds < SECONDS_PER_MINUTE) {
    return `${seconds} s`;
  }
  if (seconds < SECONDS_PER_HOUR) {
    return `${Math.floor(seconds / SECONDS_PER_MINUTE)} min`;
  }
  if (seconds < SECONDS_PER_DAY) {
    return `${Math.floor(seconds / SECONDS_PER_HOUR)} h`;
  }
  return `${Math.floor(seconds / SECONDS_PER_DAY)} d`;
}
