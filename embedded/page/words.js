// The words and number formats that the page shows for the API's values.

/**
 * The titles of the statuses, in the order of the columns.
 * @type {Record<string, string>}
 */
export const STATUS_TITLES = {
  backlog: "Backlog",
  "in-progress": "In Progress",
  testing: "Testing",
  "on-hold": "On Hold",
  done: "Done",
};

/** @type {Record<string, string>} */
export const STATE_TITLES = {
  working: "Working",
  "needs-approval": "Needs approval",
  aborted: "Aborted",
  waiting: "Waiting",
  ended: "Ended",
  silent: "Silent",
};

/** @type {Record<string, string>} */
export const PRIORITY_TITLES = {
  urgent: "Urgent",
  high: "High",
  normal: "Normal",
  low: "Low",
};

/**
 * Returns the title of a status, a state or a priority. One that the page does not know is shown as it is.
 * @param {string} name
 * @param {Record<string, string>} titles
 */
export function titleOf(name, titles) {
  return Object.hasOwn(titles, name) ? titles[name] : name;
}

const COMPACT_FORMAT = new Intl.NumberFormat("en", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

/**
 * Formats a number as in "1.23M".
 * @param {number} number
 */
export function compactNumber(number) {
  return COMPACT_FORMAT.format(number);
}

/**
 * Formats a number as in "1,234,567".
 * @param {number} number
 */
export function fullNumber(number) {
  return number.toLocaleString("en");
}

/**
 * Formats a count as in "1 task" or "1,234 tasks".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${fullNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Formats US dollars as in "$1,234.50".
 * @param {number} amount
 */
export function dollars(amount) {
  if (amount > 0 && amount < 0.01) {
    return "<$0.01";
  }
  return amount.toLocaleString("en", { style: "currency", currency: "USD" });
}

/** @param {import("./types.js").Tokens} tokens */
export function totalTokens({ input, output, cache_read, cache_write }) {
  return input + output + cache_read + cache_write;
}

/**
 * Reads the numbers of tasks, as in "3, #7".
 * @param {string} typed
 */
export function taskNumbers(typed) {
  const numbers = [];
  for (const word of typed.match(/[^\s,;]+/g) ?? []) {
    if (!/^#?\d{1,13}$/.test(word)) {
      throw new Error(`"${word}" is not the number of a task`);
    }
    numbers.push(Number(word.replace("#", "")));
  }
  return numbers;
}

const MAX_TITLE_CHARACTERS = 500;

/**
 * Says that a title is too long for the board, or returns an empty string.
 * @param {string} typed
 */
export function titleWarning(typed) {
  const length = [...typed.trim()].length;
  if (length <= MAX_TITLE_CHARACTERS) {
    return "";
  }
  return `The title has ${length} characters, and the limit is ${MAX_TITLE_CHARACTERS}.`;
}
