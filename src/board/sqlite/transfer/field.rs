//! Converts the fields of an export's records between SQL and JSON.

use jiff::Timestamp;
use rusqlite::types::Value as SqlValue;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::agent::activity::AgentState;
use crate::base::error::Result;
use crate::board::limits;
use crate::board::model::{Priority, Status};
use crate::board::prices::Rates;
use crate::board::sqlite::rows;

/// The bound leaves room to number new tasks after an import without overflow.
const MAX_TASK_NUMBER: i64 = (1 << 40) - 1;
/// The bound keeps the sum of such a number and a time from overflowing.
const MAX_NUMBER: u64 = 1 << 53;
/// The number of digits in a SHA-1 and in a SHA-256.
const COMMIT_ID_LENGTHS: [usize; 2] = [40, 64];

/// A column of a table, and the field of the same name in its records.
pub struct Field {
    pub name: &'static str,
    kind: FieldKind,
    is_optional: bool,
    /// Whether an export has the field also where it is null or the default.
    pub is_always_written: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FieldKind {
    Text,
    Title,
    /// Milliseconds in the database, and RFC 3339 in an export.
    Time,
    TokenCount,
    /// Any whole number that fits a sum, which is 0 unless given.
    Number,
    /// A sum of money, which may be unknown.
    Nanodollars,
    TaskNumber,
    /// A task's number, which is 0 in the database where there is none.
    TaskOrNone,
    Revision,
    Status,
    AgentState,
    AgentName,
    User,
    Reference,
    /// A rank in the database, and a name in an export.
    Priority,
    Flag,
    CommitId,
    // These are JSON in the database, and objects in an export.
    AgentTotal,
    PriceTable,
    Rates,
}

impl Field {
    pub const fn required(name: &'static str, kind: FieldKind) -> Self {
        Self {
            name,
            kind,
            is_optional: false,
            is_always_written: true,
        }
    }

    pub const fn optional(name: &'static str, kind: FieldKind) -> Self {
        Self {
            is_optional: true,
            ..Self::required(name, kind)
        }
    }

    /// An optional field that most records leave out.
    pub const fn rare(name: &'static str, kind: FieldKind) -> Self {
        Self {
            is_always_written: false,
            ..Self::optional(name, kind)
        }
    }

    /// What is stored for an optional field that a record leaves out, unless that is NULL.
    fn default(&self) -> Option<i64> {
        match self.kind {
            FieldKind::Priority => Some(Priority::default().rank()),
            FieldKind::Flag
            | FieldKind::Number
            | FieldKind::TokenCount
            | FieldKind::TaskOrNone
            | FieldKind::Revision => Some(0),
            _ => None,
        }
    }

    /// Converts a stored value for an export. The default becomes null.
    pub fn to_json(&self, stored: SqlValue) -> Value {
        match stored {
            SqlValue::Integer(number) if self.is_optional && self.default() == Some(number) => {
                Value::Null
            }
            SqlValue::Integer(_) if self.kind == FieldKind::Flag => Value::Bool(true),
            SqlValue::Integer(rank) if self.kind == FieldKind::Priority => {
                Priority::of_rank(rank).map_or(Value::from(rank), |it| Value::from(it.name()))
            }
            SqlValue::Integer(milliseconds) if self.kind == FieldKind::Time => {
                Value::from(rows::timestamp(milliseconds).to_string())
            }
            SqlValue::Integer(number) => Value::from(number),
            SqlValue::Text(json) if self.is_object() => json.parse().unwrap_or_default(),
            SqlValue::Text(text) => Value::from(text),
            _ => Value::Null,
        }
    }

    /// Converts a value from an export for storing. Returns `None` if it is not valid here.
    pub fn to_sql(&self, value: &Value) -> Option<SqlValue> {
        match value {
            Value::Null if self.is_optional => Some(self.default().into()),
            Value::Bool(flag) if self.kind == FieldKind::Flag => Some((*flag).into()),
            Value::Object(_) => self.object_to_sql(value).map(SqlValue::Text),
            Value::String(text) => self.text_to_sql(text),
            Value::Number(number) => self.number_to_sql(number.as_i64()?),
            _ => None,
        }
    }

