//! `.workban.toml`: the team's choices.

use semver::VersionReq;
use toml_edit::Value;

use super::modules::{self, Modules};
use super::packs::{self, Packs};
use super::prices::{self, PriceTable};
use super::toml::{self, Fields, OtherTable};
use super::{CONFIG_FILE, Origin, Source};
use crate::base::error::{Error, Problem, Result};
use crate::base::repo::Repo;
use crate::base::text;

const TOP_KEYS: &[&str] = &[
    "project",
    "server",
    modules::KEY,
    "requires",
    "auto_update",
    "keep",
    "guard",
    "prices",
    packs::KEY,
];
const GUARD_KEYS: &[&str] = &["mode", "allow", "offline", "ignored"];
const MAX_PROJECT_NAME_BYTES: usize = 100;

/// What the guard does about a file change without a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardMode {
    Deny,
    /// It lets the change through, and tells the agent.
    Warn,
}

/// The guard's verdict when the board cannot be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offline {
    Allow,
    Deny,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    pub project: String,
    /// The team's server, or `None` for the local board.
    pub server: Option<Origin>,
    pub modules: Modules,
    /// The versions of workban that may write the repo's parts, or `None` for any.
    pub requires: Option<VersionReq>,
    pub auto_update: bool,
    /// Parts that the team maintains itself.
    pub keep: Vec<String>,
    pub guard_mode: GuardMode,
    /// Paths that need no task, relative to the work tree.
    pub allow: Vec<glob::Pattern>,
    pub offline: Offline,
    /// Whether paths that git ignores need no task.
    pub allows_ignored: bool,
    /// The prices that take the place of the listed ones. `None` leaves those on the board as they are.
    pub prices: Option<PriceTable>,
    pub packs: Packs,
    /// Unknown keys. They are no error, so that an older CLI can read a newer file.
    pub warnings: Vec<Problem>,
}

impl Config {
    /// Reads the config that applies to the work tree: the committed one, or else a private one.
    pub fn load(repo: &Repo) -> Result<Self> {
        Self::load_from(repo, Source::of(repo).unwrap_or(Source::Committed))
    }

    pub fn load_from(repo: &Repo, source: Source) -> Result<Self> {
        Self::load_with_text(repo, source).map(|(config, _)| config)
    }

    pub fn load_with_text(repo: &Repo, source: Source) -> Result<(Self, String)> {
        let parsed = match source.read(repo) {
            Ok(Some(text)) => Self::parse(&text).map(|config| (config, text)),
            Ok(None) => Err(Problem::new("the file is missing")),
            Err(problem) => Err(problem),
        };
        parsed.map_err(|problem| {
            problem
                .in_file(source.name(repo))
                .hint("mend that file, then run `workban doctor`")
        })
    }

    pub fn parse(source: &str) -> Result<Self, Problem> {
        let document = toml::parse(source)?;
        let top = Fields::of(&document);
        let guard = top.table("guard")?;

        let mut warnings = top.unknown_keys(TOP_KEYS, &OtherTable::under("guard", GUARD_KEYS));
        warnings.extend(guard.unknown_keys(GUARD_KEYS, &OtherTable::above("guard", TOP_KEYS)));

        Ok(Self {
            project: read_project(top)?,
            server: read_server(top)?,
            modules: Modules::read(top)?,
            requires: top.range("requires")?,
            auto_update: top.boolean("auto_update")?.unwrap_or(true),
            keep: top.strings("keep")?,
            guard_mode: read_guard_mode(guard)?,
            allow: read_allow(guard)?,
            offline: read_offline(guard)?,
            allows_ignored: read_allow_or_deny(guard, "ignored")?.unwrap_or(false),
            prices: prices::read(top, TOP_KEYS, &mut warnings)?,
            packs: packs::read(top, TOP_KEYS, &mut warnings)?,
            warnings,
        })
    }

    /// Returns the team's server, unless no module that is on has a use for it.
    pub fn used_server(&self) -> Option<&Origin> {
        self.server.as_ref().filter(|_| self.modules.use_board())
    }

    /// Returns the range in `requires` if `version` lies outside it.
    ///
    /// A pre-release counts as the release that it leads to.
    pub fn range_without(&self, version: &semver::Version) -> Option<&VersionReq> {
        let release = semver::Version::new(version.major, version.minor, version.patch);
        let range = self.requires.as_ref()?;
        (!range.matches(version) && !range.matches(&release)).then_some(range)
    }

    /// Whether the guard lets changes through while the board fails with `error`.
    pub fn opens_guard_on(&self, error: &Error) -> bool {
        !error.denies_access() && self.offline == Offline::Allow
    }

    /// Says in words what the guard does while the board fails with `error`.
    pub fn describe_guard_on(&self, error: &Error) -> &'static str {
        if self.opens_guard_on(error) {
            "the guard is open"
        } else {
            "the guard denies every change"
        }
    }
}

