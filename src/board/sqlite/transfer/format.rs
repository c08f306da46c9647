//! Declares the records of an export.

use super::field::{Field, FieldKind};

/// The `format` in the header of an export. `earlier` reads the formats before it.
pub const FORMAT: i64 = 3;
/// The `type` of the first line.
pub const HEADER_TYPE: &str = "workban-export";
/// The `type` of the last line.
pub const END_TYPE: &str = "end";
const OF_PROJECT: &str = "project = :project";

/// A table whose rows are exported.
pub struct Table {
    pub name: &'static str,
    /// The `type` of its records.
    pub record_type: &'static str,
    /// The SQL that orders its records.
    pub order_by: &'static str,
    /// The columns that tell a project's rows apart.
    pub key: &'static str,
    /// The SQL that says which rows belong to `:project`.
    pub exported_rows: &'static str,
    pub fields: &'static [Field],
}

/// The tables in the order of an export. Tasks come first, because other records refer to them.
pub const TABLES: &[Table] = &[
    TASKS,
    WAITS,
    COMMITS,
    COMMIT_EVENTS,
    EVENTS,
    SESSIONS,
    RUNS,
    TURNS,
    SPENDS,
    COPIES,
    AGENT_TOTALS,
    PROJECT_PRICES,
    IMPORTED_PRICES,
];

// A task's token totals are left out. An import works them out from the spends.
pub const TASKS: Table = Table {
    name: "tasks",
    record_type: "task",
    order_by: "number",
    key: "number",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("number", FieldKind::TaskNumber),
        Field::required("title", FieldKind::Title),
        Field::required("description", FieldKind::Text),
        Field::required("status", FieldKind::Status),
        Field::required("status_since", FieldKind::Time),
        Field::required("created_at", FieldKind::Time),
        Field::required("owner", FieldKind::Text),
        Field::optional("session", FieldKind::Text),
        Field::optional("client", FieldKind::AgentName),
        Field::optional("work_tree", FieldKind::Text),
        Field::optional("branch", FieldKind::Text),
        Field::rare("priority", FieldKind::Priority),
        Field::rare("assignee", FieldKind::User),
        Field::rare("ref", FieldKind::Reference),
        Field::rare("archived", FieldKind::Flag),
        Field::rare("revision", FieldKind::Revision),
    ],
};

pub const WAITS: Table = Table {
    name: "waits",
    record_type: "wait",
    order_by: "task, awaited",
    key: "task, awaited",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("task", FieldKind::TaskNumber),
        Field::required("awaited", FieldKind::TaskNumber),
    ],
};

const COMMITS: Table = Table {
    name: "commits",
    record_type: "commit",
    order_by: "task, hash",
    key: "task, hash",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("task", FieldKind::TaskNumber),
        Field::required("hash", FieldKind::CommitId),
        Field::required("at", FieldKind::Time),
    ],
};

const COMMIT_EVENTS: Table = Table {
    name: "commit_events",
    record_type: "commit-event",
    order_by: "hash, kind, position, task, original",
    key: "hash, kind, position, task, original",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("hash", FieldKind::CommitId),
        Field::required("kind", FieldKind::Text),
        Field::required("position", FieldKind::Number),
        Field::optional("task", FieldKind::TaskOrNone),
        Field::required("original", FieldKind::Text),
        Field::rare("session", FieldKind::Text),
        Field::rare("skew", FieldKind::Number),
    ],
};

const EVENTS: Table = Table {
    name: "events",
    record_type: "event",
    order_by: "id",
    key: "id",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("task", FieldKind::TaskNumber),
        Field::required("at", FieldKind::Time),
        Field::required("user", FieldKind::Text),
        Field::optional("session", FieldKind::Text),
        Field::required("kind", FieldKind::Text),
        Field::required("text", FieldKind::Text),
        Field::rare("revision", FieldKind::Revision),
        Field::rare("fields", FieldKind::Text),
    ],
};

