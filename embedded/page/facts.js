// What a task's dialog shows but does not change: where it ran, its commits, its cost and its history.

import { ageElement } from "./age.js";
import { costText, modelTable } from "./cost-tables.js";
import { element } from "./dom.js";
import { fullNumber, totalTokens } from "./words.js";

/** @typedef {import("./types.js").Task} Task */
/** @typedef {import("./types.js").HistoryEntry} HistoryEntry */

const SHORT_COMMIT_LENGTH = 12;

/**
 * @param {Task} task
 * @param {HistoryEntry[]} history
 * @param {import("./types.js").Costs} costs
 */
export function factsOf(task, history, costs) {
  /** @type {Node[]} */
  const facts = [fieldList(task)];
  if (costs.models.length > 0) {
    const cost = element("strong", {}, costText(costs.total));
    const total = element("p", { id: "task-total" }, cost, ` for ${fullNumber(totalTokens(costs.total))} tokens`);
    facts.push(element("h3", {}, "Tokens and cost"), total, modelTable(costs));
  }
  facts.push(element("h3", {}, "History"), element("ol", { class: "history" }, ...history.map(historyItem)));
  return facts;
}

/** @param {Task} task */
function fieldList(task) {
  const fields = {
    Owner: task.owner,
    Branch: task.branch,
    "Work tree": task.work_tree,
    Session: task.session,
  };

  const list = element("dl", {});
  for (const [label, value] of Object.entries(fields)) {
    if (value) {
      list.append(element("dt", {}, label), element("dd", {}, value));
    }
  }

  if (task.commits.length > 0) {
    const commits = element("dd", { class: "commits" });
    for (const id of task.commits) {
      commits.append(element("code", { title: id }, id.slice(0, SHORT_COMMIT_LENGTH)), " ");
    }
    list.append(element("dt", {}, "Commits"), commits);
  }
  return list;
}

/** @param {HistoryEntry} entry */
function historyItem({ at, user, kind, text }) {
  const summary = element("span", {}, element("strong", {}, user), ` ${kind} `);
  const item = element("li", {}, summary, ageElement(at));

  // These two can be long. Any other text continues the summary, as in "moved from … to …".
  if (kind === "commented" || kind === "edited") {
    item.append(element("p", { class: "prose" }, text));
  } else {
    summary.append(text);
  }
  return item;
}
