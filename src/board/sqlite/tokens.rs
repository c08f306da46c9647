//! The tokens with which users log in to a server. Only a token's hash is stored.

use jiff::Timestamp;
use rusqlite::{Row, ToSql, named_params};
use serde::Serialize;

use super::database::Access;
use super::team::TeamFile;
use super::{Database, rows};
use crate::base::crypto;
use crate::base::error::{Error, Kind, Result};
use crate::board::grant::Grant;
use crate::board::limits;

/// What [`read_token`] reads.
const COLUMNS: &str = "id, user, created_at, revoked_at, used_at, projects, read_only, expires_at";

/// What `workban token list` shows of a token.
#[derive(Debug, Serialize)]
pub struct Token {
    pub id: i64,
    pub user: String,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
    /// The token may have been used for up to an hour after this.
    pub used_at: Option<Timestamp>,
    #[serde(flatten)]
    pub grant: Grant,
}

impl Token {
    pub fn is_valid(&self, now: Timestamp) -> bool {
        self.revoked_at.is_none() && !self.grant.has_expired(now)
    }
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
    pub fn create_token(&self, user: &str, grant: &Grant, now: Timestamp) -> Result<String> {
        limits::check_user_name(user)?;
        let token = format!("wb_{}", crypto::random_hex()?);

        let projects = grant.projects.as_ref().map(|names| {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            names.join("\n")
        });
        let sql = "
            INSERT INTO tokens (user, hash, created_at, projects, read_only, expires_at)
            VALUES (:user, :hash, :now, :projects, :read_only, :expires_at)";
        let params = named_params! {
            ":user": user,
            ":hash": crypto::sha256(&token),
            ":now": now.as_millisecond(),
            ":projects": projects,
            ":read_only": grant.read_only,
            ":expires_at": grant.expires_at.map(Timestamp::as_millisecond),
        };
        self.transact(Access::Write, |connection| {
            Ok(connection.execute(sql, params)?)
        })?;
        Ok(token)
    }

    /// Returns `None` if `token` is unknown or revoked. One that has expired is still found.
    pub fn find_token(&self, token: &str) -> Result<Option<Token>> {
        let sql = format!("SELECT {COLUMNS} FROM tokens WHERE hash = :hash AND revoked_at IS NULL");
        let params = named_params! { ":hash": crypto::sha256(token) };
        self.transact(Access::Read, |connection| {
            rows::query_first(connection, &sql, params, read_token)
        })
    }

    pub fn store_token_use(&self, id: i64, now: Timestamp) -> Result<()> {
        let sql = "UPDATE tokens SET used_at = :now WHERE id = :id";
        let params = named_params! { ":id": id, ":now": now.as_millisecond() };
        self.transact(Access::UnsyncedWrite, |connection| {
            connection.execute(sql, params)?;
            Ok(())
        })
    }

    /// Lists all tokens, including the revoked ones, oldest first.
    pub fn tokens(&self) -> Result<Vec<Token>> {
        let sql = format!("SELECT {COLUMNS} FROM tokens ORDER BY id");
        self.transact(Access::Read, |connection| {
            rows::query_all(connection, &sql, &[], read_token)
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
    let time = |column: &str| -> rusqlite::Result<Option<Timestamp>> {
        Ok(row.get::<_, Option<i64>>(column)?.map(rows::timestamp))
    };
    let projects: Option<String> = row.get("projects")?;

    Ok(Token {
        id: row.get("id")?,
        user: row.get("user")?,
        created_at: rows::timestamp(row.get("created_at")?),
        revoked_at: time("revoked_at")?,
        used_at: time("used_at")?,
        grant: Grant {
            projects: projects.map(|names| names.lines().map(str::to_owned).collect()),
            read_only: row.get("read_only")?,
            expires_at: time("expires_at")?,
        },
    })
}
