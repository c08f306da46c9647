-- Times are milliseconds since 1970, on the board's clock unless a comment says otherwise. SQLite
-- parses the schema each time a hook opens the file, so the schema is kept small.
CREATE TABLE projects (
  name TEXT PRIMARY KEY,
  revision INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- `priority` is 0 for urgent up to 3 for low, so that an index gives the order of the backlog.
-- `revision` counts the task's changes. The four counts are the sums of its spends.
CREATE TABLE tasks (
  project TEXT NOT NULL,
  number INTEGER NOT NULL,
  title TEXT NOT NULL,
  status TEXT NOT NULL,
  status_since INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  owner TEXT NOT NULL,
  session TEXT,
  client TEXT,
  work_tree TEXT,
  branch TEXT,
  priority INTEGER NOT NULL DEFAULT 2,
  assignee TEXT,
  ref TEXT,
  archived INTEGER NOT NULL DEFAULT 0,
  revision INTEGER NOT NULL DEFAULT 0,
  input INTEGER NOT NULL DEFAULT 0,
  output INTEGER NOT NULL DEFAULT 0,
  cache_read INTEGER NOT NULL DEFAULT 0,
  cache_write INTEGER NOT NULL DEFAULT 0,
  description TEXT NOT NULL,
  UNIQUE (project, number)
) STRICT;
CREATE INDEX tasks_by_status ON tasks (project, status, number, status_since);
CREATE INDEX tasks_by_session ON tasks (project, session, status, status_since);
CREATE INDEX tasks_by_owner ON tasks (project, owner, status, status_since, work_tree);
CREATE INDEX tasks_by_priority ON tasks (project, status, archived, priority, number);
CREATE INDEX parked_tasks ON tasks (project, owner, work_tree, branch, status_since)
  WHERE status IN ('testing', 'on-hold');
CREATE INDEX open_tasks ON tasks (project, number) WHERE status != 'done';

-- `task` is not claimed until `awaited` is Done.
CREATE TABLE waits (
  project TEXT NOT NULL,
  task INTEGER NOT NULL,
  awaited INTEGER NOT NULL,
  PRIMARY KEY (project, task, awaited)
) STRICT, WITHOUT ROWID;

-- `revision` is the task's after the event, and `fields` names those that it changed, with commas.
CREATE TABLE events (
  id INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  task INTEGER NOT NULL,
  at INTEGER NOT NULL,
  user TEXT NOT NULL,
  session TEXT,
  kind TEXT NOT NULL,
  revision INTEGER NOT NULL DEFAULT 0,
  fields TEXT,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_task ON events (project, task);

-- A session that has only reported tokens has no `state`, `since` and `reported_at`. The last is on
-- the client's clock, and serves to ignore a state that was overtaken. `version` is workban's.
-- `guarded` says that the guard has run, and `unchecked` counts the writes that it let pass.
CREATE TABLE sessions (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  state TEXT,
  since INTEGER,
  reported_at INTEGER,
  heard_at INTEGER NOT NULL,
  user TEXT,
  client TEXT,
  version TEXT,
  guarded INTEGER NOT NULL DEFAULT 0,
  unchecked INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (project, session)
) STRICT, WITHOUT ROWID;

-- When a session had a task In Progress. See board/timeline.rs.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY,
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  task INTEGER NOT NULL,
  started_at INTEGER NOT NULL,
  stopped_at INTEGER,
  chosen_at INTEGER,
  given_up INTEGER NOT NULL DEFAULT 0,
  work_tree TEXT
) STRICT;
CREATE INDEX runs_by_session ON runs (project, session, started_at);

-- From a prompt to its Stop, on the client's clock.
CREATE TABLE turns (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  PRIMARY KEY (project, session, started_at)
) STRICT, WITHOUT ROWID;

-- One response of a model, or a `remainder` of what the client has counted beyond the responses.
-- `at - skew` is the client's time. With `any_time`, that may not be when the response began.
CREATE TABLE spends (
  project TEXT NOT NULL,
  response TEXT NOT NULL,
  session TEXT NOT NULL,
  task INTEGER,
  model TEXT NOT NULL,
  at INTEGER NOT NULL,
  input INTEGER NOT NULL,
  output INTEGER NOT NULL,
  cache_read INTEGER NOT NULL,
  cache_write INTEGER NOT NULL,
  cache_write_1h INTEGER NOT NULL DEFAULT 0,
  service_tier TEXT,
  region TEXT,
  web_searches INTEGER NOT NULL DEFAULT 0,
  summed INTEGER NOT NULL DEFAULT 0,
  client_nanodollars INTEGER,
  user TEXT,
  skew INTEGER NOT NULL DEFAULT 0,
  any_time INTEGER NOT NULL DEFAULT 0,
  remainder INTEGER NOT NULL DEFAULT 0,
  UNIQUE (project, response, session)
) STRICT;
CREATE INDEX spends_by_task ON spends (project, task, at);
CREATE INDEX spends_by_session ON spends (project, session, at);
CREATE INDEX spends_by_time ON spends (project, at, task);

-- The sums of a session's spends on one day, by what a report or a price tells apart. `day` counts
-- from 1970. See daily_sums/mod.rs.
CREATE TABLE daily_sums (
  project TEXT NOT NULL,
  day INTEGER NOT NULL,
  session TEXT NOT NULL,
  part INTEGER NOT NULL,
  task INTEGER,
  user TEXT,
  model TEXT NOT NULL,
  service_tier TEXT,
  region TEXT,
  input INTEGER NOT NULL,
  output INTEGER NOT NULL,
  cache_read INTEGER NOT NULL,
  cache_write INTEGER NOT NULL,
  cache_write_1h INTEGER NOT NULL,
  web_searches INTEGER NOT NULL,
  shortest_prompt INTEGER NOT NULL,
  longest_prompt INTEGER NOT NULL,
  client_nanodollars INTEGER,
  PRIMARY KEY (project, day, session, part)
) STRICT, WITHOUT ROWID;

-- `session` has repeated the responses of `origin` up to `until`, on the client's clock.
CREATE TABLE copies (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  origin TEXT NOT NULL,
  until INTEGER NOT NULL,
  PRIMARY KEY (project, session, origin)
) STRICT, WITHOUT ROWID;

-- What clients have counted themselves, as JSON. The totals of a session and of its forks share
-- `started_at`, and `size` is the sum of all counts. See board/remainder.rs.
CREATE TABLE client_totals (
  project TEXT NOT NULL,
  session TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  size INTEGER NOT NULL,
  total TEXT NOT NULL,
  PRIMARY KEY (project, session, started_at, size)
) STRICT, WITHOUT ROWID;
CREATE INDEX client_totals_by_start ON client_totals (project, started_at);

-- The commits that each task lists. They are worked out from `commit_events`.
CREATE TABLE commits (
  project TEXT NOT NULL,
  task INTEGER NOT NULL,
  hash TEXT NOT NULL,
  at INTEGER NOT NULL,
  PRIMARY KEY (project, task, hash)
) STRICT, WITHOUT ROWID;
CREATE INDEX commits_by_hash ON commits (project, hash);

-- A commit was 'made' or 'discarded' in `task`, 'copied' from `original`, or 'restored'. `position`
-- is the time for 'made', and otherwise the place in the reflog. A commit that `session` made while
-- it ran no task goes by its turn, and can still move. While that gives no task, `task` is 0.
CREATE TABLE commit_events (
  project TEXT NOT NULL,
  hash TEXT NOT NULL,
  kind TEXT NOT NULL,
  position INTEGER NOT NULL,
  task INTEGER NOT NULL DEFAULT 0,
  original TEXT NOT NULL DEFAULT '',
  session TEXT,
  skew INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (project, hash, kind, position, task, original)
) STRICT, WITHOUT ROWID;
CREATE INDEX commit_events_by_original ON commit_events (project, original) WHERE original != '';
CREATE INDEX commit_events_by_session ON commit_events (project, session) WHERE session IS NOT NULL;

-- The `[prices]` of a project's config, as JSON.
CREATE TABLE project_prices (
  project TEXT PRIMARY KEY,
  prices TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Imported prices, as JSON. Those of the project '' hold for all. The others came with an export.
CREATE TABLE imported_prices (
  project TEXT NOT NULL,
  model TEXT NOT NULL,
  since INTEGER NOT NULL,
  rates TEXT NOT NULL,
  PRIMARY KEY (project, model, since)
) STRICT, WITHOUT ROWID;

-- Only a server has tokens. `projects` lists those that a token is limited to, one on each line.
CREATE TABLE tokens (
  id INTEGER PRIMARY KEY,
  user TEXT NOT NULL,
  hash TEXT NOT NULL UNIQUE,
  created_at INTEGER NOT NULL,
  revoked_at INTEGER,
  projects TEXT,
  read_only INTEGER NOT NULL DEFAULT 0,
  expires_at INTEGER,
  used_at INTEGER
) STRICT;

-- The `Idempotency-Key` of each recent write over HTTP, with its result as JSON.
CREATE TABLE request_keys (
  id INTEGER PRIMARY KEY,
  user TEXT NOT NULL,
  key TEXT NOT NULL,
  fingerprint TEXT NOT NULL,
  result TEXT NOT NULL,
  expires_at INTEGER NOT NULL,
  UNIQUE (user, key)
) STRICT;
