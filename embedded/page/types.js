// The shapes of what the server's API sends. docs/api.md describes them.

/**
 * @typedef {object} Tokens
 * @property {number} input
 * @property {number} output
 * @property {number} cache_read
 * @property {number} cache_write
 */

/**
 * @typedef {object} Task
 * @property {number} number
 * @property {string} title
 * @property {string} description
 * @property {string} status
 * @property {string} status_since
 * @property {string} owner
 * @property {?string} session
 * @property {?string} client
 * @property {?string} agent_state
 * @property {?string} agent_state_since
 * @property {?string} branch
 * @property {?string} work_tree
 * @property {Tokens} tokens
 * @property {string} priority
 * @property {number[]} after
 * @property {number[]} waits_for
 * @property {?string} assignee
 * @property {?string} ref
 * @property {boolean} archived
 * @property {number} revision
 * @property {string[]} commits
 * @property {boolean} silent
 * @property {?string} silent_since
 * @property {boolean} [isNext] The page adds this for the card that `claim` would take.
 * @property {boolean} [hasDraft] The page adds this for a card.
 * @property {number[]} [archivedWaits] And this.
 */

/** @typedef {{name: string, read_only: boolean}} User */
/** @typedef {{status: string, total: number, tasks: Task[]}} Column */
/** @typedef {{tasks: number, tokens: Tokens, agents: Record<string, number>}} Summary */
/** @typedef {{at: string, user: string, kind: string, text: string}} HistoryEntry */

/**
 * @typedef {object} Board
 * @property {number} revision
 * @property {string} now
 * @property {Summary} summary
 * @property {Column[]} columns
 * @property {string[]} people
 * @property {number[]} archived_awaited
 * @property {number} archived_matches
 * @property {?number} next
 */

/**
 * @typedef {object} Session
 * @property {string} session
 * @property {?string} user
 * @property {string} project
 * @property {?string} client
 * @property {?string} version
 * @property {?string} state
 * @property {?number} task
 * @property {boolean} guarded
 * @property {number} unchecked
 * @property {boolean} outdated
 * @property {?string} state_since
 * @property {string} heard_at
 * @property {boolean} silent
 * @property {?{number: number, title: string, status: string}} last_task
 */

/**
 * @typedef {object} Activity
 * @property {Record<string, Record<string, number>>} counts By project, and then by state.
 * @property {number} total
 * @property {Session[]} sessions
 * @property {Session[]} own_approvals
 */

/** @typedef {Tokens & {cost: number, unpriced: string[]}} Cost */

/**
 * A row has those of these fields that it is grouped by.
 * @typedef {object} Group
 * @property {?number} [task]
 * @property {?string} [title]
 * @property {string} [project]
 * @property {?string} [person]
 * @property {string} [model]
 * @property {string} [day]
 * @property {string} [week]
 * @property {string} [month]
 */

/** @typedef {Cost & Group} CostRow */

/**
 * @typedef {object} Costs
 * @property {string} prices_date
 * @property {Cost} total
 * @property {CostRow[]} tasks
 * @property {(Cost & {model: string})[]} models
 * @property {CostRow[]} items Only an answer to `by` has these.
 */

export {};
