// Statuses, states, counts and ages as people read them.

import { element, setText } from "./dom.js";

/** @type {Record<string, string>} */
export const STATUSES = {
  backlog: "Backlog",
  "in-progress": "In Progress",
  testing: "Testing",
  "on-hold": "On Hold",
  done: "Done",
};

/** @type {Record<string, string>} */
export const STATES = {
  working: "Working",
  "needs-approval": "Needs approval",
  aborted: "Aborted",
  waiting: "Waiting",
  ended: "Ended",
};

/** @type {Record<string, string>} */
export const AGENTS = { claude: "Claude Code", codex: "Codex" };

/** @param {import("./api.js").Tokens} tokens */
export const total = (tokens) => tokens.input + tokens.output + tokens.cache_read + tokens.cache_write;

export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** How far the board's clock is ahead of this one, in milliseconds. */
let skew = 0;

/** @param {string} now */
export function setClock(now) {
  skew = Date.parse(now) - Date.now();
}

/** @param {string} since */
function ageOf(since) {
  const seconds = Math.max(0, Math.floor((Date.now() + skew - Date.parse(since)) / 1000));
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} d`;
}

/** @param {string} since */
export const age = (since) =>
  element("time", { datetime: since, title: new Date(since).toLocaleString() }, ageOf(since));

export function updateAges() {
  for (const time of document.querySelectorAll("time")) setText(time, ageOf(time.dateTime));
}
