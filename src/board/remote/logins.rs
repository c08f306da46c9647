//! The files that the user's config directory holds for each server.
//!
//! `logins/ORIGIN.json` is the login with its token. `logins/ORIGIN.version` is the version that
//! the server last reported, which commands can then know without making a request.

use std::path::PathBuf;
use std::time::Duration;

use semver::Version;
use serde::{Deserialize, Serialize};

use super::token_variable::TokenVariable;
use crate::base::config::Origin;
use crate::base::env::{Env, TOKEN_VARIABLE};
use crate::base::error::{Error, IoContext, Kind, Problem, Result};
use crate::base::fs::{self, Access};
use crate::base::http::Network;
use crate::base::text;

const LOGIN_EXTENSION: &str = "json";
const VERSION_EXTENSION: &str = "version";
/// Hooks write the version file, so they must not wait long for the lock.
const LOCK_TIMEOUT: Duration = Duration::from_millis(300);

#[derive(Clone, Serialize, Deserialize)]
pub struct Login {
    /// The origin that issued the token. The token is sent to no other.
    pub server: String,
    pub user: String,
    pub token: String,
}

/// Strips what a shell or an editor adds around a token. Returns `None` if no header could carry it.
pub fn token_in(text: &str) -> Option<&str> {
    let token = text.trim_start_matches(text::BOM).trim();
    let is_printable = token.bytes().all(|byte| byte.is_ascii_graphic());
    (is_printable && !token.is_empty()).then_some(token)
}

/// One server: how to reach it, and where its files are.
#[derive(Clone)]
pub struct ServerFiles {
    pub origin: Origin,
    pub network: Network,
    directory: PathBuf,
    variable: TokenVariable,
}

impl ServerFiles {
    /// The server's files in the user's config directory. They need not exist.
    pub fn of(env: &Env, origin: &Origin) -> Result<Self> {
        Ok(Self {
            origin: origin.clone(),
            network: Network::from_env(env),
            directory: env.config_dir()?.join("logins"),
            variable: TokenVariable::for_server(origin, env),
        })
    }

    #[cfg(test)]
    pub fn in_directory(directory: PathBuf, origin: &Origin) -> Self {
        Self {
            origin: origin.clone(),
            network: Network::default(),
            directory,
            variable: TokenVariable::Unset,
        }
    }

    /// Whether the token comes from the environment, which wins over a stored login.
    pub fn uses_variable(&self) -> bool {
        matches!(self.variable, TokenVariable::Given(_))
    }

    /// The token for this server. If there is no usable one, the error says how to get one.
    pub fn token(&self) -> Result<String> {
        let TokenVariable::Given(text) = &self.variable else {
            return Ok(self.login()?.token);
        };
        let token = token_in(text).map(str::to_owned);
        token.ok_or_else(|| self.login_error(format!("{TOKEN_VARIABLE} holds no token")))
    }

    /// Reads the stored login. If there is no usable one, the error says how to log in.
    pub fn login(&self) -> Result<Login> {
        match self.read_login() {
            Ok(Some(login)) if login.server == self.origin.to_string() => Ok(login),
            Ok(_) => Err(self.login_error(format!("you are not logged in to {}", self.origin))),
            Err(problem) => {
                let path = self.path(LOGIN_EXTENSION);
                Err(self.login_error(problem.describe(path.display())))
            }
        }
    }

    fn read_login(&self) -> Result<Option<Login>, Problem> {
        let Some(text) = fs::read_text(&self.path(LOGIN_EXTENSION))? else {
            return Ok(None);
        };

        match serde_json::from_str(&text) {
            Ok(login) => Ok(Some(login)),
            Err(cause) => Err(Problem::new(cause.to_string())),
        }
    }

    /// Makes an error whose remedy is a valid token for this server.
    pub fn login_error(&self, message: String) -> Error {
        let error = Error::of(Kind::Unauthorized, message);
        let log_in = format!("run `workban login {}`", self.origin);
        match &self.variable {
            TokenVariable::Unset => error.hint(log_in),
            TokenVariable::Withheld(reason) => error.hint(reason).hint(log_in),
            TokenVariable::Given(_) => error.hint(format!(
                "set {TOKEN_VARIABLE} to a token from `workban token create USER` on the server"
            )),
        }
    }

    pub fn save_login(&self, login: &Login) -> Result<()> {
        let json = serde_json::to_string_pretty(login).expect("a login holds only strings");
        self.write(LOGIN_EXTENSION, &json)
    }

    /// Deletes the stored login, and returns whether there was one.
    pub fn remove_login(&self) -> Result<bool> {
        let path = self.path(LOGIN_EXTENSION);
        let removed = fs::if_present(std::fs::remove_file(&path)).cannot("remove", &path)?;
        Ok(removed.is_some())
    }

    /// The version that the server sent with its last response.
    pub fn last_version(&self) -> Option<Version> {
        let Ok(Some(text)) = fs::read_text(&self.path(VERSION_EXTENSION)) else {
            return None;
        };
        text.trim().parse().ok()
    }

    pub fn remember_version(&self, version: &Version) {
        if self.last_version().as_ref() == Some(version) {
            return;
        }

        // An agent's sandbox may refuse the write. The next hook runs outside it and tries again.
        let _ = self.write(VERSION_EXTENSION, &version.to_string());
    }

    /// The file is named `SCHEME+HOST+PORT.EXTENSION`.
    ///
    /// No origin contains a `+`, so no two origins share a name. It also replaces the colons of an
    /// IPv6 address, which Windows does not allow in a file name.
    fn path(&self, extension: &str) -> PathBuf {
        let url = self.origin.url();
        let scheme = url.scheme();
        let host = url.host_str().unwrap_or_default().replace(':', "+");
        let port = url.port_or_known_default().unwrap_or_default();

        let name = format!("{scheme}+{host}+{port}.{extension}");
        self.directory.join(name)
    }

    fn write(&self, extension: &str, content: &str) -> Result<()> {
        fs::create_private_dir(&self.directory).cannot("create", &self.directory)?;
        let _lock = fs::lock(&self.directory.join(".lock"), LOCK_TIMEOUT)?;

        let content = format!("{content}\n");
        fs::write_atomic(&self.path(extension), content.as_bytes(), Access::Private)
    }
}
