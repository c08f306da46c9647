// Starts the page: signs the user in, chooses the project, and connects the parts.

import { updateAges } from "./age.js";
import { loadAgents } from "./agents.js";
import { health, sleep } from "./api.js";
import * as arrows from "./arrows.js";
import * as board from "./board.js";
import * as changes from "./changes.js";
import { ignoreSecondClicks, ignoreSecondKeys } from "./clicks.js";
import * as columns from "./columns.js";
import * as create from "./create.js";
import { isBrowserShortcut, takesKeys } from "./dom.js";
import * as filters from "./filters.js";
import * as header from "./header.js";
import * as live from "./live.js";
import * as notices from "./notices.js";
import { chooseProject } from "./project.js";
import { currentUser, followOtherTabs } from "./sign-in.js";
import { isReadOnly, keyIn, takeKeyFromAddress } from "./token.js";
import * as view from "./view.js";

const AGE_UPDATE_MILLISECONDS = 1000;
const RECONNECT_MILLISECONDS = 2000;

/** Whether the open task has yet to follow a change of the board. */
let areDetailsStale = false;

/** Finds out who the user is and which projects there are. It tries until the server answers. */
async function connect() {
  while (true) {
    try {
      const { local: isLocal } = await health();
      notices.showProblem("");

      const user = await currentUser(isLocal);
      const [projects] = await Promise.all([chooseProject(), loadAgents()]);
      return { isLocal, user, projects };
    } catch (error) {
      live.showProblem(error);
      await sleep(RECONNECT_MILLISECONDS);
    }
  }
}

async function loadChanges() {
  if (await board.load()) {
    areDetailsStale = true;
  }
  if (areDetailsStale) {
    const details = await importDetails();
    await details.refresh();
    areDetailsStale = false;
  }
}

/** The first cards do not have to wait for the files of the task's dialog. */
async function importDetails() {
  try {
    return await import("./details.js");
  } catch {
    // A browser does not try a failed import again.
    throw new notices.Fixable("a part of the page did not load", { label: "Reload", run: () => location.reload() });
  }
}

/**
 * Fetches the code of the Agents and Costs views, for which the first cards should not wait.
 * @param {string} user
 */
async function setUpViews(user) {
  const modules = await Promise.all([import("./sessions.js"), import("./costs.js")]).catch(() => null);
  if (!modules) {
    // A browser does not try an import again.
    notices.showError("Agents and Costs could not be loaded.", { label: "Reload", run: () => location.reload() });
    return;
  }

  const [sessions, costs] = modules;
  sessions.setUp(user);
  costs.setUp();
}

function reloadWhenFiltersChange() {
  let shown = JSON.stringify(view.filters());
  view.follow(() => {
    const wanted = JSON.stringify(view.filters());
    if (wanted !== shown) {
      shown = wanted;
      board.forgetTouched();
      live.refresh();
    }
  });
}

function showMoreCards() {
  if (board.showMoreCards()) {
    live.refresh();
  } else {
    notices.showResult("A column shows no more cards than this. Search to find the others.");
  }
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  if (takesKeys(event.target) || event.altKey) {
    return;
  }

  // Undo is Z, with or without the modifier that other programs use for it.
  const key = event.key.toLowerCase();
  if (key === "z" && !event.shiftKey) {
    notices.undo();
  }
  if (isBrowserShortcut(event) || document.querySelector("dialog[open]")) {
    return;
  }

  if (key === "n" && !isReadOnly()) {
    event.preventDefault();
    create.open();
  } else if (key === "/") {
    event.preventDefault();
    filters.focusSearch();
  }
}

takeKeyFromAddress();
ignoreSecondClicks();
ignoreSecondKeys();

// An address that differs only in its key does not load the page again by itself.
window.addEventListener("hashchange", () => {
  if (keyIn(location.href)) {
    location.reload();
  }
});

const { isLocal, user, projects } = await connect();
header.showUser(user, isLocal);
followOtherTabs();

if (projects) {
  for (const part of document.querySelectorAll("[data-needs-project]")) {
    part.removeAttribute("hidden");
  }

  header.showProject(projects);
  filters.setUp(user);
  columns.setUp({ move: changes.move, showMore: showMoreCards });
  arrows.setUp(changes.move);
  if (!isReadOnly()) {
    create.setUp();
  }
  reloadWhenFiltersChange();
  document.addEventListener("keydown", onShortcut);

  setInterval(updateAges, AGE_UPDATE_MILLISECONDS);
  live.pollForever(loadChanges, isLocal);
  await live.refresh();
  await setUpViews(user);
}
