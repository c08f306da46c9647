// The server's API, and the token for it.

/**
 * @typedef {{input: number, output: number, cache_read: number, cache_write: number}} Tokens
 * @typedef {{number: number, title: string, description: string, status: string, status_since: string, owner: string,
 *   session: ?string, agent: ?string, agent_state: ?string, agent_state_since: ?string, branch: ?string,
 *   work_tree: ?string, tokens: Tokens}} Task
 * @typedef {{status: string, total: number, tasks: Task[]}} Column
 * @typedef {{revision: number, now: string, columns: Column[]}} Board
 * @typedef {{at: string, user: string, kind: string, text: string}} Event
 */

export class Unauthorized extends Error {}

const TOKEN = "workban-token";

// The key of a local board lasts as long as its tab, and leaves the address bar.
const key = new URLSearchParams(location.hash.slice(1)).get("key");
if (key) {
  sessionStorage.setItem(TOKEN, key);
  history.replaceState(null, "", location.pathname + location.search);
}

export const isSignedIn = () => localStorage.getItem(TOKEN) !== null;

/** @param {?string} token */
export function setToken(token) {
  sessionStorage.removeItem(TOKEN);
  if (token) localStorage.setItem(TOKEN, token);
  else localStorage.removeItem(TOKEN);
}

/**
 * Posts `body` if there is one. Gives `null` for an answer without content.
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function request(path, body) {
  const token = sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN) ?? "";
  if (!/^[!-~]+$/.test(token)) throw new Unauthorized(token && "that is no token");
  const response = await fetch(`api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    redirect: "error",
    signal: AbortSignal.timeout(10_000),
  }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && response.headers.has("Workban-Version")) return answer;
  const message = answer?.error?.message ?? `the server answered ${response.status}, but not as workban does`;
  throw response.status === 401 ? new Unauthorized(message) : new Error(message);
}

/**
 * @template T
 * @param {string} path ends in `?` or `&`
 * @returns {Promise<T[]>}
 */
export async function allPages(path) {
  /** @type {T[]} */
  const items = [];
  for (let after = ""; ; ) {
    /** @type {{items: T[], next: ?(number | string)}} */
    const page = await request(path + after);
    items.push(...page.items);
    if (page.next === null) return items;
    after = `after=${encodeURIComponent(page.next)}`;
  }
}
