//! Makes the process of a pack's handler or server, as Claude Code would for a plugin.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::quoting::{self, Quotes};
use crate::agent::place::variables::{self, Reference};
use crate::base::env::{Env, SECRET_VARIABLES, is_secret};
use crate::base::error::{Error, IoContext, Result};
use crate::base::fs;
use crate::pack::pin::Verified;
use crate::pack::{Hook, Server};
use crate::reconcile::edit::json::Value;

const PROJECT_VARIABLE: &str = "CLAUDE_PROJECT_DIR";
/// The folder in the user's data directory that has a folder for each pack to write to.
const DATA_FOLDER: &str = "pack-data";

pub struct Launcher<'e> {
    pub project: PathBuf,
    variables: [(&'static str, String); 5],
    env: &'e Env,
}

impl<'e> Launcher<'e> {
    /// Prepares the pack for a run in the project whose root is `project`.
    pub fn new(pack: &Verified, project: PathBuf, env: &'e Env) -> Result<Self> {
        pack.remove_bytecode()?;
        let data = env.data_dir()?.join(DATA_FOLDER).join(&pack.name);
        // Few scripts need it, so a home that is read-only must not stop the others.
        if let Err(error) = fs::create_private_dir(&data).cannot("create", &data) {
            log::debug!("{error}");
        }

        let variables = [
            ("CLAUDE_PLUGIN_ROOT", for_any_shell(&pack.folder)),
            ("CLAUDE_PLUGIN_DATA", for_any_shell(&data)),
            ("PLUGIN_ROOT", for_any_shell(&pack.folder)),
            ("PLUGIN_DATA", for_any_shell(&data)),
            (PROJECT_VARIABLE, for_any_shell(&project)),
        ];
        Ok(Self {
            project,
            variables,
            env,
        })
    }

    pub fn hook(&self, hook: &Hook) -> Command {
        if hook.handler.member("args").is_some() {
            let own = |text: &str| expand(text, |name| self.own_variable(name).map(str::to_owned));
            let mut command = self.program(&own(&hook.command));
            command.args(arguments(&hook.handler).map(|it| own(&it)));
            return command;
        }

        let shell = hook.handler.member("shell").and_then(Value::as_string);
        let Some(shell) = self.posix_shell(shell.as_deref()) else {
            let line = expand(&hook.command, |name| {
                self.own_variable(name).map(|_| format!("${{env:{name}}}"))
            });
            let is_built_in = cfg!(windows) && self.env.which("pwsh").is_none();
            let mut command = self.program(if is_built_in { "powershell" } else { "pwsh" });
            command.args(["-NoProfile", "-NonInteractive", "-Command", &line]);
            return command;
        };
        let mut command = self.program(&shell);
        command
            .arg("-c")
            .arg(self.with_quoted_variables(&hook.command));
        command
    }

    /// Also returns the variables that the server names, and that are not set.
    pub fn server(&self, server: &Server) -> Result<(Command, Vec<String>)> {
        let definition = &server.definition;
        let unset = RefCell::default();
        let filled = |text: &str| self.filled(text, &unset);

        let string = |key| definition.member(key).and_then(Value::as_string);
        let program = string("command").ok_or_else(|| Error::refused("it has no `command`"))?;
        let mut command = self.program(&filled(&program));
        command.args(arguments(definition).map(|it| filled(&it)));
        if let Some(Value::Object(variables)) = definition.member("env") {
            for (name, value) in variables {
                command.env(name, filled(&value.as_string().unwrap_or_default()));
            }
        }
        command.current_dir(match string("cwd") {
            Some(cwd) => self.project.join(filled(&cwd)),
            None => self.env.cwd.clone(),
        });
        Ok((command, unset.into_inner()))
    }

    /// Fills in each `${NAME}` and `${NAME:-default}`, and adds those without a value to `unset`.
    fn filled(&self, text: &str, unset: &RefCell<Vec<String>>) -> String {
        let value_of = |reference: &Reference| {
            let name = reference.name;
            if !reference.has_braces || name.contains('.') {
                return None;
            }
            // Some clients pass on the reference itself for a variable that they lack.
            let inherited = self.env.var(name);
            let inherited =
                inherited.filter(|it| *it != format!("${{{name}}}") && !is_secret(name));
            let value = self.own_variable(name).or(inherited).map(str::to_owned);
            let value = value.or_else(|| Some(self.filled(reference.default?, unset)));
            unset
                .borrow_mut()
                .extend(value.is_none().then(|| name.to_owned()));
            Some(value.unwrap_or_default())
        };
        variables::replace(text, value_of).into_owned()
    }

    fn program(&self, name: &str) -> Command {
        // Windows finds a script such as `npx.cmd` only by its whole name.
        let found = cfg!(windows).then(|| self.env.which(name)).flatten();
        let mut command = Command::new(found.unwrap_or_else(|| name.into()));
        command
            .envs(self.variables.clone())
            .env("PYTHONDONTWRITEBYTECODE", "1")
            // Python would read bytecode from there, where an agent may be able to write.
            .env_remove("PYTHONPYCACHEPREFIX");
        for name in SECRET_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// Returns `None` where PowerShell is asked for, or is all that there is.
    fn posix_shell(&self, asked: Option<&str>) -> Option<String> {
        match asked {
            Some("powershell") => None,
            // On PATH, `bash` is usually the one that starts Linux.
            _ if cfg!(windows) => {
                let bash = self.env.path("CLAUDE_CODE_GIT_BASH_PATH").or_else(|| {
                    let git = self.env.which("git")?;
                    let mut beside = git.ancestors().map(|it| it.join("bin/bash.exe"));
                    beside.find(|it| it.is_file())
                });
                Some(bash?.to_string_lossy().into_owned())
            }
            Some(_) => Some("bash".to_owned()),
            None => Some("/bin/sh".to_owned()),
        }
    }

    fn own_variable(&self, name: &str) -> Option<&str> {
        let (_, value) = self.variables.iter().find(|it| it.0 == name)?;
        Some(value)
    }

    /// Makes each `${VARIABLE}` of the pack one whole path, in whichever quotes it stands.
    ///
    /// Claude Code pastes the paths into the line. A repo's path may have spaces, or a shell's signs.
    fn with_quoted_variables(&self, line: &str) -> String {
        let mut quoted = String::new();
        let mut copied = 0;
        for (offset, _, quotes) in quoting::scan(line) {
            let reference = line[offset..]
                .strip_prefix("${")
                .and_then(|it| it.split_once('}'));
            let Some((name, _)) = reference.filter(|it| self.own_variable(it.0).is_some()) else {
                continue;
            };
            let (open, close) = match quotes {
                Quotes::None => ("\"", "\""),
                Quotes::Single => ("'\"", "\"'"),
                Quotes::Double => continue,
            };
            let end = offset + name.len() + "${}".len();
            quoted.extend([&line[copied..offset], open, &line[offset..end], close]);
            copied = end;
        }
        quoted + &line[copied..]
    }
}

fn arguments(definition: &Value) -> impl Iterator<Item = String> {
    let list = match definition.member("args") {
        Some(Value::Array(list)) => list.as_slice(),
        _ => &[],
    };
    list.iter().filter_map(Value::as_string)
}

/// Replaces each `${…}` for whose inside `value_of` has a text.
fn expand(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split("${");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece
            .split_once('}')
            .and_then(|it| Some((value_of(it.0)?, it.1)))
        {
            Some((value, rest)) => expanded.extend([&value, rest]),
            None => expanded.extend(["${", piece]),
        }
    }
    expanded
}

/// Git Bash takes a backslash for an escape.
fn for_any_shell(path: &Path) -> String {
    let path = path.to_string_lossy();
    path.replace(std::path::MAIN_SEPARATOR, "/")
}
