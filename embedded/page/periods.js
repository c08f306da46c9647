// The period that the Costs view covers, and the days, weeks or months that it is divided into. All are in UTC.

import { boardTime } from "./age.js";
import * as view from "./view.js";

/** @typedef {"day" | "week" | "month"} Step */

/**
 * Days are written as in "2026-12-01". An empty one leaves that end open.
 * @typedef {{first: string, last: string, step: Step}} Period
 */

const DAY_MILLISECONDS = 24 * 60 * 60 * 1000;
const DAYS_PER_WEEK = 7;
const WEEKS_PER_YEAR = 52;
const MONTHS_PER_YEAR = 12;
/** A longer period has more bars of that step than a phone can show. */
const MAX_DAYS = 45;
const MAX_WEEKS = 30;

export function periodName() {
  return view.get("period") || "4-weeks";
}

/** @returns {Period} */
export function chosenPeriod() {
  const now = new Date(boardTime());
  const [year, month] = [now.getUTCFullYear(), now.getUTCMonth()];
  const monday = now.getUTCDate() - ((now.getUTCDay() + DAYS_PER_WEEK - 1) % DAYS_PER_WEEK);
  const firstOfWeeks = (/** @type {number} */ count) => day(year, month, monday - DAYS_PER_WEEK * (count - 1));

  switch (periodName()) {
    case "week":
      return { first: firstOfWeeks(1), last: "", step: "day" };
    case "4-weeks":
      return { first: firstOfWeeks(4), last: "", step: "day" };
    case "12-weeks":
      return { first: firstOfWeeks(12), last: "", step: "week" };
    case "month":
      return { first: day(year, month, 1), last: "", step: "day" };
    case "last-month":
      return { first: day(year, month - 1, 1), last: day(year, month, 0), step: "day" };
    case "12-months":
      return { first: day(year, month + 1 - MONTHS_PER_YEAR, 1), last: "", step: "month" };
    case "days":
      return between(dayInAddress("from"), dayInAddress("to"));
    default:
      return { first: "", last: "", step: "week" };
  }
}

export function today() {
  return dayAt(boardTime());
}

/**
 * Returns the parameters by which the server knows a period.
 * @param {Period} period
 */
export function periodQuery({ first, last }) {
  return { ...(first && { since: first }), ...(last && { until: dayAt(Date.parse(last) + DAY_MILLISECONDS) }) };
}

/**
 * Numbers the steps through all time, and returns the number of the one that holds `date`.
 * @param {string} date A day, or a month as in "2026-12".
 * @param {Step} step
 */
export function stepNumber(date, step) {
  const start = new Date(date);
  if (step === "month") {
    return MONTHS_PER_YEAR * start.getUTCFullYear() + start.getUTCMonth();
  }

  // 1970 began three days after a Monday.
  const days = start.getTime() / DAY_MILLISECONDS;
  return step === "day" ? days : Math.floor((days + 3) / DAYS_PER_WEEK);
}

/**
 * Names a step by its first day, as in "Dec 1". Where that could be in either of two years, its month names it.
 * @param {number} number
 * @param {Step} step
 * @param {number} count How many steps are shown.
 */
export function stepLabel(number, step, count) {
  const start =
    step === "month"
      ? new Date(Date.UTC(Math.floor(number / MONTHS_PER_YEAR), number % MONTHS_PER_YEAR))
      : new Date(DAY_MILLISECONDS * (step === "day" ? number : DAYS_PER_WEEK * number - 3));
  if (step === "month" || (step === "week" && count > WEEKS_PER_YEAR)) {
    return start.toLocaleDateString("en", { timeZone: "UTC", month: "short", year: "numeric" });
  }
  return start.toLocaleDateString("en", { timeZone: "UTC", month: "short", day: "numeric" });
}

/**
 * @param {string} first
 * @param {string} last
 * @returns {Period}
 */
function between(first, last) {
  if (last !== "" && last < first) {
    return between(last, first);
  }
  const days = (Date.parse(last || today()) - Date.parse(first)) / DAY_MILLISECONDS;
  if (days <= MAX_DAYS) {
    return { first, last, step: "day" };
  }
  return { first, last, step: days <= DAYS_PER_WEEK * MAX_WEEKS ? "week" : "month" };
}

/** @param {string} name */
function dayInAddress(name) {
  const time = Date.parse(view.get(name));
  return Number.isNaN(time) ? "" : dayAt(time);
}

/**
 * A month or a date beyond its range counts on into the next, or back.
 * @param {number} year
 * @param {number} month
 * @param {number} date
 */
function day(year, month, date) {
  return dayAt(Date.UTC(year, month, date));
}

/** @param {number} milliseconds */
function dayAt(milliseconds) {
  return new Date(milliseconds).toISOString().split("T")[0];
}
