// Has the browser notify the user when one of their own agents needs approval, if they have asked for that.

import { agentTitle } from "./agents.js";
import { find } from "./dom.js";
import * as notices from "./notices.js";
import * as view from "./view.js";

/** @typedef {import("./types.js").Session} Session */

const box = find("#agents [name=notify]", HTMLInputElement);

/**
 * Returns the function to call with the user's sessions that need approval, whenever those may have changed.
 * @param {string} user
 */
export function setUpApprovals(user) {
  const storageKey = `workban-notify/${user}`;
  const isWanted = () => localStorage.getItem(storageKey) === "true" && window.Notification?.permission === "granted";

  view.follow(() => {
    box.checked = isWanted();
  });
  box.addEventListener("change", async () => {
    const isOn = box.checked && (await notices.attempt(askBrowser));
    localStorage.setItem(storageKey, String(isOn));
    box.checked = isOn;
  });

  /**
   * The approvals at the last call, by their tags. Those that the page finds when it opens are no news.
   * @type {?Map<string, ?Notification>}
   */
  let known = null;

  return (/** @type {Session[]} */ sessions) => {
    const pending = new Map();
    for (const session of sessions) {
      const tag = JSON.stringify([session.project, session.session, session.state_since]);
      const isNews = known !== null && !known.has(tag);
      pending.set(tag, isNews && isWanted() ? notify(session, tag) : known?.get(tag));
    }

    for (const [tag, notification] of known ?? []) {
      if (!pending.has(tag)) {
        notification?.close();
      }
    }
    known = pending;
  };
}

async function askBrowser() {
  if (!window.isSecureContext) {
    throw new Error("a browser notifies only for a page that it gets over HTTPS");
  }
  if ((await window.Notification?.requestPermission()) !== "granted") {
    throw new Error("the browser does not allow notifications from this page");
  }

  // A phone's browser may give the permission, and still fail here.
  new Notification("Notifications are on", { body: "Keep a tab with the board open.", tag: "on" });
}

/**
 * @param {Session} session
 * @param {string} tag The browser shows one notification for a tag, however many tabs send it.
 */
function notify({ client, project, task, last_task: last }, tag) {
  const title = `${client ? agentTitle(client) : "Your agent"} needs approval`;
  const body = last && task !== null ? `${project}: ${last.number} ${last.title}` : project;

  const notification = new Notification(title, { body, tag });
  notification.addEventListener("click", () => window.focus());
  return notification;
}
