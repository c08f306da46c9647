// The top of the page: the project, the user, what the board holds, and the tab's title.

import { element, find, setText } from "./dom.js";
import { signOut } from "./sign-in.js";
import { isReadOnly } from "./token.js";
import * as view from "./view.js";
import { compactNumber, counted, fullNumber, STATE_TITLES, totalTokens } from "./words.js";

/** The states in which an agent waits for a person, most pressing first. */
const WAITING_STATES = ["needs-approval", "aborted", "waiting"];
const SUMMARISED_STATES = [...WAITING_STATES, "silent", "working"];

const projectMenu = find("#projects", HTMLSelectElement);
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

  offerProjects(projects);
  projectMenu.value = current;
  projectMenu.addEventListener("change", () => location.assign(view.addressElsewhere({ project: projectMenu.value })));

  summaryLine.append(...SUMMARISED_STATES.map(stateButton));
  showAgents({});
  find("#show-agents", HTMLElement).addEventListener("click", () => view.go({ dialog: "agents", state: "" }));
  find("#show-costs", HTMLElement).addEventListener("click", () => view.go({ dialog: "costs" }));
}

/** @param {string[]} projects */
function offerProjects(projects) {
  const offered = Array.from(projectMenu.options, (option) => option.value);
  for (const name of projects.filter((name) => !offered.includes(name))) {
    projectMenu.append(element("option", { value: name }, name));
  }
  projectMenu.hidden = projectMenu.length < 2;
}

/**
 * Makes the button that counts the agents in a state, and lists them.
 *
 * It is pressed while the board shows only their cards, and then shows all cards again.
 * @param {string} state
 */
function stateButton(state) {
  const isPressed = () => view.get("agent") === state;
  const button = element("button", { type: "button", "data-state": state, hidden: "" });
  button.addEventListener("click", () => view.go(isPressed() ? { agent: "" } : { dialog: "agents", state }));
  view.follow(() => {
    button.setAttribute("aria-pressed", String(isPressed()));
    button.hidden &&= !isPressed();
  });
  return button;
}

/** @param {import("./types.js").Summary} summary */
export function showSummary({ tasks, tokens }) {
  const tokenCount = `${compactNumber(totalTokens(tokens))} tokens`;
  setText(find("#totals", HTMLElement), `${counted(tasks, "task")} · ${tokenCount}`);
  // The Costs view says how its total differs from this one.
  setText(find("#board-tokens", HTMLElement), tokenCount);
}

/**
 * Counts the agents of all projects in the header and the tab's title, and each project's in the menu.
 * @param {import("./types.js").Activity["counts"]} counts
 */
export function showAgents(counts) {
  /** @type {Record<string, number>} */
  const totals = {};
  for (const state of SUMMARISED_STATES) {
    const count = Object.values(counts).reduce((sum, ofProject) => sum + (ofProject[state] ?? 0), 0);
    totals[state] = count;

    const button = find(`[data-state="${state}"]`, HTMLElement, summaryLine);
    setText(button, stateCount(count, state));
    button.hidden = count === 0 && view.get("agent") !== state;
  }

  // A project may be newer than the page.
  offerProjects(Object.keys(counts));
  for (const option of projectMenu.options) {
    const ofProject = counts[option.value] ?? {};
    const state = mostPressing(ofProject);
    setText(option, state ? `${option.value} (${stateCount(ofProject[state], state)})` : option.value);
  }

  // The title can be seen while the tab is in the background.
  const pressing = mostPressing(totals);
  const alert = pressing ? `(${totals[pressing]}) ${STATE_TITLES[pressing]} · ` : "";
  document.title = `${alert}${view.get("project")} · workban`;
}

/** @param {Record<string, number>} counts By state. */
function mostPressing(counts) {
  return WAITING_STATES.find((state) => counts[state] > 0);
}

/**
 * @param {number} count
 * @param {string} state
 */
function stateCount(count, state) {
  const words = state === "needs-approval" && count !== 1 ? "need approval" : STATE_TITLES[state].toLowerCase();
  return `${fullNumber(count)} ${words}`;
}
