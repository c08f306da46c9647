//! The tokens with which users log in to a server. Only a token's hash is stored.

use jiff::Timestamp;
use rusqlite::{Row, ToSql, named_params};
use serde::Serialize;

use super::database::Access;
use super::team::TeamFile;
use super::{Database, rows};
use crate::base::crypto;
use crate::base::error::{Error, Kind, Result};
use crate::board::limits;

/// What `workban token list` shows of a token.
#[derive(Debug, Serialize)]
pub struct Token {
    pub id: i64,
    pub user: String,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

/// Which tokens to revoke.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TokenChoice {
    Id(i64),
    /// All tokens of this user.
    User(String),
}

impl TeamFile {
    /// Makes a token for `user` and returns it. It cannot be read again later.
    pub fn create_token(&self, user: &str, now: Timestamp) -> Result<String> {
        limits::check_user_name(user)?;
        let token = format!("wb_{}", crypto::random_hex()?);

        let sql = "INSERT INTO tokens (user, hash, created_at) VALUES (:user, :hash, :now)";
        let params = named_params! {
            ":user": user,
            ":hash": crypto::sha256(&token),
            ":now": now.as_millisecond(),
        };
        self.transact(Access::Write, |connection| {
            Ok(connection.execute(sql, params)?)
        })?;
        Ok(token)
    }

    /// Finds the user who holds `token`. Returns `None` if it is unknown or revoked.
    pub fn user_of_token(&self, token: &str) -> Result<Option<String>> {
        let sql = "SELECT user FROM tokens WHERE hash = :hash AND revoked_at IS NULL";
        let params = named_params! { ":hash": crypto::sha256(token) };
        self.transact(Access::Read, |connection| {
            rows::query_first(connection, sql, params, |row| row.get(0))
        })
    }

    /// Lists all tokens, including the revoked ones, oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let sql = "SELECT id, user, created_at, revoked_at FROM tokens ORDER BY id";
        self.transact(Access::Read, |connection| {
            rows::query_all(connection, sql, &[], read_token)
        })
    }

    /// Works out whether `id_or_user` is a token's id or a user, and refuses one that is both.
    ///
    /// Revoked tokens count too, so that the same command run twice never hits something else.
    pub fn choose_tokens(&self, id_or_user: &str) -> Result<TokenChoice> {
        let user = TokenChoice::User(id_or_user.to_owned());
        let Ok(id) = id_or_user.parse() else {
            return Ok(user);
        };

        let tokens = self.tokens()?;
        let is_id = tokens.iter().any(|token| token.id == id);
        let is_user_of_another = tokens
            .iter()
            .any(|token| token.user == id_or_user && token.id != id);

        if is_id && is_user_of_another {
            let message = format!("{id_or_user} is both a token's id and a user's name");
            let hint = format!("say which you mean: `--id {id}` or `--user {id_or_user}`");
            return Err(Error::invalid(message).hint(hint));
        }
        if is_user_of_another {
            return Ok(user);
        }
        Ok(TokenChoice::Id(id))
    }

    /// Returns how many tokens were revoked. It is an error if there were none.
    pub fn revoke_tokens(&self, choice: &TokenChoice, now: Timestamp) -> Result<usize> {
        let (column, value): (&str, &dyn ToSql) = match choice {
            TokenChoice::Id(id) => ("id", id),
            TokenChoice::User(user) => ("user", user),
        };
        let sql = format!(
            "UPDATE tokens SET revoked_at = :now WHERE revoked_at IS NULL AND {column} = :value"
        );
        let params = named_params! { ":value": value, ":now": now.as_millisecond() };
        let revoked = self.transact(Access::Write, |connection| {
            Ok(connection.execute(&sql, params)?)
        })?;

        if revoked == 0 {
            let message = match choice {
                TokenChoice::Id(id) => format!("no valid token has the id {id}"),
                TokenChoice::User(user) => format!("no valid token has the user {user}"),
            };
            return Err(Error::of(Kind::NotFound, message).hint("see `workban token list`"));
        }
        Ok(revoked)
    }
}

fn read_token(row: &Row) -> rusqlite::Result<Token> {
    let revoked_at: Option<i64> = row.get(3)?;
    Ok(Token {
        id: row.get(0)?,
        user: row.get(1)?,
        created_at: rows::timestamp(row.get(2)?),
        revoked_at: revoked_at.map(rows::timestamp),
    })
}
