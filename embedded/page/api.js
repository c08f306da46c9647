// Sends requests to the server's API. docs/api.md describes the routes and their bodies.

import { watchRequest } from "./slow.js";
import { currentToken } from "./token.js";

const TIMEOUT_MILLISECONDS = 20_000;
const STATUS_NO_CONTENT = 204;
const STATUS_UNAUTHORIZED = 401;
/** A proxy answers with these while the server is busy or being deployed. */
const PASSING_STATUSES = [429, 502, 503, 504];
/** How long a write waits before each further try, unless the server asks for longer. */
const RETRY_MILLISECONDS = [300, 1200];
const MAX_RETRY_MILLISECONDS = 10_000;
const KEY_BYTES = 16;
/** A header can carry only printable ASCII, and `fetch` would fail on any other token. */
const VALID_TOKEN = /^[!-~]+$/;

/** The page has no token, or the server rejected it. */
export class Unauthorized extends Error {}

/** No answer came from workban. A write may have been carried out all the same. */
export class Unanswered extends Error {
  /**
   * @param {string} message
   * @param {number} [retryMilliseconds] How long the server has asked to be left alone.
   */
  constructor(message, retryMilliseconds = 0) {
    super(message);
    this.retryMilliseconds = retryMilliseconds;
  }
}

/** A change was refused, because it would have replaced one that the user has not seen. */
export class Conflict extends Error {
  /**
   * @param {string} message
   * @param {import("./types.js").Task} task The task as it is now.
   * @param {{field: string, user: string}[]} changes
   */
  constructor(message, task, changes) {
    super(message);
    this.task = task;
    this.user = changes[0]?.user ?? "someone";
  }
}

/**
 * @template T
 * @param {string} path The route below `/api/v1/`.
 * @param {Record<string, string>} [query]
 * @returns {Promise<T>} The parsed response, or the text of a CSV file, or `null` if it has no content.
 */
export function read(path, query = {}) {
  return send(`${path}?${new URLSearchParams(query)}`, { headers: authorization() });
}

/**
 * Asks whether the server runs, which needs no token.
 * @returns {Promise<{local: boolean}>}
 */
export function health() {
  return send("health", {});
}

/**
 * Sends a write, and tries again if no answer comes. The server carries each key out once.
 * @template T
 * @param {string} path
 * @param {object} body
 * @returns {Promise<T>}
 */
export async function write(path, body, key = newKey()) {
  const headers = { ...authorization(), "Content-Type": "application/json", "Idempotency-Key": key };
  const options = { method: "POST", headers, body: JSON.stringify(body) };

  for (const delay of RETRY_MILLISECONDS) {
    try {
      return await send(path, options);
    } catch (error) {
      if (!(error instanceof Unanswered) || error.retryMilliseconds > MAX_RETRY_MILLISECONDS) {
        throw error;
      }
      await sleep(Math.max(delay, error.retryMilliseconds));
    }
  }
  return send(path, options);
}

/** `crypto.randomUUID` is missing where a server is reached over plain HTTP. */
export function newKey() {
  const bytes = crypto.getRandomValues(new Uint8Array(KEY_BYTES));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Collects every item of a paged list.
 * @template T
 * @param {string} path
 * @returns {Promise<T[]>}
 */
export async function allPages(path) {
  /** @type {T[]} */
  const items = [];
  /** @type {Record<string, string>} */
  const query = {};

  while (true) {
    /** @type {{items: T[], next: ?(number | string)}} */
    const page = await read(path, query);
    items.push(...page.items);

    if (page.next === null) {
      return items;
    }
    query.after = String(page.next);
  }
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

function authorization() {
  const token = currentToken();
  if (!VALID_TOKEN.test(token)) {
    throw new Unauthorized(token === "" ? "" : "that is no token");
  }
  return { Authorization: `Bearer ${token}` };
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function send(path, options) {
  const { response, text } = await exchange(path, options);

  // A proxy's login page can have status 200 too, but only workban sends this header.
  const isFromWorkban = response.headers.has("Workban-Version");
  if (PASSING_STATUSES.includes(response.status)) {
    throw new Unanswered(`the server answered ${response.status}`, retryAfter(response));
  }
  if (!isFromWorkban) {
    throw new Unanswered(`the server answered ${response.status}, but not as workban does`);
  }
  if (response.status === STATUS_NO_CONTENT) {
    return null;
  }
  if (response.headers.get("Content-Type")?.startsWith("text/csv")) {
    return text;
  }

  const content = JSON.parse(text);
  if (response.ok) {
    return content;
  }
  if (content.conflicts) {
    throw new Conflict(content.error.message, content.task, content.conflicts);
  }
  const Failure = response.status === STATUS_UNAUTHORIZED ? Unauthorized : Error;
  throw new Failure(content.error.message);
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function exchange(path, options) {
  const endWatch = watchRequest();
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MILLISECONDS);
    const response = await fetch(`api/v1/${path}`, { ...options, redirect: "error", signal });
    return { response, text: await response.text() };
  } catch {
    throw new Unanswered("the server cannot be reached");
  } finally {
    endWatch();
  }
}

/**
 * Returns the milliseconds that `Retry-After` asks for. It holds seconds or a date.
 * @param {Response} response
 */
function retryAfter(response) {
  const value = response.headers.get("Retry-After") ?? "0";
  const milliseconds = /^\d+$/.test(value) ? 1000 * Number(value) : Date.parse(value) - Date.now();
  return Math.max(0, milliseconds) || 0;
}
