// The search and the filters above the columns. They only change the view, and the server applies them.

import { element, find, setText } from "./dom.js";
import * as view from "./view.js";
import { fullNumber } from "./words.js";

/** How long typing has to pause before the server is asked. */
const SEARCH_DELAY_MILLISECONDS = 250;

const form = find("#filters", HTMLFormElement);
const search = find("[name=search]", HTMLInputElement, form);
const priority = find("[name=priority]", HTMLSelectElement, form);
const person = find("[name=person]", HTMLSelectElement, form);
const archived = find("[name=archived]", HTMLInputElement, form);
const menuButton = find("#menu", HTMLElement);
const archiveButton = find("#archived-matches", HTMLElement);
const clearButton = find("#clear-filters", HTMLElement);

/**
 * The names that the filter and the fields for an assignee offer.
 * @type {Set<string>}
 */
const people = new Set();

/** This is not 0 while the search field has text that the view does not have yet. */
let searchTimer = 0;

/** @param {string} user */
export function setUp(user) {
  offerPerson(user, `Mine (${user})`);

  search.addEventListener("input", () => {
    clearTimeout(searchTimer);
    searchTimer = setTimeout(applySearch, SEARCH_DELAY_MILLISECONDS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    applySearch();
  });

  priority.addEventListener("change", () => view.go({ priority: priority.value }));
  person.addEventListener("change", () => view.go({ person: person.value }));
  archived.addEventListener("change", () => view.go({ archived: archived.checked ? "true" : "" }));
  archiveButton.addEventListener("click", () => {
    view.go({ archived: "true" });
    archived.focus();
  });
  clearButton.addEventListener("click", () => {
    view.go(Object.fromEntries(view.FILTERS.map((name) => [name, ""])));
    focusSearch();
  });

  menuButton.addEventListener("click", () => setUnfolded(menuButton.getAttribute("aria-expanded") !== "true"));

  view.follow(showView);
}

export function focusSearch() {
  setUnfolded(true);
  search.focus();
}

/**
 * Only a phone folds the filters away.
 * @param {boolean} isUnfolded
 */
function setUnfolded(isUnfolded) {
  menuButton.setAttribute("aria-expanded", String(isUnfolded));
}

/**
 * Offers the board's people, and the archive if the search has matches there.
 * @param {import("./types.js").Board} board
 */
export function showChoices({ people: names, archived_matches: count }) {
  for (const name of names) {
    offerPerson(name);
  }
  setText(archiveButton, count === 1 ? "1 archived task matches" : `${fullNumber(count)} archived tasks match`);
  archiveButton.hidden = count === 0;
}

/** @param {string} name */
function offerPerson(name, label = name) {
  if (name === "" || people.has(name)) {
    return;
  }

  people.add(name);
  person.append(element("option", { value: name }, label));
  find("#people", HTMLElement).append(element("option", { value: name }));
}

function applySearch() {
  clearTimeout(searchTimer);
  searchTimer = 0;
  view.replace({ search: search.value });
}

function showView() {
  if (searchTimer === 0 && search.value !== view.get("search")) {
    search.value = view.get("search");
  }

  offerPerson(view.get("person"));
  person.value = view.get("person");
  priority.value = view.get("priority");
  archived.checked = view.get("archived") === "true";
  clearButton.hidden = Object.keys(view.filters()).length === 0;
}
