//! Carries a write out once, however often a request with its `Idempotency-Key` arrives.
//!
//! The key and the result are stored in the write's own transaction. So they are on disk exactly if
//! the write is, and of two requests that race, the second finds the result of the first.

use jiff::SignedDuration;
use rusqlite::named_params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::DbResult;
use super::rows;
use super::transaction::Transaction;
use crate::base::error::Error;

/// How long a key is remembered.
const RETENTION: SignedDuration = SignedDuration::from_hours(24);
/// How many expired keys one write removes. More than one lets the table shrink after a busy day.
const EXPIRED_PER_WRITE: i64 = 16;

#[derive(Clone)]
pub struct RequestKey {
    /// Each user has keys of their own, so nobody gets the result of another's request.
    pub user: String,
    pub key: String,
    /// A hash of the request, which tells a repetition from another use of the same key.
    pub fingerprint: String,
}

impl Transaction<'_> {
    /// The result of the earlier write with this key, if there was one.
    pub fn result_of_key<T: DeserializeOwned>(&self, key: &RequestKey) -> DbResult<Option<T>> {
        let sql = "
            SELECT fingerprint, result
            FROM request_keys
            WHERE user = :user AND key = :key AND expires_at > :now";
        let params = named_params! {
            ":user": key.user,
            ":key": key.key,
            ":now": self.now.as_millisecond(),
        };
        let stored: Option<(String, String)> =
            rows::query_first(self.connection, sql, params, |row| row.try_into())?;
        let Some((fingerprint, result)) = stored else {
            return Ok(None);
        };

        if fingerprint != key.fingerprint {
            let error = Error::invalid("this Idempotency-Key was used for another request");
            return Err(error.hint("give each write a key of its own").into());
        }
        let result = serde_json::from_str(&result).map_err(|cause| {
            let message = "the request was carried out earlier, and its result cannot be read";
            Error::new(message).because(cause)
        })?;
        Ok(Some(result))
    }

    pub fn store_key(&self, key: &RequestKey, result: &impl Serialize) -> DbResult<()> {
        self.remove_expired_keys()?;

        let result = serde_json::to_string(result)
            .map_err(|cause| Error::new("cannot store the result").because(cause))?;
        // This replaces a key that has expired but is still there.
        let sql = "
            INSERT OR REPLACE INTO request_keys (user, key, fingerprint, result, expires_at)
            VALUES (:user, :key, :fingerprint, :result, :expires_at)";
        let params = named_params! {
            ":user": key.user,
            ":key": key.key,
            ":fingerprint": key.fingerprint,
            ":result": result,
            ":expires_at": (self.now + RETENTION).as_millisecond(),
        };
        self.execute(sql, params)
    }

    /// Keys expire in the order of their ids, so this needs no index of the times.
    fn remove_expired_keys(&self) -> DbResult<()> {
        let sql = "
            DELETE FROM request_keys
            WHERE id IN (SELECT id FROM request_keys ORDER BY id LIMIT :count)
              AND expires_at <= :now";
        let params = named_params! {
            ":count": EXPIRED_PER_WRITE,
            ":now": self.now.as_millisecond(),
        };
        self.execute(sql, params)
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use rusqlite::Connection;

    use super::super::database::empty_database;
    use super::*;

    fn at_hour(connection: &Connection, hour: i64) -> Transaction<'_> {
        Transaction {
            connection,
            project: "shop",
            now: Timestamp::from_second(hour * 3600).unwrap(),
        }
    }

    fn key(name: &str) -> RequestKey {
        RequestKey {
            user: "dev".into(),
            key: name.into(),
            fingerprint: "f".into(),
        }
    }

    #[test]
    fn a_key_counts_for_a_day_and_a_later_write_removes_it() {
        let database = empty_database().unwrap();
        let result = |hour, name| -> Option<i64> {
            at_hour(&database, hour).result_of_key(&key(name)).unwrap()
        };
        at_hour(&database, 0).store_key(&key("a"), &1).unwrap();
        at_hour(&database, 10).store_key(&key("b"), &2).unwrap();

        assert_eq!(result(23, "a"), Some(1));
        assert_eq!(result(24, "a"), None);

        at_hour(&database, 24).store_key(&key("c"), &3).unwrap();
        let sql = "SELECT key FROM request_keys ORDER BY id";
        let kept: Vec<String> = rows::query_all(&database, sql, &[], |row| row.get(0)).unwrap();
        assert_eq!(kept, ["b", "c"]);
    }
}
