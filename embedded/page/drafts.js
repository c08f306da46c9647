// Keeps what has been typed but not yet stored by the server.
//
// Drafts are in `localStorage`, so they outlast a closed dialog, a reload and a new sign-in. All tabs
// share that, so each also has a copy in `sessionStorage`, which no other tab can replace.
//
// Each user's drafts are in a folder with a random name. Signing out forgets that name, which also
// voids the copies in other tabs, and they delete those when they next load.

import { newKey, write } from "./api.js";
import { tabUser } from "./token.js";
import * as view from "./view.js";

/** A draft's key is this, its folder, its project's path and its name. */
const DRAFT_PREFIX = "workban-draft/";
/** This and a user's name are the key under which the name of their folder is stored. */
const FOLDER_PREFIX = "workban-drafts-of/";
/** Releases up to 0.2.0 had no folders, so their drafts do not say who typed them. */
const OWNERLESS_PREFIX = `${DRAFT_PREFIX}projects/`;

/** Tells the other tabs which drafts the board has stored. */
const sentDrafts = new BroadcastChannel("workban-sent-drafts");

// A draft that was typed on in another tab, and sent from there, is no longer this tab's either.
sentDrafts.addEventListener("message", ({ data: { key, draft } }) => {
  const own = JSON.parse(sessionStorage.getItem(key) ?? "null");
  const isSent = typeof own === "string" ? draft.startsWith(own) : JSON.stringify(own) === JSON.stringify(draft);
  if (isSent) {
    removeKey(key);
    removeKey(attemptName(key));
  }
});

/**
 * Calls `listener` whenever another tab has sent a draft.
 * @param {() => void} listener
 */
export function followSent(listener) {
  sentDrafts.addEventListener("message", listener);
}

/**
 * Has the other tabs drop their copies of a draft that the board has stored.
 * @param {string} name
 * @param {unknown} draft
 */
export function announceSent(name, draft) {
  sentDrafts.postMessage({ key: storageKey(name), draft });
}

/**
 * Prepares the folder of the user who has just signed in.
 * @param {boolean} takesOwnerless Whether the drafts without an owner are theirs, or are deleted.
 */
export function open(takesOwnerless) {
  if (folder() === null) {
    localStorage.setItem(folderKey(), newKey());
  }

  for (const storage of [sessionStorage, localStorage]) {
    for (const key of keysIn(storage, OWNERLESS_PREFIX)) {
      if (takesOwnerless) {
        storage.setItem(key.replace(DRAFT_PREFIX, ownPrefix()), storage.getItem(key) ?? "null");
      }
      storage.removeItem(key);
    }
  }
}

/** Whether the user has a draft in any project. */
export function hasAny() {
  return [sessionStorage, localStorage].some((storage) => keysIn(storage, ownPrefix()).length > 0);
}

/** Returns the numbers of this project's tasks that have a draft. */
export function taskNumbers() {
  const prefix = storageKey("");
  const keys = [sessionStorage, localStorage].flatMap((storage) => keysIn(storage, prefix));
  return new Set(keys.map((key) => Number.parseInt(key.slice(prefix.length), 10)));
}

/** Deletes the user's drafts in all projects. */
export function removeAll() {
  localStorage.removeItem(folderKey());
  removeSignedOut();
}

/** Deletes the drafts of everyone who has signed out. */
export function removeSignedOut() {
  const folders = keysIn(localStorage, FOLDER_PREFIX).map((key) => localStorage.getItem(key));
  const kept = [OWNERLESS_PREFIX, ...folders.map((name) => `${DRAFT_PREFIX}${name}/`)];

  for (const storage of [sessionStorage, localStorage]) {
    for (const key of keysIn(storage, DRAFT_PREFIX)) {
      if (!kept.some((prefix) => key.startsWith(prefix))) {
        storage.removeItem(key);
      }
    }
  }
}

/**
 * Returns `null` if there is no such draft.
 * @template T
 * @param {string} name
 * @returns {?T}
 */
export function get(name) {
  const key = storageKey(name);
  return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? "null");
}

/**
 * @param {string} name
 * @param {unknown} draft
 */
export function set(name, draft) {
  // The user has signed out in another tab, and this one is about to follow.
  if (folder() === null) {
    return;
  }
  for (const storage of [sessionStorage, localStorage]) {
    storage.setItem(storageKey(name), JSON.stringify(draft));
  }
}

/**
 * The same text, typed anew later, is another draft. So this also forgets any attempt to send it.
 * @param {string} name
 */
export function remove(name) {
  removeKey(storageKey(name));
  removeKey(storageKey(attemptName(name)));
}

/**
 * Sends a draft that adds something, such as a task or a comment.
 *
 * Until it has succeeded, the same draft is sent under the same key. So a user who presses the
 * button again after a lost reply does not add it twice.
 * @template T
 * @param {string} name
 * @param {string} path
 * @param {object} body
 * @returns {Promise<T>}
 */
export async function sendOnce(name, path, body) {
  const json = JSON.stringify(body);

  /** @type {?{json: string, key: string}} */
  const earlier = get(attemptName(name));
  const key = earlier?.json === json ? earlier.key : newKey();
  set(attemptName(name), { json, key });

  /** @type {T} */
  const result = await write(path, body, key);
  removeKey(storageKey(attemptName(name)));
  return result;
}

/**
 * Leaves what another tab has stored under the same key since.
 * @param {string} key
 */
function removeKey(key) {
  const own = sessionStorage.getItem(key);
  if (own === null || own === localStorage.getItem(key)) {
    localStorage.removeItem(key);
  }
  sessionStorage.removeItem(key);
}

/** @param {string} name */
function attemptName(name) {
  return `${name}/attempt`;
}

/** @param {string} name */
function storageKey(name) {
  return `${ownPrefix()}${view.projectPath()}/${name}`;
}

function ownPrefix() {
  return `${DRAFT_PREFIX}${folder()}/`;
}

function folder() {
  return localStorage.getItem(folderKey());
}

function folderKey() {
  return `${FOLDER_PREFIX}${tabUser()}`;
}

/**
 * @param {Storage} storage
 * @param {string} prefix
 */
function keysIn(storage, prefix) {
  return Object.keys(storage).filter((key) => key.startsWith(prefix));
}
