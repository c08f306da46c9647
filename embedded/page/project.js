// Chooses the project to show. The page never makes one up, since a write would then create it.

import { allPages } from "./api.js";
import { element, find, setText } from "./dom.js";
import * as view from "./view.js";

const STORAGE_KEY = "workban-project";

/**
 * Takes the project in the address, or else the one that was shown last, or the server's first.
 * @returns {Promise<?string[]>} All projects, or `null` if there is none to show.
 */
export async function chooseProject() {
  /** @type {string[]} */
  const projects = await allPages("projects");

  const last = projects.find((name) => name === localStorage.getItem(STORAGE_KEY));
  const name = view.get("project") || (last ?? projects[0]);
  if (!projects.includes(name)) {
    showMissing(name, projects);
    return null;
  }

  localStorage.setItem(STORAGE_KEY, name);
  view.replace({ project: name });
  return projects;
}

/**
 * @param {string | undefined} name
 * @param {string[]} projects
 */
function showMissing(name, projects) {
  const screen = find("#no-project", HTMLElement);
  setText(find("h2", HTMLElement, screen), name ? `No such project: ${name}` : "No project yet");

  for (const project of projects) {
    const link = element("a", { href: `?${new URLSearchParams({ project })}` }, project);
    find("ul", HTMLElement, screen).append(element("li", {}, link));
  }
  screen.hidden = false;
}
