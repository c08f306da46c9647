// Asks the user before a move or an archive that reaches beyond its task.

import { agentTitle } from "./agents.js";
import { read } from "./api.js";
import { confirm } from "./dialogs.js";
import { projectPath } from "./view.js";
import { fullNumber } from "./words.js";

/** @typedef {import("./types.js").Task} Task */

const STOP_ANSWERS = { no: "Leave it running", yes: "Stop the agent" };
const MAX_NAMED_TASKS = 10;

/** @param {Task} task */
export function hasAgentAtWork(task) {
  return task.status === "in-progress" && task.session !== null && task.agent_state !== "ended";
}

/**
 * @param {Task} task
 * @param {string} column
 */
export async function mayMove(task, column) {
  return !hasAgentAtWork(task) || confirm(`Move task ${task.number} to ${column}?`, stopWarning(task), STOP_ANSWERS);
}

/** @param {Task} task */
export async function mayArchive(task) {
  const question = `Archive task ${task.number}?`;
  const waits = await waitWarning(task);
  if (hasAgentAtWork(task)) {
    return confirm(question, `${stopWarning(task)} ${waits}`, STOP_ANSWERS);
  }
  return waits === "" || confirm(question, waits, { no: "Keep it", yes: "Archive anyway" });
}

/** @param {Task} task */
function stopWarning(task) {
  const agent = `${task.owner}'s ${agentTitle(task.client ?? "agent")}`;
  return `This stops ${agent}: it can change no more files for this task. You can undo it.`;
}

/**
 * Returns an empty string if no task waits for this one.
 * @param {Task} task
 */
async function waitWarning(task) {
  if (task.status === "done") {
    return "";
  }

  /** @type {import("./types.js").Board} */
  const board = await read(`${projectPath()}/columns`, { after: String(task.number), limit: String(MAX_NAMED_TASKS) });
  const open = board.columns.filter((column) => column.status !== "done");
  const count = open.reduce((sum, column) => sum + column.total, 0);
  if (count === 0) {
    return "";
  }

  const named = open.flatMap((column) => column.tasks.map((waiting) => waiting.number)).slice(0, MAX_NAMED_TASKS);
  const rest = count > named.length ? ` and ${fullNumber(count - named.length)} more` : "";
  const who = count === 1 ? `Task ${named[0]} waits` : `Tasks ${named.join(", ")}${rest} wait`;
  return `${who} for it. Archiving it does not end a wait, and no agent can claim a task that waits.`;
}
