// Written by workban, which restores this file if it is changed.
//
// OpenCode has plugins in place of hook files. This one runs the handlers in ../workban/hooks.json, and passes their
// answers on. It decides nothing itself, and does nothing where workban is not installed.
//
// The top level has only functions, since Prettier changes the semicolons even of a statement that it is to ignore.

/**
 * @typedef {{ command: string, timeout?: number }} Handler
 * @typedef {{ matcher?: string, hooks: Handler[] }} Group
 * @typedef {Record<string, Group[]>} Handlers
 * @typedef {{ deny?: string, context?: string, message?: string, input?: object, config?: object }} Answer
 * @typedef {{ id: string, parentID?: string, agent?: string, time: { created: number } }} SessionInfo
 * @typedef {{ type: string, text?: string, id?: string, synthetic?: boolean }} Part
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: object }} ToolCall
 * @typedef {{ id: string, type: string, properties: Properties }} BusEvent
 * @typedef {{ sessionID: string, error?: Failure, info?: Message }} Properties
 * @typedef {{ id: string, role: string, error?: Failure, time: { completed?: number } }} Message
 * @typedef {{ name: string }} Failure
 *
 * @typedef {object} Client
 * @property {{ get(request: { path: { id: string } }): Promise<{ data?: SessionInfo }> }} session
 * @property {{ showToast(request: { body: { message: string, variant: string } }): Promise<unknown> }} tui
 *
 * @typedef {object} Session
 * @property {SessionInfo} info
 * @property {string} root The session itself, or for a subagent the one that it works for.
 * @property {string[]} held Text for the model, which goes with the next result of a tool.
 * @property {string} [briefing] What the handlers have said at its start.
 * @property {Failure} [failure] What has gone wrong since the last response.
 */

/**
 * Returns nothing for a file that is there and cannot be read.
 *
 * @param {string} folder
 * @returns {Promise<Handlers | undefined>}
 */
async function readHandlers(folder) {
  const { existsSync, readFileSync } = await import("node:fs");
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(`${folder}hooks.json`))).hooks ?? {};
  } catch {
    return existsSync(`${folder}hooks.json`) ? undefined : {};
  }
}

/**
 * A group that is malformed has no handlers, and keeps no other group from running.
 *
 * @param {Group} group
 * @param {unknown} tool
 */
function handlersFor(group, tool) {
  try {
    const { matcher, hooks } = group;
    const applies = !matcher || matcher === "*" || !tool || new RegExp(`^(?:${matcher})$`).test(`${tool}`);
    return applies ? hooks.filter((handler) => handler?.command) : [];
  } catch {
    return [];
  }
}

/**
 * A handler that fails or takes too long has no answer. OpenCode itself would wait for ever.
 *
 * @param {Handler} handler
 * @param {string} payload
 * @param {string} cwd
 * @returns {Promise<Answer>}
 */
