//! Checks whether the steps that lead to workban can work on this machine, without running any.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource,
};

use super::call::Step;
use super::launchers::{self, Lookup};
use super::words::{self, Word};
use crate::base::env::Env;
use crate::base::text;

/// A client tells its hooks the project's directory in a variable with this ending.
const PROJECT_VARIABLE_ENDING: &str = "_PROJECT_DIR";
/// The shell runs these itself, so they need not be on the PATH.
const SHELL_BUILTINS: [&str; 3] = ["exec", "command", "time"];
/// The most bytes of a program's name that a message shows.
const MAX_SHOWN_LENGTH: usize = 200;

/// Why a handler cannot start workban.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LaunchProblem {
    /// workban or its launcher is not there, or is not executable.
    MissingProgram { program: String },
    /// The launcher would fetch a package named workban from a registry, where workban has none.
    Downloads { launcher: String },
    /// The line stops before workban, because a file or a folder is not there.
    MissingFile { path: String },
    /// A command's output would stand in front of the answer, which the client then cannot read.
    Prints { command: String },
    /// The answer goes to a file, or comes after the handler has ended.
    LosesAnswer,
}

impl fmt::Display for LaunchProblem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MissingProgram { program } => {
                let program = text::one_line(program, MAX_SHOWN_LENGTH);
                write!(formatter, "there is no program `{program}` on this machine")
            }
            Self::Downloads { launcher } => write!(
                formatter,
                "`{launcher}` would download a package named workban, which is not this program"
            ),
            Self::MissingFile { path } => {
                let path = text::one_line(path, MAX_SHOWN_LENGTH);
                write!(formatter, "it needs `{path}`, which is not on this machine")
            }
            Self::Prints { command } => {
                let command = text::one_line(command, MAX_SHOWN_LENGTH);
                write!(formatter, "`{command}` prints in front of workban's answer")
            }
            Self::LosesAnswer => write!(formatter, "workban's answer does not reach the client"),
        }
    }
}

pub fn problem(steps: &[Step], env: &Env, project: &Path) -> Option<LaunchProblem> {
    let mut shell = Shell {
        env,
        project,
        directory: Some(project.to_owned()),
        variables: BTreeMap::new(),
        knows_environment: true,
        searches_packages: false,
    };
    if steps.is_empty() {
        return shell.missing(&Word::new("workban", 0));
    }

    for (index, step) in steps.iter().enumerate() {
        match step {
            Step::Assign { name, value } => {
                let value = shell.expand(value);
                shell.variables.insert(name.clone(), value);
            }
            Step::Enter(directory) => shell.directory = shell.resolve(directory),
            Step::Source => shell.forget_environment(),
            Step::Require(path) if shell.resolve(path).is_some_and(|it| !it.exists()) => {
                return Some(LaunchProblem::MissingFile { path: path.clone() });
            }
            Step::Require(_) | Step::RequireBash(_) => {}
            Step::Print(command) => {
                let command = command.clone();
                return Some(LaunchProblem::Prints { command });
            }
            Step::Workban(program) => return shell.missing(program),
            Step::Launcher { program, lookup } => {
                if shell.would_download(*lookup, steps.get(index + 1)) {
                    let launcher = program.program_name();
                    return Some(LaunchProblem::Downloads { launcher });
                }
                if let Some(problem) = shell.missing(program) {
                    return Some(problem);
                }
                match lookup {
                    Lookup::Path => {}
                    Lookup::OwnEnvironment => shell.forget_environment(),
                    Lookup::Project => shell.searches_packages = true,
                    Lookup::Elsewhere | Lookup::ProjectOrRegistry | Lookup::Registry => break,
                }
            }
        }
    }
    None
}

/// What is known of the shell that runs the steps. `None` stands for an unknown value.
struct Shell<'a> {
    env: &'a Env,
    project: &'a Path,
    directory: Option<PathBuf>,
    /// The variables that the steps have set.
    variables: BTreeMap<String, Option<String>>,
    /// Whether the other variables are still those of `env`.
    knows_environment: bool,
    /// Whether the project's Node packages count as part of the PATH.
    searches_packages: bool,
}

