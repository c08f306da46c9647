// Makes the card of a task, and finds cards on the page.

import { ageElement } from "./age.js";
import { agentTitle } from "./agents.js";
import { element, find } from "./dom.js";
import { isReadOnly } from "./token.js";
import { taskAddress } from "./view.js";
import { compactNumber, PRIORITY_TITLES, STATE_TITLES, titleOf, totalTokens } from "./words.js";

/** @typedef {import("./types.js").Task} Task */

/**
 * Makes an empty card: a list item that can be dragged, around the link to its task.
 * @param {number} number
 */
export function cardElement(number) {
  const link = element("a", {
    class: "card",
    href: taskAddress(number),
    draggable: "false",
    "data-number": String(number),
  });
  return element("li", { draggable: String(!isReadOnly()) }, link);
}

/**
 * Shows a task on its card. The link itself stays, so it keeps the focus.
 * @param {Element} card
 * @param {Task} task
 */
export function fillCard(card, task) {
  const number = element("span", { class: "number" }, String(task.number));
  const title = element("span", { class: "title" }, number, " ", task.title);
  const parts = [title, draftElement(task), tagsElement(task), activityElement(task), footerElement(task)];

  const [link] = card.children;
  link.setAttribute("data-revision", String(task.revision));
  link.setAttribute("data-state", stateOf(task) ?? "");
  link.replaceChildren(...parts.filter((part) => part !== null));
}

/**
 * Shows the agent's state, its age and the agent. Returns `null` if no agent is at the task.
 * @param {Task} task
 */
export function activityElement(task) {
  const state = stateOf(task);
  if (!task.client || (task.status !== "in-progress" && !state)) {
    return null;
  }

  const activity = element("span", { class: "activity", "data-state": state ?? "unknown" });
  activity.append(element("strong", {}, state ? titleOf(state, STATE_TITLES) : "No report yet"), " ");

  const since = task.silent ? task.silent_since : task.agent_state_since;
  if (since) {
    activity.append(ageElement(since), " ");
  }
  activity.append(element("span", { class: "agent" }, agentTitle(task.client)));
  return activity;
}

/** @param {Task} task */
function stateOf(task) {
  return task.silent ? "silent" : task.agent_state;
}

/** @param {Task} task */
function draftElement(task) {
  return task.hasDraft ? element("span", { class: "unsaved", "data-writes": "" }, "Unsaved text") : null;
}

/**
 * Shows what decides when the task is taken and by whom. That no longer matters once it is Done.
 * @param {Task} task
 */
function tagsElement(task) {
  const tags = [];
  if (task.priority !== "normal") {
    tags.push(element("span", { "data-priority": task.priority }, titleOf(task.priority, PRIORITY_TITLES)));
  }
  const archived = task.archivedWaits ?? [];
  const awaited = task.waits_for.filter((number) => !archived.includes(number));
  if (awaited.length > 0) {
    tags.push(element("span", {}, `Waits for ${awaited.join(", ")}`));
  }
  if (archived.length > 0) {
    tags.push(element("span", { class: "stuck" }, `Waits for archived ${archived.join(", ")}`));
  }
  if (task.assignee) {
    tags.push(element("span", {}, `For ${task.assignee}`));
  }
  if (task.isNext) {
    tags.push(element("span", { class: "next", title: "`workban task claim` takes this one for you" }, "Next"));
  }

  if (tags.length === 0 || task.status === "done") {
    return null;
  }
  return element("span", { class: "tags" }, ...tags);
}

/**
 * Shows the owner and the tokens. A running task adds its branch, and any other its status's age.
 * @param {Task} task
 */
function footerElement(task) {
  const owner = element("span", { class: "owner" }, task.owner);
  const footer = element("span", { class: "meta" }, owner);

  if (task.status !== "in-progress") {
    footer.append(ageElement(task.status_since));
  } else if (task.branch) {
    owner.append(` · ${task.branch}`);
  }

  const tokens = totalTokens(task.tokens);
  if (tokens > 0) {
    footer.append(element("span", { class: "tokens" }, `${compactNumber(tokens)} tokens`));
  }
  return footer;
}

/**
 * Returns the number of the task whose card contains `target`, or `null` if it is in no card.
 * @param {?EventTarget} target
 */
export function cardNumberAt(target) {
  if (!(target instanceof Element)) {
    return null;
  }

  const number = target.closest("#columns li")?.firstElementChild?.getAttribute("data-number");
  return number ? Number(number) : null;
}

/**
 * Returns the task's number with the revision that its card shows.
 * @param {number} number
 * @returns {import("./changes.js").Seen}
 */
export function asShown(number) {
  const link = find(`.card[data-number="${number}"]`, HTMLElement);
  return { number, revision: Number(link.dataset.revision) };
}

/**
 * Moves the focus to a task's card, if the page shows it and no dialog covers it.
 * @param {number} number
 * @param {FocusOptions} [options]
 */
export function focusCard(number, options) {
  const link = document.querySelector(`.card[data-number="${number}"]`);
  if (!(link instanceof HTMLElement) || document.querySelector("dialog[open]")) {
    return;
  }

  link.focus({ preventScroll: true });
  // A card that has the focus already would not be scrolled into view by `focus`.
  if (!options?.preventScroll) {
    link.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
