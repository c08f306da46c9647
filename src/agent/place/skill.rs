//! A skill for the clients other than Claude Code.
//!
//! They share `.agents/skills`, so each gets the form that the strictest of them loads.

use super::{Destination, Placement, Placing, names, prompt, variables, whole_file};
use crate::base::text;
use crate::pack::layout::{self, SKILL_FILE};
use crate::pack::{Document, File, Skill};
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::json::Value;

/// The key that leaves it to the user to call a skill.
pub const MANUAL_KEY: &str = "disable-model-invocation";
/// Copilot CLI drops a skill with a longer description.
const MAX_DESCRIPTION: usize = 1024;
/// Copilot CLI drops a skill in which this is no string, as in `argument-hint: [file]`.
const HINT_KEY: &str = "argument-hint";
/// The keys with which Claude Code changes how a skill runs.
const CLAUDE_KEYS: [&str; 8] = [
    "agent",
    "allowed-tools",
    "context",
    "disallowed-tools",
    "effort",
    "hooks",
    "model",
    "paths",
];

/// Codex's settings for the skill in whose folder they are.
const POLICY_FILE: &str = "agents/openai.yaml";
const MANUAL_SETTING: &str = "allow_implicit_invocation: false";

/// What keeps a client's model from calling a skill by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hiding {
    FrontMatter,
    PolicyFile,
    Nothing,
}

/// A skill's main file, as every client loads it.
struct Main {
    content: Content,
    is_manual: bool,
    not_carried: Vec<String>,
}

pub fn place(
    skill: &Skill,
    destination: &Destination,
    hiding: Hiding,
    placing: &Placing,
) -> Placement {
    let Some(folder) = placing.path(destination, &skill.name) else {
        return Vec::new().into();
    };
    let mut placement = Placement::default();
    let mut files = Vec::new();
    // The folders, each with its slash, whose skill the model must not call.
    let mut hidden = Vec::new();

    for (name, file) in &skill.files {
        let mut content = file.content.clone();
        let mut name = name.as_str();
        if layout::is_markdown(name) {
            content = prompt::edited(&content, |it| {
                variables::portable(it, Some(&folder), placing)
            });
        }
        if name.eq_ignore_ascii_case(SKILL_FILE) {
            let main = Main::new(&Document::new(content), &names::identifier(&skill.name));
            hidden.extend(main.is_manual.then_some(""));
            (name, content, placement.not_carried) = (SKILL_FILE, main.content, main.not_carried);
        } else if let Some(inner) = name.strip_suffix(SKILL_FILE)
            && inner.ends_with('/')
        {
            // Codex takes it for a skill of its own.
            hidden.push(inner);
        }
        files.push((name.to_owned(), File { content, ..*file }));
    }

    for inner in hidden {
        let has_policy = add_policy(&mut files, format!("{inner}{POLICY_FILE}"));
        let reason = match hiding {
            Hiding::PolicyFile if !has_policy => format!(
                "the model can call {inner}{SKILL_FILE} by itself; \
                 set `{MANUAL_SETTING}` in {inner}{POLICY_FILE}"
            ),
            Hiding::Nothing if inner.is_empty() => {
                format!(
                    "this client ignores `{MANUAL_KEY}`, so the model can call the skill by itself"
                )
            }
            _ => continue,
        };
        placement.not_carried.push(reason);
    }

    for (name, file) in files {
        let piece = whole_file(format!("{folder}/{name}"), file.content, file.is_executable);
        placement.pieces.push(piece);
    }
    placement
}

/// Has the file at `path` hide its skill from Codex's model. Returns whether it does: a policy that
/// the author has written stays.
fn add_policy(files: &mut Vec<(String, File)>, path: String) -> bool {
    let policy = format!("policy:\n  {MANUAL_SETTING}\n");
    let Some((_, file)) = files.iter_mut().find(|(name, _)| *name == path) else {
        let (content, is_executable) = (policy.into(), false);
        files.push((
            path,
            File {
                content,
                is_executable,
            },
        ));
        return true;
    };
    match file.content.as_text() {
        Some(settings) if !settings.contains("policy:") => {
            file.content = format!("{}\n{policy}", text::normalised(settings).trim_end()).into();
            true
        }
        settings => settings.is_some_and(|it| it.contains(MANUAL_SETTING)),
    }
}

impl Main {
    fn new(document: &Document, name: &str) -> Self {
        let mut main = Self {
            content: document.content.clone(),
            is_manual: false,
            not_carried: Vec::from_iter(variables::unfilled(document.text())),
        };
        if prompt::has_inline_commands(document.body()) {
            main.not_carried.push(prompt::INLINE_COMMANDS_LOST.into());
        }
        if !is_plain(prompt::head(document), name) {
            main.read_front_matter(document, name);
        }
        main
    }

    fn read_front_matter(&mut self, document: &Document, name: &str) {
        let front_matter = document.front_matter();
        self.is_manual = front_matter.boolean(MANUAL_KEY) == Some(true);
        let lost = front_matter.keys().filter(|it| CLAUDE_KEYS.contains(it));
        self.not_carried.extend(prompt::lost_keys(lost));

        let mut description = prompt::description(&front_matter, document.body(), name);
        if description.encode_utf16().count() > MAX_DESCRIPTION {
            description = text::one_line(&description, MAX_DESCRIPTION);
            let reason = format!("its description is cut to {MAX_DESCRIPTION} bytes");
            self.not_carried.push(reason);
        }

        let has = |key, value: &str| front_matter.string(key).is_some_and(|it| it == value);
        let has_odd_hint =
            front_matter.keys().any(|it| it == HINT_KEY) && front_matter.string(HINT_KEY).is_none();
        // Codex finds no front matter after a byte order mark.
        let loads = document.text().starts_with("---")
            && front_matter.is_strict_yaml()
            && has("name", name)
            && has("description", &description)
            // YAML would take any other name for a number.
            && name.starts_with(char::is_alphabetic)
            && !has_odd_hint;
        if loads {
            return;
        }

        let mut changes = vec![
            ("name", Some(Value::string(name))),
            ("description", Some(Value::string(&description))),
        ];
        if has_odd_hint {
            let hint = format!("[{}]", front_matter.list(HINT_KEY).join(", "));
            changes.push((HINT_KEY, Some(Value::string(&hint))));
        }
        self.content = document.with_front_matter(&changes);
    }
}

/// Whether it shows without a parser that the front matter has the name, a description, and nothing
/// that calls for a change or a remark. That is so for most skills.
fn is_plain(head: &str, name: &str) -> bool {
    let mut lines = head.lines();
    if lines.next() != Some("---") || lines.next_back() != Some("---") {
        return false;
    }
    let (mut names, mut descriptions, mut licenses) = (0, 0, 0);
    for line in lines {
        match line.split_once(": ") {
            Some((_, value)) if !is_plain_string(value) => return false,
            Some(("name", value)) if value == name => names += 1,
            Some(("description", value)) if value.len() <= MAX_DESCRIPTION => descriptions += 1,
            Some(("license", _)) => licenses += 1,
            _ => return false,
        }
    }
    names == 1 && descriptions == 1 && licenses <= 1
}

fn is_plain_string(value: &str) -> bool {
    let in_quotes = value.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let is_whole = match in_quotes {
        Some(inner) => !inner.contains(['"', '\\']),
        None => {
            !value.contains(": ") && !value.ends_with(':') && !value.eq_ignore_ascii_case("null")
        }
    };
    let text = in_quotes.unwrap_or(value);
    is_whole
        && text.starts_with(char::is_alphabetic)
        && !text.bytes().any(|it| it.is_ascii_control())
}
