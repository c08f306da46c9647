//! Rules, subagents and commands for Gemini CLI.

use toml_edit::{DocumentMut, value};

use super::{COMMANDS, CONTEXT, SUBAGENTS, tools};
use crate::agent::place::command::{ARGUMENTS, Command};
use crate::agent::place::subagent::Subagent;
use crate::agent::place::{Placement, Placing, names, prompt, variables};
use crate::base::text;
use crate::pack::{Prompt, Rule};
use crate::reconcile::ScopeKind;
use crate::reconcile::edit::json::Value;

pub fn rule(rule: &Rule, placing: &Placing) -> Placement {
    let is_out_of_reach = placing.scope == ScopeKind::User && !rule.globs.is_empty();
    let reason = "the model is told where the rule is, but can read it only with a shell command, \
                  since Gemini CLI's file tools stay in the repo";
    let placement = placing.rule_in_section(rule, &CONTEXT);
    placement.without(is_out_of_reach.then(|| reason.to_owned()))
}

/// The client drops a subagent with a key or a tool that it does not know, or a capital in its name.
pub fn subagent(source: &Prompt, placing: &Placing) -> Result<Placement, String> {
    let mut subagent = Subagent::new(source, placing)?;
    let name = names::identifier(&subagent.name).to_ascii_lowercase();
    let mut keys = vec![
        ("name", Value::string(&name)),
        ("description", Value::string(&subagent.description)),
    ];
    let tools = subagent.tools(&tools::NAMES, placing);
    keys.extend(tools.map(|it| ("tools", prompt::strings(it))));

    let content = prompt::with_keys(keys, &without_placeholders(&subagent.body));
    let pieces = placing.file(&SUBAGENTS, &subagent.file_name, content);
    let approval = (placing.scope == ScopeKind::Repo).then(|| {
        "Gemini CLI leaves it out until each user has approved it at the start of an interactive \
         session, and again after a change"
            .to_owned()
    });
    Ok(Placement::from(pieces)
        .without(subagent.not_carried)
        .without(approval))
}

/// A subagent fails on `${WORD}` in its prompt, which the client takes for an input. In a shell,
/// `${WORD:-}` has the same value.
fn without_placeholders(body: &str) -> String {
    let mut parts = body.split("${");
    let mut text = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let end = part.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let (word, rest) = part.split_at(end.unwrap_or(part.len()));
        let default = if !word.is_empty() && rest.starts_with('}') {
            ":-"
        } else {
            ""
        };
        text.extend(["${", word, default, rest]);
    }
    text
}

pub fn command(source: &Prompt, placing: &Placing) -> Placement {
    let mut command = Command::new(source, placing);
    let mut not_carried = std::mem::take(&mut command.not_carried);
    not_carried.extend(variables::unfilled(&command.body));
    if prompt::has_inline_commands(&command.body) {
        not_carried.push(prompt::INLINE_COMMANDS_LOST.to_owned());
    }

    command.body = command.body.replace("{{args}}", "{{ args }}");
    let filled = if command.has_positions() {
        command.explained(Some("these arguments: {{args}}"))
    } else {
        command.explained(None).replace(ARGUMENTS, "{{args}}")
    };
    // The client would run what follows `!{`, and read the file after `@{`. It has no escape.
    let harmless = filled.replace("!{", "! {").replace("@{", "@ {");
    if harmless != filled {
        let reason = "`!{` and `@{` get a space in the middle, since Gemini CLI would act on them";
        not_carried.push(reason.to_owned());
    }

    let mut file = DocumentMut::new();
    file["description"] = value(&command.description);
    file["prompt"] = value(&*text::normalised(&harmless));
    Placement::from(placing.file(&COMMANDS, &source.name, file.to_string().into()))
        .without(not_carried)
}
