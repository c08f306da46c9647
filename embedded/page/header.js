// The top of the page: the project, the user, what the board holds, and the tab's title.

import { element, find, setText } from "./dom.js";
import { signOut } from "./sign-in.js";
import { isReadOnly } from "./token.js";
import * as view from "./view.js";
import { compactNumber, fullNumber, STATE_TITLES, totalTokens } from "./words.js";

/** The states in which an agent waits for a person, most pressing first. */
const WAITING_STATES = ["needs-approval", "aborted", "waiting"];
const SUMMARISED_STATES = [...WAITING_STATES, "silent", "working"];

const summaryLine = find("#summary", HTMLElement);

/**
 * @param {string} user
 * @param {boolean} isLocal
 */
export function showUser(user, isLocal) {
  setText(find("#user", HTMLElement), `Signed in as ${user}${isReadOnly() ? " (read-only)" : ""}`);

  const button = find("#sign-out", HTMLElement);
  button.hidden = isLocal;
  button.addEventListener("click", signOut);
}

/**
 * Names the project, offers the others in a menu, and adds a button for each state of an agent.
 * @param {string[]} projects
 */
export function showProject(projects) {
  const current = view.get("project");
  setText(find("#project", HTMLElement), current);

  const menu = find("#projects", HTMLSelectElement);
  menu.append(...projects.map((name) => element("option", { value: name }, name)));
  menu.value = current;
  menu.hidden = projects.length < 2;
  menu.addEventListener("change", () => {
    location.assign(`?${new URLSearchParams({ project: menu.value })}`);
  });

  summaryLine.append(...SUMMARISED_STATES.map(stateButton));
}

/**
 * Makes the button that counts the agents in a state, and shows only their tasks when pressed.
 * @param {string} state
 */
function stateButton(state) {
  const button = element("button", { type: "button", "data-state": state, hidden: "" });
  button.addEventListener("click", () => view.go({ agent: view.get("agent") === state ? "" : state }));
  view.follow(() => button.setAttribute("aria-pressed", String(view.get("agent") === state)));
  return button;
}

/** @param {import("./types.js").Summary} summary */
export function showSummary({ tasks, tokens, agents }) {
  for (const state of SUMMARISED_STATES) {
    const count = agents[state] ?? 0;
    const button = find(`[data-state="${state}"]`, HTMLElement, summaryLine);
    setText(button, `${fullNumber(count)} ${STATE_TITLES[state].toLowerCase()}`);
    button.hidden = count === 0 && view.get("agent") !== state;
  }

  const taskCount = tasks === 1 ? "1 task" : `${fullNumber(tasks)} tasks`;
  setText(find("#totals", HTMLElement), `${taskCount} · ${compactNumber(totalTokens(tokens))} tokens`);

  // The title can be seen while the tab is in the background.
  const pressing = WAITING_STATES.find((state) => agents[state] > 0);
  const alert = pressing ? `(${agents[pressing]}) ${STATE_TITLES[pressing]} · ` : "";
  document.title = `${alert}${view.get("project")} · workban`;
}