async function run({ command, timeout: seconds = 60 }, payload, cwd) {
  const { spawn } = await import("node:child_process");
  let timer;
  try {
    const shell = process.platform === "win32" ? "powershell.exe" : "/bin/sh";
    const child = spawn(command, { cwd, shell, stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => {
      output += text;
    });
    child.stdin.on("error", () => {}).end(payload);

    await new Promise((resolve, reject) => {
      child.on("close", resolve).on("error", reject);
      timer = setTimeout(() => reject(child.kill()), seconds * 1000);
    });
    return JSON.parse(output) ?? {};
  } catch {
    return {};
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {Answer[]} answers
 * @param {"deny" | "context" | "message"} key
 */
function joined(answers, key) {
  return answers.flatMap((answer) => answer[key] || []).join("\n\n");
}

/**
 * Whatever a hook throws fails the tool or the whole turn.
 *
 * @template {unknown[]} Arguments
 * @template Result
 * @param {(...args: Arguments) => Promise<Result>} hook
 */
function harmless(hook) {
  return (/** @type {Arguments} */ ...args) => hook(...args).catch(() => undefined);
}

/** @param {{ client: Client, directory: string }} input */
export async function Workban({ client, directory }) {
  const { fileURLToPath } = await import("node:url");
  const folder = fileURLToPath(new URL("../workban/", import.meta.url));
  // They are read once, so that no edit of the file turns the guard off in a running client.
  const handlers = await readHandlers(folder);
  /** @type {Map<string, Promise<Session>>} */
  const lookups = new Map();
  /** @type {Set<Session>} */
  const started = new Set();
  /** @type {Promise<unknown>} OpenCode does not wait for `event`, so this keeps events in order. */
  let events = Promise.resolve();

  /** @param {string} id */
  function sessionOf(id) {
    const lookup = lookups.get(id) ?? lookUp(id);
    lookups.set(id, lookup);
    return lookup;
  }

  /**
   * @param {string} id
   * @returns {Promise<Session>}
   */
  async function lookUp(id) {
    const found = await client.session.get({ path: { id } }).catch(() => undefined);
    const info = found?.data ?? { id, time: { created: 0 } };
    return { info, root: info.parentID ? (await sessionOf(info.parentID)).root : id, held: [] };
  }

  /**
   * @param {string} event
   * @param {Session | undefined} session
   * @param {Record<string, unknown>} fields
   */
  async function call(event, session, fields = {}) {
    const subagent = session?.info.parentID && { agent_id: session.info.id, agent_type: session.info.agent };
    const common = { session_id: session?.root, ...subagent, hook_event_name: event, cwd: directory };
    const payload = JSON.stringify({ ...common, ...fields });
    const chosen = (handlers?.[event] ?? []).flatMap((group) => handlersFor(group, fields.tool_name));
    const answers = await Promise.all(chosen.map((handler) => run(handler, payload, directory)));
    if (!handlers && event === "SessionStart") {
      const message = `${folder}hooks.json is no valid JSON, so workban's guard and hooks are off.`;
      answers.push({ message, context: `${message} Tell the user to run \`workban doctor\`.` });
    }

    const message = joined(answers, "message");
    if (message) {
      client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    }
    return answers;
  }

  /**
   * @param {Session} session
   * @param {string} source
   * @param {string} occasion
   */
  async function start(session, source, occasion) {
    started.add(session);
    const event = session.info.parentID ? "SubagentStart" : "SessionStart";
    session.briefing = joined(await call(event, session, { source, occasion }), "context");
  }

  /** @param {BusEvent} event */
  async function onEvent({ id, type, properties: { sessionID, error, info } }) {
    if (type === "message.updated" && info?.role === "assistant" && info.time.completed) {
      const session = await sessionOf(sessionID);
      session.failure = info.error;
      await call("Response", session, { session_created: session.info.time.created, response: info });
    } else if (type === "permission.asked" || type === "permission.replied") {
      await call(type === "permission.asked" ? "PermissionRequest" : "PermissionReply", await sessionOf(sessionID));
    } else if (type === "session.error" && sessionID) {
      (await sessionOf(sessionID)).failure = error;
    } else if (type === "session.compacted") {
      await start(await sessionOf(sessionID), "compact", id);
    } else if (type === "session.idle") {
      const session = await sessionOf(sessionID);
      const stop = session.failure ? "StopFailure" : "Stop";
      await call(session.info.parentID ? "SubagentStop" : stop, session, { error: session.failure?.name });
    }
  }

  /**
   * @param {{ sessionID: string }} input
   * @param {{ message: { id: string }, parts: Part[] }} output
   */
  async function onPrompt({ sessionID }, { message, parts }) {
    await events;
    const session = await sessionOf(sessionID);
    session.failure = undefined;
    if (!started.has(session)) {
      await start(session, session.info.time.created < performance.timeOrigin ? "resume" : "startup", message.id);
    }
    if (session.info.parentID) {
      return;
    }

    const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : [])).join("\n");
    const text = joined(await call("UserPromptSubmit", session, { occasion: message.id, prompt }), "context");
    if (text) {
      // Parts are sorted by their ids.
      const ids = { id: `${parts.at(-1)?.id ?? `prt_${message.id}`}w`, sessionID, messageID: message.id };
      parts.push({ ...ids, type: "text", text, synthetic: true });
    }
  }

  /**
   * Returns why the call is denied, if it is.
   *
   * @param {ToolCall} input
   * @param {{ args: Record<string, unknown> }} output
   */
  async function beforeTool({ tool, sessionID, callID }, { args }) {
    const session = await sessionOf(sessionID);
    const answers = await call("PreToolUse", session, { tool_use_id: callID, tool_name: tool, tool_input: args });
    session.held.push(joined(answers, "context"));

    // OpenCode goes on with this very object.
    const changed = answers.findLast((answer) => answer.input)?.input;
    if (changed) {
      for (const key of Object.keys(args)) {
        delete args[key];
      }
      Object.assign(args, changed);
    }
    return joined(answers, "deny");
  }

  /**
   * @param {ToolCall} input
   * @param {{ output?: string, content?: Part[], metadata?: { exit?: number } }} output
   */
  async function afterTool({ tool, sessionID, callID, args }, output) {
    const session = await sessionOf(sessionID);
    const result = { exit_code: output.metadata?.exit, tool_response: output.output ?? output.content };
    const fields = { tool_use_id: callID, tool_name: tool, tool_input: args, ...result };
    const context = joined(await call("PostToolUse", session, fields), "context");

    const text = [...session.held.splice(0), context].filter(Boolean).join("\n\n");
    if (text && Array.isArray(output.content)) {
      output.content.push({ type: "text", text });
    } else if (text) {
      output.output += `\n\n${text}`;
    }
  }

  return {
    config: harmless(async (/** @type {{ permission?: object, instructions?: string[] }} */ config) => {
      const { permission, instructions } = config;
      for (const answer of await call("Config", undefined, { folder, permission, instructions })) {
        Object.assign(config, answer.config);
      }
    }),
    event: async (/** @type {{ event: BusEvent }} */ { event }) => {
      events = events.then(() => harmless(onEvent)(event));
    },
    "chat.message": harmless(onPrompt),
    "experimental.chat.system.transform": harmless(
      async (/** @type {{ sessionID?: string }} */ { sessionID }, /** @type {{ system: string[] }} */ { system }) => {
        await events;
        const briefing = sessionID && (await sessionOf(sessionID)).briefing;
        if (briefing) {
          system.push(briefing);
        }
      },
    ),
    "shell.env": harmless(
      async (/** @type {{ sessionID?: string }} */ { sessionID }, /** @type {{ env: object }} */ { env }) => {
        if (sessionID) {
          Object.assign(env, { WORKBAN_OPENCODE_SESSION: (await sessionOf(sessionID)).root });
        }
      },
    ),
    "tool.execute.before": async (/** @type {Parameters<typeof beforeTool>} */ ...args) => {
      const denial = await harmless(beforeTool)(...args);
      if (denial) {
        throw new Error(denial);
      }
    },
    "tool.execute.after": harmless(afterTool),
    dispose: harmless(async () => {
      await events;
      const sessions = [...started].filter((session) => !session.info.parentID);
      await Promise.all(sessions.map((session) => call("SessionEnd", session, { reason: "other" })));
    }),
  };
}
