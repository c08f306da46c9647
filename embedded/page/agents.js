// The titles under which the page shows agents. They come from the server, so adding an agent needs
// no change to the page.

import { allPages } from "./api.js";

/** @type {Map<string, string>} */
const titlesByName = new Map();

export async function loadAgents() {
  /** @type {{name: string, title: string}[]} */
  const agents = await allPages("agents");
  for (const { name, title } of agents) {
    titlesByName.set(name, title);
  }
}

/**
 * Returns an agent's title. An agent that the server did not list is shown under its name.
 * @param {string} name
 */
export function agentTitle(name) {
  return titlesByName.get(name) ?? name;
}