impl Shell<'_> {
    fn forget_environment(&mut self) {
        self.knows_environment = false;
        self.variables.clear();
    }

    fn would_download(&self, lookup: Lookup, launched: Option<&Step>) -> bool {
        let Some(Step::Workban(package)) = launched else {
            return false;
        };
        if !launchers::is_workban_package(&package.text) {
            return false;
        }
        match lookup {
            Lookup::Registry => true,
            // A tag such as `@latest` is looked up in the registry even so.
            Lookup::ProjectOrRegistry => {
                package.text.ends_with("@latest") || !self.has_package("workban")
            }
            _ => false,
        }
    }

    /// Whether a Node package of the project, or of a folder above it, provides the program.
    fn has_package(&self, program: &str) -> bool {
        let directory = self.directory.as_deref().unwrap_or(self.project);
        directory
            .ancestors()
            .any(|folder| folder.join("node_modules/.bin").join(program).exists())
    }

    /// Returns a problem only if the program is certain to be missing.
    fn missing(&self, word: &Word) -> Option<LaunchProblem> {
        let mut program = self.expand(&word.raw)?;
        if SHELL_BUILTINS.contains(&program.as_str()) {
            return None;
        }
        if self.searches_packages && launchers::is_workban_package(&program) {
            "workban".clone_into(&mut program);
        }

        let exists = if program.contains(['/', '\\']) {
            let path = self.resolve(&word.raw)?;
            // Node reads a script that is not executable too.
            let is_script = path.extension().is_some_and(|it| it == "js") && path.is_file();
            is_script || which::which_in(&path, None::<&str>, self.project).is_ok()
        } else {
            let search_path = self.variable("PATH")?;
            which::which_in(&program, Some(search_path), self.project).is_ok()
                || (self.searches_packages && self.has_package(&program))
        };
        if exists {
            return None;
        }

        if program.is_empty() {
            program.clone_from(&word.text);
        }
        Some(LaunchProblem::MissingProgram { program })
    }

    fn resolve(&self, raw: &str) -> Option<PathBuf> {
        let path = PathBuf::from(self.expand(raw)?);
        if path.is_absolute() {
            return Some(path);
        }
        Some(self.directory.as_ref()?.join(path))
    }

    fn variable(&self, name: &str) -> Option<String> {
        if let Some(value) = self.variables.get(name) {
            return value.clone();
        }
        match name {
            "HOME" => Some(self.env.home()?.to_str()?.to_owned()),
            "PWD" => Some(self.directory.as_ref()?.to_str()?.to_owned()),
            _ if name.ends_with(PROJECT_VARIABLE_ENDING) => Some(self.project.to_str()?.to_owned()),
            _ if self.knows_environment => Some(self.env.var(name).unwrap_or_default().to_owned()),
            _ => None,
        }
    }

    fn expand(&self, raw: &str) -> Option<String> {
        // These are the variables of the Windows shells.
        if raw.contains('%') || raw.contains("$env:") {
            return None;
        }
        if words::is_bare_windows_path(raw) {
            return (!raw.contains(['$', '~'])).then(|| raw.to_owned());
        }
        // In an assignment such as `PATH=/opt/bin:~/bin`, a tilde counts after each colon.
        let raw = raw.replace(":~/", ":${HOME}/");
        self.expand_pieces(&word::parse(&raw, &ParserOptions::default()).ok()?)
    }

    fn expand_pieces(&self, pieces: &[WordPieceWithSource]) -> Option<String> {
        let mut expanded = String::new();
        for piece in pieces {
            expanded += &match &piece.piece {
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => text.clone(),
                WordPiece::EscapeSequence(escape) => escape.strip_prefix('\\')?.to_owned(),
                WordPiece::DoubleQuotedSequence(inner) => self.expand_pieces(inner)?,
                WordPiece::TildeExpansion(TildeExpr::Home) => self.variable("HOME")?,
                WordPiece::ParameterExpansion(expression) => self.expand_parameter(expression)?,
                _ => return None,
            };
        }
        Some(expanded)
    }

    fn expand_parameter(&self, expression: &ParameterExpr) -> Option<String> {
        match expression {
            ParameterExpr::Parameter {
                parameter: Parameter::Named(name),
                ..
            } => self.variable(name),
            ParameterExpr::UseDefaultValues {
                parameter: Parameter::Named(name),
                default_value,
                ..
            } => match self.variable(name)? {
                value if value.is_empty() => self.expand(default_value.as_deref()?),
                value => Some(value),
            },
            _ => None,
        }
    }
}
