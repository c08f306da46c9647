// Keeps the answer to one request on show, apart from the board's own polling, which it must not hold up.

import { read, sleep } from "./api.js";
import { messageOf } from "./dom.js";
import { pauseAfter } from "./live.js";
import * as view from "./view.js";

/** A request can also change with time alone, as that for this week does on Monday. */
const RECHECK_MILLISECONDS = 2000;

/** @typedef {{path: string, query: Record<string, string>}} Request */

/**
 * @template T
 * @typedef {object} Watcher
 * @property {() => ?Request} request What the view needs now, or `null` if it needs nothing.
 * @property {() => void} clear The request has changed, so what is shown no longer answers it.
 * @property {(answer: T) => void} show This gets each answer that differs from the last.
 * @property {(text: string) => void} showProblem An empty text ends the problem.
 */

/**
 * @template T
 * @param {Watcher<T>} watcher
 */
export function watch(watcher) {
  let wanted = "";
  let polling = new AbortController();

  function follow() {
    const request = watcher.request();
    if (JSON.stringify(request) === wanted) {
      return;
    }
    wanted = JSON.stringify(request);
    polling.abort();
    polling = new AbortController();

    if (request) {
      watcher.clear();
      poll(request, watcher, polling.signal);
    }
  }

  view.follow(follow);
  document.addEventListener("visibilitychange", follow);
  setInterval(follow, RECHECK_MILLISECONDS);
}

/**
 * @template T
 * @param {Request} request
 * @param {Watcher<T>} watcher
 * @param {AbortSignal} signal
 */
async function poll({ path, query }, watcher, signal) {
  let shown = "";
  let pause = 0;

  while (!signal.aborted) {
    const start = performance.now();
    let failure;
    try {
      /** @type {T} */
      const answer = await read(path, query);
      if (!signal.aborted && JSON.stringify(answer) !== shown) {
        shown = JSON.stringify(answer);
        watcher.show(answer);
      }
    } catch (error) {
      failure = error;
    }

    if (!signal.aborted) {
      watcher.showProblem(failure ? `Not live: ${messageOf(failure)}. Trying again…` : "");
      pause = pauseAfter(start, pause, failure);
      await sleep(pause);
    }
  }
}
