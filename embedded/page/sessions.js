// The Agents view: the live sessions of all projects. The header's counts come from the same answer.

import { ageElement } from "./age.js";
import { agentTitle } from "./agents.js";
import { setUpApprovals } from "./approvals.js";
import { setOpen, setUpDialog } from "./dialogs.js";
import { element, find, replaceKeepingFocus, setText } from "./dom.js";
import * as header from "./header.js";
import * as view from "./view.js";
import { watch } from "./watch.js";
import { counted, fullNumber, STATE_TITLES, STATUS_TITLES, titleOf } from "./words.js";

/** @typedef {import("./types.js").Activity} Activity */
/** @typedef {import("./types.js").Session} Session */

/** The server lists no more sessions than this. */
const MAX_SESSIONS = 1000;

const dialog = find("#agents", HTMLDialogElement);
const stateMenu = find("[name=state]", HTMLSelectElement, dialog);
const mineBox = find("[name=mine]", HTMLInputElement, dialog);
const cardsButton = find("#show-cards", HTMLElement);
const content = find("#sessions", HTMLElement);

/** @param {string} user */
export function setUp(user) {
  setUpDialog(dialog, "dialog");
  view.openTaskLinksIn(dialog);
  stateMenu.addEventListener("change", () => view.replace({ state: stateMenu.value }));
  mineBox.addEventListener("change", () => view.replace({ person: mineBox.checked ? user : "" }));
  cardsButton.addEventListener("click", () => view.go({ agent: view.get("state"), dialog: "", state: "" }));

  view.follow(() => {
    setOpen(dialog, view.get("dialog") === "agents");
    stateMenu.value = view.get("state");
    mineBox.checked = view.get("person") === user;
  });

  const notifyOf = setUpApprovals(user);
  watch({
    request: () => ({ path: "activity", query: query(user) }),
    clear() {
      cardsButton.hidden = true;
      content.replaceChildren(element("p", { class: "quiet" }, "Looking…"));
    },
    /** @param {Activity} activity */
    show(activity) {
      header.showAgents(activity.counts);
      notifyOf(activity.own_approvals);
      cardsButton.hidden = view.get("state") === "" || !activity.sessions.some(hasCardHere);
      replaceKeepingFocus(content, ...report(activity));
    },
    showProblem(text) {
      setText(find(".error", HTMLElement, dialog), text);
      find("#summary", HTMLElement).classList.toggle("stale", text !== "");
    },
  });
}

/** @param {string} user */
function query(user) {
  const mine = String(view.get("person") === user);
  if (view.get("dialog") !== "agents") {
    return { mine, limit: "0" };
  }
  const state = view.get("state");
  return { mine, limit: String(MAX_SESSIONS), ...(state && { state }) };
}

/** @param {Session} session */
function hasCardHere({ project, last_task: task }) {
  return project === view.get("project") && task !== null;
}

/** @param {Activity} activity */
function report({ sessions, total }) {
  if (total === 0) {
    const isFiltered = mineBox.checked || view.get("state") !== "";
    return [element("p", { class: "quiet" }, isFiltered ? "No such agent is live." : "No agent is live.")];
  }

  /** @type {HTMLElement[]} */
  const parts = [element("ol", {}, ...sessions.map(sessionItem))];
  if (total > sessions.length) {
    const rest = `${fullNumber(total - sessions.length)} more are live. Choose a state, or Mine, to narrow the list.`;
    parts.push(element("p", { class: "quiet" }, rest));
  }
  if (sessions.some(isUnguarded)) {
    const meaning = "Unguarded: the guard has not run in that session. It is off, or has had no call to check yet.";
    parts.push(element("p", { class: "quiet" }, meaning));
  }
  return parts;
}

/** @param {Session} session */
function sessionItem(session) {
  const state = session.silent ? "silent" : session.state;
  const since = session.silent ? session.heard_at : session.state_since;

  const activity = element(
    "span",
    { class: "activity", "data-state": state ?? "unknown" },
    element("strong", {}, state ? titleOf(state, STATE_TITLES) : "No report yet"),
    " ",
    since ? ageElement(since) : null,
  );
  const facts = [session.user, session.project, session.client && agentTitle(session.client)];
  const who = element("span", { class: "who" }, facts.filter(Boolean).join(" · "));

  const attributes = { "data-state": state ?? "unknown", title: `Session ${session.session}` };
  return element("li", attributes, activity, " ", who, " ", taskElement(session), " ", warningsElement(session));
}

/** @param {Session} session */
function taskElement({ project, task, last_task: last }) {
  if (last === null) {
    return element("span", { class: "task quiet" }, "No task");
  }

  const link = view.taskLink(last.number, `${last.number} ${last.title}`, project);
  const status = task === null ? ` (${titleOf(last.status, STATUS_TITLES)})` : null;
  return element("span", { class: "task" }, link, status);
}

/** @param {Session} session */
function warningsElement(session) {
  const warnings = [];
  if (isUnguarded(session)) {
    warnings.push("Unguarded");
  }
  if (session.unchecked > 0) {
    warnings.push(counted(session.unchecked, "unchecked write"));
  }
  if (session.outdated) {
    warnings.push(`Old version ${session.version ?? ""}`.trim());
  }

  if (warnings.length === 0) {
    return null;
  }
  return element("span", { class: "tags" }, ...warnings.map((warning) => element("span", {}, warning)));
}

/**
 * A release that reports no version does not say what its guard has done either.
 * @param {Session} session
 */
function isUnguarded({ guarded, outdated, version }) {
  return !guarded && !(outdated && version === null);
}
