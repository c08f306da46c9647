//! Rules, skills, subagents and commands for Claude Code. Each keeps the pack's bytes where it can.

use super::{COMMAND_SKILLS, COMMANDS, RULES, SKILLS, SUBAGENTS};
use crate::agent::place::skill::{self, Hiding};
use crate::agent::place::variables::{self, SKILL_DIR};
use crate::agent::place::{
    Destination, Placement, Placing, command, names, prompt, shared, whole_file,
};
use crate::pack::layout::{self, SKILL_FILE};
use crate::pack::{Document, File, Prompt, Rule, Skill};
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::content::Content;
use crate::reconcile::edit::json::Value;

/// Other clients' ways to say where a rule applies. Claude Code ignores them.
const FOREIGN_KEYS: [&str; 3] = ["globs", "applyTo", "alwaysApply"];

pub fn rule(rule: &Rule, placing: &Placing) -> Placement {
    let document = &rule.prompt.document;
    let head = prompt::head(document);
    let mut content = document.content.clone();
    if FOREIGN_KEYS.iter().any(|key| head.contains(key))
        && document.front_matter().list("paths") != rule.globs
    {
        let paths = (!rule.globs.is_empty()).then(|| prompt::strings(&rule.globs));
        content = document.with_front_matter(&[("paths", paths)]);
    }
    file(&RULES, &rule.prompt.name, &content, placing)
}

pub fn skill(skill: &Skill, placing: &Placing) -> Placement {
    if !placing.has_linked_skills {
        return folder(&SKILLS, skill, placing);
    }

    // One folder can hold only one form, and Claude Code also loads that of the other clients.
    let pieces = skill::place(skill, &shared::SKILLS, Hiding::FrontMatter, placing).pieces;
    let files = skill.files.iter();
    let mut main = files.filter(|(name, _)| name.eq_ignore_ascii_case(SKILL_FILE));
    let main = main
        .next()
        .map(|(_, file)| Document::new(file.content.clone()));
    let unfilled = main.as_ref().and_then(|it| variables::unfilled(it.text()));
    let lost_root = main.filter(acts_on_root).map(|_| {
        "its folder is linked to the other agents', \
         so Claude Code runs and allows no command in the pack's folder for it"
            .to_owned()
    });
    Placement::from(pieces).without(unfilled).without(lost_root)
}

/// Claude Code drops a subagent without a name or a description.
pub fn subagent(source: &Prompt, placing: &Placing) -> Placement {
    let document = &source.document;
    let front_matter = document.front_matter();
    let name = names::flat(&source.name);
    let description = prompt::description(&front_matter, document.body(), &name);

    let mut missing = Vec::new();
    for (key, value) in [("name", name), ("description", description)] {
        if front_matter.string(key).is_none_or(|it| it.is_empty()) {
            missing.push((key, Some(Value::string(&value))));
        }
    }
    let content = if missing.is_empty() {
        document.content.clone()
    } else {
        document.with_front_matter(&missing)
    };
    file(&SUBAGENTS, &source.name, &content, placing)
}

pub fn command(source: &Prompt, placing: &Placing) -> Placement {
    let content = &source.document.content;
    if !acts_on_root(&source.document) {
        // One in a subfolder is called `GROUP:NAME`, which no skill is.
        let shadowed = names::check_no_skill(source, placing.pack).err();
        let shadowed = shadowed.filter(|_| !source.name.contains('/'));
        return file(&COMMANDS, &source.name, content, placing).without(shadowed);
    }

    // A skill is called in the same way, and only a skill knows where it is.
    if let Err(reason) = command::check_free_as_skill(source, placing) {
        return Placement::not_carried(reason);
    }
    let main = File {
        content: content.clone(),
        is_executable: false,
    };
    let skill = Skill {
        name: names::flat(&source.name),
        files: [(SKILL_FILE.to_owned(), main)].into(),
    };
    folder(&COMMAND_SKILLS, &skill, placing)
}

fn file(destination: &Destination, name: &str, content: &Content, placing: &Placing) -> Placement {
    let content = prompt::edited(content, |it| variables::unpacked(it, placing));
    let unfilled = content.as_text().and_then(variables::unfilled);
    Placement::from(placing.file(destination, name, content)).without(unfilled)
}

fn folder(destination: &Destination, skill: &Skill, placing: &Placing) -> Placement {
    let Some(folder) = placing.path(destination, &skill.name) else {
        return Vec::new().into();
    };
    let mut placement = Placement::default();
    for (name, file) in &skill.files {
        let (mut name, mut content) = (name.as_str(), file.content.clone());
        if name.eq_ignore_ascii_case(SKILL_FILE) {
            name = SKILL_FILE;
            placement
                .not_carried
                .extend(content.as_text().and_then(variables::unfilled));
            if acts_on_root(&Document::new(content.clone())) {
                let root = root_from(&folder, placing);
                content = prompt::edited(&content, |it| variables::with_root(it, &root));
            }
        }
        if layout::is_markdown(name) {
            content = prompt::edited(&content, |it| variables::unpacked(it, placing));
        }
        let piece = whole_file(format!("{folder}/{name}"), content, file.is_executable);
        placement.pieces.push(piece);
    }
    placement
}

/// Whether Claude Code itself may run or allow something in the pack's folder. It does neither for
/// a command with `$(…)` in it.
fn acts_on_root(document: &Document) -> bool {
    let mut keys = prompt::head(document).split("\nallowed-tools:").skip(1);
    let names_root = |text: &str| text.contains(layout::ROOT_VARIABLE);
    keys.any(names_root)
        || names_root(document.body()) && prompt::has_inline_commands(document.body())
}

/// Returns the pack's root by way of a skill's folder, whose path Claude Code fills in.
fn root_from(folder: &str, placing: &Placing) -> String {
    let (folder, root) = match (
        placing.scope,
        folder.strip_prefix("~/"),
        placing.root.strip_prefix("~/"),
    ) {
        (ScopeKind::User, Some(folder), Some(root)) => (folder, root),
        (ScopeKind::User, ..) => return variables::for_shell(placing.scope, placing.root),
        _ => (folder, placing.root),
    };
    let up = "../".repeat(folder.split('/').count());
    format!("${{{SKILL_DIR}}}/{up}{root}")
}
