// What the page shows is kept in its address, so that a link or a reload shows the same.

import { element } from "./dom.js";
import { tabUser } from "./token.js";

/** The parameters that choose the cards. The server takes them under the same names. */
export const FILTERS = ["search", "priority", "person", "agent", "archived"];

const changes = new EventTarget();
window.addEventListener("popstate", announce);

/**
 * Returns a parameter, or an empty string if the address lacks it.
 * @param {string} name
 */
export function get(name) {
  return new URLSearchParams(location.search).get(name) ?? "";
}

/** Returns the filters that are set. */
export function filters() {
  /** @type {Record<string, string>} */
  const values = {};
  for (const name of FILTERS) {
    if (get(name) !== "") {
      values[name] = get(name);
    }
  }
  return values;
}

/**
 * Returns the page's address with other values. An empty value removes its parameter.
 * @param {Record<string, string>} values
 */
export function addressWith(values) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value === "") {
      address.searchParams.delete(name);
    } else {
      address.searchParams.set(name, value);
    }
  }
  return address.href;
}

/**
 * Returns the link to a task. It has none of the present filters.
 * @param {number} number
 */
export function taskAddress(number) {
  const query = new URLSearchParams({ project: get("project"), task: String(number) });
  return new URL(`?${query}`, location.href).href;
}

/**
 * Returns the link to another project. Mine holds for all projects, as the counts do.
 * @param {Record<string, string> & {project: string}} values
 */
export function addressElsewhere(values) {
  const person = get("person");
  return `?${new URLSearchParams({ ...values, ...(person === tabUser() && { person }) })}`;
}

/**
 * Makes a link to a task. One in another project loads that project's page.
 * @param {number} number
 * @param {string} text
 */
export function taskLink(number, text, project = get("project")) {
  if (project !== get("project")) {
    return element("a", { href: addressElsewhere({ project, task: String(number) }) }, text);
  }
  return element("a", { href: taskAddress(number), "data-number": String(number) }, text);
}

/**
 * Changes the view in a way that the browser's Back button undoes.
 * @param {Record<string, string>} values
 */
export function go(values) {
  if (addressWith(values) !== location.href) {
    history.pushState(null, "", addressWith(values));
    announce();
  }
}

/**
 * Changes the view without a new entry in the browser's history.
 * @param {Record<string, string>} values
 */
export function replace(values) {
  history.replaceState(null, "", addressWith(values));
  announce();
}

/**
 * Calls `listener` now, and whenever the view has changed.
 * @param {() => void} listener
 */
export function follow(listener) {
  changes.addEventListener("change", listener);
  listener();
}

/**
 * Opens a task in this tab when a link to it inside `container` is clicked.
 * @param {HTMLElement} container
 */
export function openTaskLinksIn(container) {
  container.addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a[data-number]") : null;
    // With a modifier, the browser opens the link in a new tab or window.
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) {
      return;
    }
    event.preventDefault();
    go({ task: link.getAttribute("data-number") ?? "", dialog: "" });
  });
}

/** Returns the route of the project in the API. */
export function projectPath() {
  return `projects/${encodeURIComponent(get("project"))}`;
}

function announce() {
  changes.dispatchEvent(new Event("change"));
}
