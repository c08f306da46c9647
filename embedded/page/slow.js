// Says that the page is waiting, for as long as any request takes unusually long.

import { element, find } from "./dom.js";

const SLOW_MILLISECONDS = 3000;

/** Returns the function to call when the request has ended. */
export function watchRequest() {
  // Each slow request has its own notice, and the style sheet shows only the first.
  const notice = element("p", { class: "notice" }, "Waiting for the server to answer…");
  const timer = setTimeout(() => find("#slow", HTMLElement).append(notice), SLOW_MILLISECONDS);

  return () => {
    clearTimeout(timer);
    notice.remove();
  };
}
