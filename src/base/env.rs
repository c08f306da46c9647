//! The process's working directory and variables as a value, so that nothing else reads them.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::base::error::{Error, IoContext, Result};

/// Stands in for a login to the server in [`SERVER_VARIABLE`].
pub const TOKEN_VARIABLE: &str = "WORKBAN_TOKEN";
pub const SERVER_VARIABLE: &str = "WORKBAN_SERVER";
/// Carries other variables to a hook, past a client that would hide them.
pub const CARRIER_VARIABLE: &str = "WORKBAN_CLIENT_ENV";
/// The variables that can hold the token, and that no program of a pack gets.
pub const SECRET_VARIABLES: [&str; 2] = [TOKEN_VARIABLE, CARRIER_VARIABLE];

/// Letter case does not count, as on Windows.
pub fn is_secret(name: &str) -> bool {
    SECRET_VARIABLES
        .iter()
        .any(|secret| secret.eq_ignore_ascii_case(name))
}

#[derive(Clone, Debug)]
pub struct Env {
    pub cwd: PathBuf,
    variables: Vec<(OsString, OsString)>,
}

impl Env {
    /// Returns the real environment, as if the process had started in `directory` if one is given.
    pub fn capture(directory: Option<&Path>) -> Result<Self> {
        let cwd = match directory {
            Some(directory) => existing_directory(directory)?,
            None => std::env::current_dir().cannot("enter", Path::new("the current directory"))?,
        };
        Ok(Self::new(cwd, std::env::vars_os().collect()))
    }

    pub fn new(cwd: PathBuf, variables: Vec<(OsString, OsString)>) -> Self {
        Self { cwd, variables }
    }

    /// Returns a variable's value. An empty variable counts as unset.
    pub fn var_os(&self, name: &str) -> Option<&OsStr> {
        for (key, value) in &self.variables {
            let is_match = if cfg!(windows) {
                key.eq_ignore_ascii_case(name)
            } else {
                key == name
            };
            if is_match && !value.is_empty() {
                return Some(value);
            }
        }
        None
    }

    /// Returns every variable, for a program that is started.
    pub fn variables(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.variables
            .iter()
            .map(|(name, value)| (&**name, &**value))
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.var_os(name)?.to_str()
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.var_os(name).map(PathBuf::from)
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.path(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
    }

    /// Returns the login name, under which a local board records the user's tasks.
    pub fn user(&self) -> String {
        for variable in ["USER", "LOGNAME", "USERNAME"] {
            if let Some(name) = self.var(variable) {
                return name.to_owned();
            }
        }

        let home = self.home().unwrap_or_default();
        match home.file_name() {
            Some(name) => name.to_string_lossy().into_owned(),
            None => "user".to_owned(),
        }
    }

    /// Returns workban's folder in the user's config directory.
    pub fn config_dir(&self) -> Result<PathBuf> {
        self.user_dir("XDG_CONFIG_HOME", |platform| platform.config_dir())
    }

    /// Returns workban's folder in the user's data directory.
    pub fn data_dir(&self) -> Result<PathBuf> {
        self.user_dir("XDG_DATA_HOME", |platform| platform.data_dir())
    }

    fn user_dir(
        &self,
        variable: &str,
        platform_default: fn(&dyn BaseStrategy) -> PathBuf,
    ) -> Result<PathBuf> {
        if let Some(base) = self.path(variable)
            && base.is_absolute()
        {
            return Ok(base.join("workban"));
        }

        let platform = etcetera::choose_base_strategy().map_err(|_| {
            Error::new("cannot find your home directory").hint(format!("set HOME or {variable}"))
        })?;
        Ok(platform_default(&platform).join("workban"))
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.path("TMPDIR").unwrap_or_else(std::env::temp_dir)
    }

    /// Returns the proxies that may apply to plain HTTP.
    pub fn http_proxies(&self) -> impl Iterator<Item = &str> {
        ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"]
            .into_iter()
            .filter_map(|name| self.var(name))
    }

    /// Whether a person started the client with `WORKBAN_GUARD=off`.
    pub fn guard_is_off(&self) -> bool {
        self.var("WORKBAN_GUARD")
            .is_some_and(|setting| setting.eq_ignore_ascii_case("off"))
    }

    /// Returns the program that a shell would run for `name`.
    pub fn which(&self, name: &str) -> Option<PathBuf> {
        which::which_in(name, self.var_os("PATH"), &self.cwd).ok()
    }
}

fn existing_directory(directory: &Path) -> Result<PathBuf> {
    let real = crate::base::fs::real_path(directory).cannot("enter", directory)?;
    if !real.is_dir() {
        let message = format!("cannot enter {}: not a directory", real.display());
        return Err(Error::invalid(message));
    }
    Ok(real)
}