fn read_project(top: Fields) -> Result<String, Problem> {
    let Some(name) = top.string("project")? else {
        let cause = r#"`project` is missing; add a first line such as project = "shop""#;
        return Err(Problem::new(cause));
    };
    project_name(name).map_err(|cause| top.problem("project", cause))
}

fn read_server(top: Fields) -> Result<Option<Origin>, Problem> {
    let Some(url) = top.string("server")? else {
        return Ok(None);
    };
    let origin = url.parse().map_err(|cause| top.problem("server", cause))?;
    Ok(Some(origin))
}

fn read_guard_mode(guard: Fields) -> Result<GuardMode, Problem> {
    let mode = guard.string("mode")?.map(str::to_ascii_lowercase);
    match mode.as_deref() {
        None | Some("deny") => Ok(GuardMode::Deny),
        Some("warn") => Ok(GuardMode::Warn),
        Some(_) => Err(guard.problem("mode", r#"`mode` must be "deny" or "warn""#)),
    }
}

fn read_allow(guard: Fields) -> Result<Vec<glob::Pattern>, Problem> {
    let mut patterns = Vec::new();
    for typed in guard.strings("allow")? {
        patterns.push(path_pattern(&typed).map_err(|cause| guard.problem("allow", cause))?);
    }
    Ok(patterns)
}

fn read_offline(guard: Fields) -> Result<Offline, Problem> {
    match read_allow_or_deny(guard, "offline")? {
        None | Some(true) => Ok(Offline::Allow),
        Some(false) => Ok(Offline::Deny),
    }
}

/// Reads a key that is "allow", for which it returns true, or "deny".
fn read_allow_or_deny(guard: Fields, key: &str) -> Result<Option<bool>, Problem> {
    let Some(setting) = guard.string(key)? else {
        return Ok(None);
    };
    match setting.to_ascii_lowercase().as_str() {
        "allow" => Ok(Some(true)),
        "deny" => Ok(Some(false)),
        _ => Err(guard.problem(key, format!(r#"`{key}` must be "allow" or "deny""#))),
    }
}

/// Validates a project's name, and returns it without surrounding spaces.
pub fn project_name(name: &str) -> Result<String, String> {
    let name = name.trim();
    if matches!(name, "" | "." | "..")
        || name.len() > MAX_PROJECT_NAME_BYTES
        || name.contains(char::is_control)
    {
        return Err("a project's name is one line of 1 to 100 bytes, and not `.` or `..`".into());
    }
    Ok(name.to_owned())
}

/// Reads a pattern as people type paths: with `./` or `/` in front, `/` behind, or backslashes.
fn path_pattern(typed: &str) -> Result<glob::Pattern, String> {
    let shown = text::one_line(typed, 80);
    if typed.contains(['{', '}']) || typed.starts_with('!') {
        return Err(format!(
            "`{shown}`: braces and `!` are not supported; list each pattern on its own"
        ));
    }

    let pattern = typed.replace('\\', "/");
    let pattern = pattern.trim_start_matches("./").trim_matches('/');
    glob::Pattern::new(pattern)
        .map_err(|error| format!("`{shown}` is not a valid pattern: {}", error.msg))
}

/// Returns the text of a new config.
pub fn template(project: &str, example_part: &str) -> String {
    let project = Value::from(project);
    format!(
        r#"# The team's choices for workban. Commit this file and .workban.lock.
project = {project}

# auto_update = false     # only report drift when a session starts
# keep = ["{example_part}"]  # parts that you maintain yourselves

# [guard]
# allow = ["docs/plans/**"]  # paths that need no task
"#
    )
}

/// Returns the text of a new config for private use.
pub fn private_template(project: &str) -> String {
    let project = Value::from(project);
    format!(
        r#"# Your own choices for workban in this clone. A committed {CONFIG_FILE} wins.
project = {project}

# [guard]
# allow = ["docs/plans/**"]  # paths that need no task
"#
    )
}

/// Returns `source` with a top-level key set to a string or a list of strings.
///
/// It splices the text, since printing a parsed document would change its line endings.
pub fn with_value(source: &str, key: &str, value: &Value) -> Result<String, Problem> {
    let document = toml::parse(source)?;
    let mut edited = source.to_owned();
    let old_value = document.get(key).and_then(toml_edit::Item::as_value);
    if old_value.is_some_and(|old| says_the_same(old, value)) {
        return Ok(edited);
    }

    let span_of = |key: &str| document.get(key).and_then(toml_edit::Item::span);
    let eol = text::line_ending(source);

    if let Some(old_value) = span_of(key) {
        edited.replace_range(old_value, &value.to_string());
    } else if let Some(project) = span_of("project") {
        // A new key goes on the line after `project`, which is above every table.
        let line_end = match source[project.end..].find(['\r', '\n']) {
            Some(distance) => project.end + distance,
            None => source.len(),
        };
        edited.insert_str(line_end, &format!("{eol}{key} = {value}"));
    } else {
        let after_bom = source.len() - text::without_bom(source).len();
        edited.insert_str(after_bom, &format!("{key} = {value}{eol}"));
    }
    Ok(edited)
}

fn says_the_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            let other = other.iter().map(Value::as_str);
            one.iter().map(Value::as_str).eq(other)
        }
        _ => one.as_str().is_some() && one.as_str() == other.as_str(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FULL: &str = r#"project = "Größe" # ours
auto_update = false
[guard]
allow = ["docs/**"]
offline = "deny"
"#;

    #[test]
    fn every_way_of_saving_reads_the_same() {
        let clean = Config::parse(FULL).unwrap();
        assert_eq!(
            (clean.project.as_str(), clean.auto_update, clean.offline),
            ("Größe", false, Offline::Deny)
        );
        let inline =
            "project='Größe'\nauto_update=false\nguard={allow=['.\\docs\\**',],offline='Deny'}";
        for variant in [
            &FULL.replace('\n', "\r\n"),
            &format!("\u{feff}{FULL}"),
            &FULL.replace(' ', "\t"),
            inline,
        ] {
            assert_eq!(Config::parse(variant).unwrap(), clean, "{variant:?}");
        }
    }

    #[test]
    fn mistakes_are_located() {
        for (source, expected) in [
            ("project = shop\n", "f:1:11: "),
            (
                "project = \"a\"\nauto_update = \"false\"\n",
                "f:2:15: `auto_update` must be true or false",
            ),
            (
                "project = \"a\"\nkeep = \"claude-rule\"\n",
                "f:2:8: `keep` must be a list",
            ),
            (
                "project = \"a\"\nserver = \"board\"\n",
                "f:2:10: a server is a URL",
            ),
            (
                "project = \"a\"\n[guard]\nallow = [\"a**b\"]\n",
                "f:3:9: `a**b` is not a valid pattern",
            ),
            (
                "project = \"a\"\n<<<<<<< HEAD\n",
                "f:2:1: an unresolved merge conflict",
            ),
            (
                "project = \"a\"\nmodules = [\"tasks\", \"gaurd\"]\n",
                "f:2:21: there is no module `gaurd`; the modules are tasks, guard, reporting",
            ),
            (
                "project = \"a\"\nmodules = [\n  \"reporting\",\n  \"guard\",\n]\n",
                "f:4:3: the module `guard` needs `tasks`",
            ),
            (
                "project = \"a\"\nrequires = \"soon\"\n",
                "f:2:12: `requires` must be a range of versions",
            ),
            (
                "project = \"a\"\n[guard]\nmode = \"off\"\n",
                "f:3:8: `mode` must be \"deny\" or \"warn\"",
            ),
            ("", "f: `project` is missing"),
        ] {
            let message = Config::parse(source).unwrap_err().describe("f");
            assert!(message.starts_with(expected), "{message}");
        }
    }

    #[test]
    fn a_range_takes_its_releases_and_their_candidates() {
        let config = Config::parse("project = \"a\"\nrequires = \"0.3\"\n").unwrap();
        for (version, is_inside) in [
            ("0.2.9", false),
            ("0.3.0-rc.1", true),
            ("0.3.7", true),
            ("0.4.0", false),
        ] {
            let range = config.range_without(&version.parse().unwrap());
            assert_eq!(range.is_none(), is_inside, "{version}");
        }
    }

    #[test]
    fn unknown_keys_warn_with_advice() {
        let config =
            Config::parse("project = \"a\"\nauto-update = false\n[guard]\nkeep = []\n").unwrap();
        let warnings: Vec<String> = config
            .warnings
            .iter()
            .map(|warning| warning.describe("f"))
            .collect();
        assert_eq!(
            warnings,
            [
                "f:2:1: unknown key `auto-update` is ignored; did you mean `auto_update`?",
                "f:4:1: unknown key `keep` is ignored; it belongs above [guard]"
            ]
        );
    }

    #[test]
    fn setting_a_value_keeps_every_other_byte() {
        let source = "\u{feff}# top\r\nproject = 'a' # why\r\n\n[guard]\r\n";
        let added = "\u{feff}# top\r\nproject = 'a' # why\r\nserver = \"s\"\r\n\n[guard]\r\n";
        assert_eq!(with_value(source, "server", &"s".into()).unwrap(), added);
        assert_eq!(
            with_value(source, "project", &"b".into()).unwrap(),
            source.replace("'a'", "\"b\"")
        );
        assert_eq!(with_value(source, "project", &"a".into()).unwrap(), source);
    }
}
