// Keeps the page current by asking the server for changes, and says when that fails.

import { sleep, Unanswered, Unauthorized } from "./api.js";
import { messageOf, takesKeys } from "./dom.js";
import * as notices from "./notices.js";
import { whySignedOut } from "./sign-in.js";

const POLL_MILLISECONDS = 2000;
/** A page waits this many times as long as its last request took, to spare a server under load. */
const SLOW_SERVER_FACTOR = 5;
/** One stall is no load, so the pause grows only by this factor from poll to poll. */
const MAX_GROWTH = 2;
const MAX_POLL_MILLISECONDS = 30_000;

/** @type {() => Promise<unknown>} */
let load = async () => {};
let isLocal = false;
let pollMilliseconds = POLL_MILLISECONDS;

/** Each refresh waits for the one before, so that an older response never replaces a newer one. */
let lastRefresh = Promise.resolve();
let isRefreshQueued = false;

/**
 * @param {() => Promise<unknown>} loadChanges
 * @param {boolean} isLocalBoard
 */
export async function pollForever(loadChanges, isLocalBoard) {
  load = loadChanges;
  isLocal = isLocalBoard;

  // A browser slows the timers of a hidden tab down.
  document.addEventListener("visibilitychange", refresh);
  while (true) {
    await refresh();
    await sleep(pollMilliseconds);
  }
}

/** Brings the page up to date. It never fails, because it shows any problem on the page. */
export function refresh() {
  if (!isRefreshQueued) {
    isRefreshQueued = true;
    lastRefresh = lastRefresh.then(loadOrShowProblem);
  }
  return lastRefresh;
}

async function loadOrShowProblem() {
  isRefreshQueued = false;
  const start = performance.now();

  try {
    await load();
    notices.showProblem("");
    pollMilliseconds = pauseAfter(start, pollMilliseconds);
  } catch (error) {
    showProblem(error);
    pollMilliseconds = pauseAfter(start, pollMilliseconds, error);
  }
}

/**
 * Returns how many milliseconds to wait after a poll that has just ended.
 * @param {number} start When it began, by `performance.now`.
 * @param {number} lastPause
 * @param {unknown} [failure]
 */
export function pauseAfter(start, lastPause, failure) {
  let wanted = Math.min(SLOW_SERVER_FACTOR * (performance.now() - start), MAX_GROWTH * lastPause);
  if (failure) {
    wanted = failure instanceof Unanswered ? failure.retryMilliseconds : 0;
  }
  return Math.min(Math.max(POLL_MILLISECONDS, wanted), MAX_POLL_MILLISECONDS);
}

/** @param {unknown} error */
export function showProblem(error) {
  if (error instanceof Unauthorized) {
    showSignedOut(error);
  } else if (error instanceof notices.Fixable) {
    notices.showProblem(`Not live: ${error.message}.`, error.action);
  } else if (isLocal && error instanceof Unanswered) {
    notices.showProblem(`Not live: ${error.message}. Run \`workban board\` in the repo to start it again.`);
  } else {
    notices.showProblem(`Not live: ${messageOf(error)}. Trying again…`);
  }
}

/** @param {Unauthorized} error */
function showSignedOut(error) {
  const signIn = () => location.reload();

  // Keys that are being typed must not end up in the field for the token.
  if (error.message === "" || !takesKeys(document.activeElement)) {
    signIn();
    return;
  }
  const text = `${whySignedOut(isLocal, error.message)} What you type is kept.`;
  notices.showProblem(text, { label: isLocal ? "Enter the key" : "Sign in", run: signIn });
}
