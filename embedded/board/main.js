// Signs in, picks the project, and keeps the board current.

import { allPages, isSignedIn, request, setToken, Unauthorized } from "./api.js";
import * as columns from "./columns.js";
import * as details from "./details.js";
import { element, find, messageOf, onSubmit, setText } from "./dom.js";
import { STATES, STATUSES, setClock, updateAges } from "./words.js";

const POLL_MILLISECONDS = 1000;
const MORE_CARDS = 50;
/** The server sends no more of a column. */
const MAX_CARDS = 1000;

const signIn = find("#sign-in", HTMLDialogElement);
const create = find("#create", HTMLDialogElement);
const problem = find("#problem", HTMLElement);

let name = "";
let project = "";
let limit = MORE_CARDS;
/** @type {?number} */
let revision = null;
let problemStaysUntil = 0;
/** Refreshes run one after the other, so that an older answer never replaces a newer. */
let refreshed = Promise.resolve();

/**
 * @param {string} text
 * @param {number} milliseconds how long it stays at least
 */
function showProblem(text, milliseconds = 0) {
  if (!text && Date.now() < problemStaysUntil) return;
  problemStaysUntil = Date.now() + milliseconds;
  setText(problem, text);
  problem.hidden = !text;
}

/** @param {unknown} error */
const showFailure = (error) => showProblem(`That did not work: ${messageOf(error)}.`, 6000);

async function chooseProject() {
  /** @type {string[]} */
  const names = await allPages("projects?");
  name = new URLSearchParams(location.search).get("project") ?? names[0] ?? "";
  if (!name) throw new Error("this server has no project yet; run `workban init --server URL` in a repo");
  project = `projects/${encodeURIComponent(name)}`;
  setText(find("#project", HTMLElement), name);
  const select = find("#projects", HTMLSelectElement);
  select.append(...[...new Set([...names, name])].map((each) => element("option", { value: each }, each)));
  select.value = name;
  select.hidden = select.length < 2;
  select.addEventListener("change", () => location.assign(`?${new URLSearchParams({ project: select.value })}`));
  find("#new", HTMLElement).hidden = false;
  find("#sign-out", HTMLElement).hidden = !isSignedIn();
  details.setUp(project, change);
}

async function load() {
  if (!project) await chooseProject();
  /** @type {?import("./api.js").Board} */
  const board = await request(`${project}/columns?limit=${limit}${revision === null ? "" : `&revision=${revision}`}`);
  if (!board) return;
  setClock(board.now);
  columns.render(board.columns);
  summarise(board.columns.flatMap((column) => column.tasks));
  await details.refresh();
  revision = board.revision;
}

function refresh() {
  refreshed = refreshed.then(load).then(
    () => {
      document.body.classList.remove("stale");
      showProblem("");
    },
    (error) => {
      document.body.classList.add("stale");
      if (!(error instanceof Unauthorized)) showProblem(`Not live: ${messageOf(error)}. Trying again…`);
      else if (!signIn.open) signIn.showModal();
    },
  );
  return refreshed;
}

/** @param {import("./api.js").Task[]} tasks */
function summarise(tasks) {
  /** @param {string} state */
  const count = (state) => tasks.filter((task) => task.agent_state === state).length;
  const states = ["needs-approval", "aborted", "working", "waiting"].filter(count);
  const chips = states.map((state) =>
    element("span", { "data-state": state }, `${count(state)} ${STATES[state].toLowerCase()}`),
  );
  const summary = find("#summary", HTMLElement);
  if (summary.textContent !== chips.map((chip) => chip.textContent).join("")) summary.replaceChildren(...chips);
  document.title = `${count("needs-approval") ? `(${count("needs-approval")}) Needs approval · ` : ""}${name} · workban`;
}

/**
 * @param {number} number
 * @param {object} body
 */
async function change(number, body) {
  await request(`${project}/tasks/${number}/changes`, body);
  await refresh();
}

columns.setUp({
  open: (number) => details.open(number).catch(showFailure),
  move: (number, status) => {
    const announce = () => setText(find("#announcement", HTMLElement), `Moved task ${number} to ${STATUSES[status]}`);
    change(number, { action: "move", status }).then(announce, showFailure);
  },
  showMore: () => {
    if (limit >= MAX_CARDS) showProblem("The page shows no more of a column; `workban task list` shows all.", 6000);
    limit = Math.min(MAX_CARDS, 2 * limit);
    refreshed = refreshed.then(() => {
      revision = null;
    });
    refresh();
  },
});

onSubmit(signIn, async ({ token }) => {
  setToken(String(token).trim());
  await request("user");
  signIn.close();
  await refresh();
});

onSubmit(create, async (fields) => {
  /** @type {import("./api.js").Task} */
  const task = await request(`${project}/tasks`, fields);
  create.close();
  await refresh();
  columns.focusCard(task.number);
});

find("#new", HTMLElement).addEventListener("click", () => create.showModal());
find("#sign-out", HTMLElement).addEventListener("click", () => {
  setToken(null);
  location.reload();
});
document.addEventListener("keydown", (event) => {
  const isTyping = document.querySelector("dialog[open]") || event.target instanceof HTMLSelectElement;
  if (event.key.toLowerCase() !== "n" || !project || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  create.showModal();
});

setInterval(updateAges, 1000);
for (;;) {
  if (!signIn.open) await refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
}