    fn text_to_sql(&self, text: &str) -> Option<SqlValue> {
        let stored = match self.kind {
            FieldKind::Text => text,
            FieldKind::Title if limits::checked_title(text).is_ok() => text,
            FieldKind::Status => text.parse::<Status>().ok()?.name(),
            FieldKind::AgentState => AgentState::named(text)?.name(),
            FieldKind::AgentName if limits::check_agent_name(text).is_ok() => text,
            FieldKind::User if limits::check_user_name(text).is_ok() => text,
            FieldKind::Reference if !text.is_empty() && limits::check_reference(text).is_ok() => {
                text
            }
            FieldKind::CommitId if is_commit_id(text) => text,
            FieldKind::Priority => {
                let priority: Priority = text.parse().ok()?;
                return Some(SqlValue::Integer(priority.rank()));
            }
            FieldKind::Time => {
                let time: Timestamp = text.parse().ok()?;
                return Some(SqlValue::Integer(time.as_millisecond()));
            }
            FieldKind::Title
            | FieldKind::AgentName
            | FieldKind::User
            | FieldKind::Reference
            | FieldKind::CommitId
            | FieldKind::Flag
            | FieldKind::AgentTotal
            | FieldKind::PriceTable
            | FieldKind::Rates
            | FieldKind::TokenCount
            | FieldKind::Number
            | FieldKind::Nanodollars
            | FieldKind::TaskOrNone
            | FieldKind::Revision
            | FieldKind::TaskNumber => return None,
        };
        Some(SqlValue::Text(stored.to_owned()))
    }

    fn is_object(&self) -> bool {
        matches!(
            self.kind,
            FieldKind::AgentTotal | FieldKind::PriceTable | FieldKind::Rates
        )
    }

    fn object_to_sql(&self, object: &Value) -> Option<String> {
        match self.kind {
            FieldKind::AgentTotal => checked_json(object, limits::check_total),
            FieldKind::PriceTable => checked_json(object, limits::check_price_table),
            FieldKind::Rates => checked_json(object, Rates::check),
            _ => None,
        }
    }

    fn number_to_sql(&self, number: i64) -> Option<SqlValue> {
        let is_valid = match self.kind {
            FieldKind::TokenCount => limits::is_token_count(number),
            FieldKind::Number => number.unsigned_abs() <= MAX_NUMBER,
            FieldKind::Nanodollars => number >= 0,
            FieldKind::Revision => u64::try_from(number).is_ok_and(|it| it <= MAX_NUMBER),
            FieldKind::TaskNumber | FieldKind::TaskOrNone => {
                (1..=MAX_TASK_NUMBER).contains(&number)
            }
            _ => false,
        };
        is_valid.then_some(SqlValue::Integer(number))
    }

    /// Describes the valid values. It completes the sentence "`name` must be …".
    pub fn expectation(&self) -> &'static str {
        match self.kind {
            FieldKind::Text => "a string",
            FieldKind::Title => "a title of 1 to 500 characters",
            FieldKind::Time => "a time such as 2026-01-31T12:00:00Z",
            FieldKind::TokenCount => "a token count",
            FieldKind::Number | FieldKind::Nanodollars => "a whole number",
            FieldKind::TaskNumber | FieldKind::TaskOrNone => "a task's number",
            FieldKind::Revision => "a task's revision",
            FieldKind::Status => "a status",
            FieldKind::AgentState => "an agent state",
            FieldKind::AgentName => "a client's name",
            FieldKind::User => "a user's name",
            FieldKind::Priority => "urgent, high, normal or low",
            FieldKind::Reference => "a URL or a key on one line",
            FieldKind::AgentTotal => "a client's own total",
            FieldKind::PriceTable => "the prices of models",
            FieldKind::Rates => "the prices of a model",
            FieldKind::Flag => "true or false",
            FieldKind::CommitId => "the full id of a commit",
        }
    }
}

/// Returns the JSON that the board itself would store for `object`, if it passes `check`.
fn checked_json<T>(object: &Value, check: fn(&T) -> Result<()>) -> Option<String>
where
    T: Serialize + DeserializeOwned,
{
    let value = T::deserialize(object).ok()?;
    check(&value).ok()?;
    serde_json::to_string(&value).ok()
}

fn is_commit_id(text: &str) -> bool {
    COMMIT_ID_LENGTHS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
