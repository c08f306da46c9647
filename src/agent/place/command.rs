//! A command for the clients other than Claude Code.

use super::skill::{self, Hiding, MANUAL_KEY};
use super::{Destination, Placement, Placing, names, prompt, variables};
use crate::pack::layout::SKILL_FILE;
use crate::pack::{File, Kind, Prompt, Skill};
use crate::reconcile::edit::json::Value;

pub const ARGUMENTS: &str = "$ARGUMENTS";
/// The keys that are carried, or that only help a person to pick the command.
const KNOWN_KEYS: [&str; 4] = ["name", "description", "argument-hint", MANUAL_KEY];

pub struct Command {
    pub description: String,
    pub body: String,
    /// Whether only the user may call it.
    pub is_manual: bool,
    pub not_carried: Vec<String>,
}

impl Command {
    pub fn new(command: &Prompt, placing: &Placing) -> Self {
        let (front_matter, body) = (command.document.front_matter(), command.document.body());
        let lost = front_matter.keys().filter(|it| !KNOWN_KEYS.contains(it));
        Self {
            description: prompt::description(&front_matter, body, &command.name),
            body: variables::portable(body, None, placing).into_owned(),
            is_manual: front_matter.boolean(MANUAL_KEY) == Some(true),
            not_carried: Vec::from_iter(prompt::lost_keys(lost)),
        }
    }

    /// Whether it takes single arguments, as `$0` or `$ARGUMENTS[0]`.
    pub fn has_positions(&self) -> bool {
        let is_digit = |rest: &str| rest.starts_with(|it: char| it.is_ascii_digit());
        self.body.contains("$ARGUMENTS[") || self.body.split('$').skip(1).any(is_digit)
    }

    /// Returns the text, after what the model has to know to do Claude Code's part itself.
    /// `arguments` says what the arguments are, if the client does not fill them in.
    pub fn explained(&self, arguments: Option<&str>) -> String {
        let mut notes = Vec::new();
        notes.extend(arguments.map(|it| format!("Below, `{ARGUMENTS}` stands for {it}")));
        if self.has_positions() {
            notes.push("`$0` is the first of those arguments, `$1` the second, and so on.".into());
        }
        if prompt::has_inline_commands(&self.body) {
            notes.push(
                "First run each command that is marked with `!`, and read its output in its place."
                    .into(),
            );
        }
        notes.push(self.body.trim_start_matches(['\r', '\n']).to_owned());
        notes.join("\n\n")
    }
}

/// Places a command for a client that has only skills.
pub fn place_as_skill(
    source: &Prompt,
    destination: &Destination,
    hiding: Hiding,
    placing: &Placing,
) -> Placement {
    if let Err(reason) = check_free_as_skill(source, placing) {
        return Placement::not_carried(reason);
    }
    let command = Command::new(source, placing);
    let name = names::flat(&source.name);

    let mut keys = vec![
        ("name", Value::string(&names::identifier(&name))),
        ("description", Value::string(&command.description)),
    ];
    if command.is_manual {
        keys.push((MANUAL_KEY, Value::Scalar("true".to_owned())));
    }
    let takes_arguments = command.body.contains(ARGUMENTS) || command.has_positions();
    let arguments = takes_arguments.then_some("what the user wrote after the name of this skill.");
    let main = File {
        content: prompt::with_keys(keys, &command.explained(arguments)),
        is_executable: false,
    };

    let files = [(SKILL_FILE.to_owned(), main)].into();
    skill::place(&Skill { name, files }, destination, hiding, placing).without(command.not_carried)
}

/// Fails if another item has the name that the command would have as a skill.
pub fn check_free_as_skill(command: &Prompt, placing: &Placing) -> Result<(), String> {
    names::check_no_skill(command, placing.pack)?;
    names::check_first(command, Kind::Command, placing.pack)
}