pub const SESSIONS: Table = Table {
    name: "sessions",
    record_type: "session",
    order_by: "session",
    key: "session",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("session", FieldKind::Text),
        Field::optional("state", FieldKind::AgentState),
        Field::optional("since", FieldKind::Time),
        Field::optional("reported_at", FieldKind::Time),
        Field::required("heard_at", FieldKind::Time),
        Field::rare("user", FieldKind::Text),
        Field::rare("client", FieldKind::AgentName),
        Field::rare("version", FieldKind::Text),
        Field::rare("guarded", FieldKind::Flag),
        Field::rare("unchecked", FieldKind::Number),
    ],
};

const RUNS: Table = Table {
    name: "runs",
    record_type: "run",
    order_by: "id",
    key: "id",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("session", FieldKind::Text),
        Field::required("task", FieldKind::TaskNumber),
        Field::required("started_at", FieldKind::Time),
        Field::optional("stopped_at", FieldKind::Time),
        Field::optional("chosen_at", FieldKind::Time),
        Field::rare("given_up", FieldKind::Flag),
        Field::rare("work_tree", FieldKind::Text),
    ],
};

const TURNS: Table = Table {
    name: "turns",
    record_type: "turn",
    order_by: "session, started_at",
    key: "session, started_at",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("session", FieldKind::Text),
        Field::required("started_at", FieldKind::Time),
        Field::optional("ended_at", FieldKind::Time),
    ],
};

pub const SPENDS: Table = Table {
    name: "spends",
    record_type: "spend",
    order_by: "at, response, session",
    key: "response, session",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("response", FieldKind::Text),
        Field::required("session", FieldKind::Text),
        Field::optional("task", FieldKind::TaskNumber),
        Field::required("model", FieldKind::Text),
        Field::required("at", FieldKind::Time),
        Field::required("input", FieldKind::TokenCount),
        Field::required("output", FieldKind::TokenCount),
        Field::required("cache_read", FieldKind::TokenCount),
        Field::required("cache_write", FieldKind::TokenCount),
        Field::rare("cache_write_1h", FieldKind::TokenCount),
        Field::rare("service_tier", FieldKind::Text),
        Field::rare("region", FieldKind::Text),
        Field::rare("web_searches", FieldKind::TokenCount),
        Field::rare("summed", FieldKind::Flag),
        Field::rare("client_nanodollars", FieldKind::Nanodollars),
        Field::rare("user", FieldKind::Text),
        Field::rare("skew", FieldKind::Number),
        Field::rare("any_time", FieldKind::Flag),
        Field::rare("remainder", FieldKind::Flag),
    ],
};

const COPIES: Table = Table {
    name: "copies",
    record_type: "copy",
    order_by: "session, origin",
    key: "session, origin",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("session", FieldKind::Text),
        Field::required("origin", FieldKind::Text),
        Field::required("until", FieldKind::Time),
    ],
};

const AGENT_TOTALS: Table = Table {
    name: "client_totals",
    record_type: "client-total",
    order_by: "session, started_at, size",
    key: "session, started_at, size",
    exported_rows: OF_PROJECT,
    fields: &[
        Field::required("session", FieldKind::Text),
        Field::required("started_at", FieldKind::Time),
        Field::required("size", FieldKind::Number),
        Field::required("total", FieldKind::AgentTotal),
    ],
};

const PROJECT_PRICES: Table = Table {
    name: "project_prices",
    record_type: "project-prices",
    order_by: "project",
    key: "prices",
    exported_rows: OF_PROJECT,
    fields: &[Field::required("prices", FieldKind::PriceTable)],
};

// A server's prices for all projects go along, so that the board costs the same wherever it is.
const IMPORTED_PRICES: Table = Table {
    name: "imported_prices",
    record_type: "price",
    order_by: "model, since, project DESC",
    key: "model, since",
    exported_rows: "project IN (:project, '')",
    fields: &[
        Field::required("model", FieldKind::Text),
        Field::required("since", FieldKind::Time),
        Field::required("rates", FieldKind::Rates),
    ],
};

impl Table {
    /// The names of its fields as an SQL list.
    pub fn column_list(&self) -> String {
        let names: Vec<&str> = self.fields.iter().map(|field| field.name).collect();
        names.join(", ")
    }

    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }
}
