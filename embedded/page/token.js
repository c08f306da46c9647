// Keeps the token that the page sends with each request.
//
// A team's token is typed in, and the key of a local board comes in the page's address. Both stay
// in `localStorage`, so that a link to a task also works in a new tab.
//
// All tabs share that token, but each stays with the user whom it names. So the token is stored once
// more with its owner, and a tab uses it only while that is the tab's user.

const STORAGE_KEY = "workban-token";
const OWNER_KEY = "workban-token-owner";

/** Stores a local board's key if the address has one, and takes it out of the address bar. */
export function takeKeyFromAddress() {
  const key = keyIn(location.href);
  if (key) {
    saveToken(key);
    history.replaceState(null, "", location.pathname + location.search);
  }
}

/**
 * Finds the key in an address that `workban board` has printed.
 * @param {string} address
 */
export function keyIn(address) {
  const [, fragment] = address.split("#");
  return new URLSearchParams(fragment).get("key");
}

/** Returns an empty string if there is no token, or none that is known to be this tab's user's. */
export function currentToken() {
  const token = localStorage.getItem(STORAGE_KEY) ?? "";
  const user = tabUser();
  const isOwn = user === undefined || localStorage.getItem(OWNER_KEY) === ownerRecord(token, user);
  return isOwn ? token : "";
}

/** Returns `undefined` until the server has said who has signed in. */
export function tabUser() {
  return document.body.dataset.user;
}

/**
 * Ties this tab to the user whose token the server has accepted.
 * @param {string} token
 * @param {import("./types.js").User} user
 */
export function setTabUser(token, { name, read_only }) {
  document.body.dataset.user = name;
  document.body.toggleAttribute("data-read-only", read_only);
  localStorage.setItem(OWNER_KEY, ownerRecord(token, name));
}

/** Whether the token can change nothing. The style sheet then hides each element with `data-writes`. */
export function isReadOnly() {
  return document.body.hasAttribute("data-read-only");
}

/** Whether the sign-in dates from a release that recorded no owner. */
export function isFromEarlierRelease() {
  return localStorage.getItem(OWNER_KEY) === null;
}

/** @param {string} token */
export function saveToken(token) {
  localStorage.setItem(OWNER_KEY, "");
  localStorage.setItem(STORAGE_KEY, token);
}

export function forgetToken() {
  localStorage.removeItem(STORAGE_KEY);
  localStorage.setItem(OWNER_KEY, "");
}

/**
 * @param {string} token
 * @param {string} user
 */
function ownerRecord(token, user) {
  return JSON.stringify({ token, user });
}
