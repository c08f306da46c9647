//! A subagent as a TOML file. Codex drops one that has a key which it does not know.

use toml_edit::{DocumentMut, value};

use super::SUBAGENTS;
use crate::agent::place::subagent::Subagent;
use crate::agent::place::{Placement, Placing, names};
use crate::base::text;
use crate::pack::Prompt;

const WRITING_TOOLS: [&str; 5] = ["Write", "Edit", "NotebookEdit", "Bash", "PowerShell"];

pub fn place(source: &Prompt, placing: &Placing) -> Result<Placement, String> {
    let mut subagent = Subagent::new(source, placing)?;
    let mut file = DocumentMut::new();
    file["name"] = value(names::identifier(&subagent.name));
    file["description"] = value(&subagent.description);

    if subagent.is_limited() {
        let mut reason =
            "Codex cannot limit a subagent's tools, so it has all of the session's".to_owned();
        if !WRITING_TOOLS.iter().any(|it| subagent.may_use(it)) {
            file["sandbox_mode"] = value("read-only");
            reason += "; it asks for a read-only sandbox, which the session's can override";
        }
        subagent.not_carried.push(reason);
    }
    file["developer_instructions"] = value(&*text::normalised(&subagent.body));

    let pieces = placing.file(&SUBAGENTS, &subagent.file_name, file.to_string().into());
    Ok(Placement::from(pieces).without(subagent.not_carried))
}
