//! References to variables, and what stands for those that Claude Code fills in for a plugin.

use std::borrow::Cow;
use std::ops::Range;

use super::Placing;
use crate::pack::{Pack, layout};
use crate::reconcile::ScopeKind;

pub const ROOT: &str = "CLAUDE_PLUGIN_ROOT";
pub const PROJECT_DIR: &str = "CLAUDE_PROJECT_DIR";
pub const SKILL_DIR: &str = "CLAUDE_SKILL_DIR";
/// The root's name in the Agent Plugins format. A script may use that name for itself.
const OPEN_ROOT: &str = layout::ROOT_VARIABLE;

/// What sh and PowerShell both turn into the work tree, from any directory in it.
pub const WORK_TREE: &str = "$(git rev-parse --show-toplevel)";

/// `$NAME`, `${NAME}` or `${NAME:-default}` in a text.
pub struct Reference<'t> {
    pub span: Range<usize>,
    pub name: &'t str,
    pub has_braces: bool,
    pub default: Option<&'t str>,
}

impl Reference<'_> {
    pub fn is_root(&self) -> bool {
        self.name == ROOT || self.name == OPEN_ROOT
    }

    /// Whether it has a value only in a plugin that Claude Code has installed itself.
    pub fn needs_plugin(&self) -> bool {
        let is_data = matches!(self.name, "CLAUDE_PLUGIN_DATA" | "PLUGIN_DATA");
        self.has_braces
            && self.default.is_none()
            && (is_data || self.name.starts_with("user_config."))
    }
}

/// Yields every reference, also one within another's default.
pub fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    let starts = text.match_indices('$');
    starts.filter_map(|(start, _)| reference_at(text, start))
}

fn reference_at(text: &str, start: usize) -> Option<Reference<'_>> {
    let has_braces = text[start + 1..].starts_with('{');
    let name_start = start + 1 + usize::from(has_braces);
    let rest = &text[name_start..];
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || it == '_' || has_braces && it == '.';
    let (name, rest) = rest.split_at(rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()));
    if !name.starts_with(|it: char| it.is_ascii_alphabetic() || it == '_') {
        return None;
    }

    let (default, tail_length) = match rest.strip_prefix(":-") {
        _ if !has_braces => (None, 0),
        Some(default) => {
            let length = default_length(default)?;
            (Some(&default[..length]), ":-".len() + length + 1)
        }
        None if rest.starts_with('}') => (None, 1),
        None => return None,
    };
    Some(Reference {
        span: start..name_start + name.len() + tail_length,
        name,
        has_braces,
        default,
    })
}

/// Returns the offset of the brace that ends a default.
fn default_length(rest: &str) -> Option<usize> {
    // Without a limit, a line of unclosed references would take quadratic time.
    const MAX_LENGTH: usize = 4096;
    let mut depth = 0_usize;
    for (offset, byte) in rest.bytes().take(MAX_LENGTH).enumerate() {
        match byte {
            b'{' => depth += 1,
            b'}' if depth == 0 => return Some(offset),
            b'}' => depth -= 1,
            b'\n' => break,
            _ => {}
        }
    }
    None
}

/// Returns the text with each reference replaced for which `value` has something.
pub fn replace(text: &str, value: impl Fn(&Reference) -> Option<String>) -> Cow<'_, str> {
    let (mut replaced, mut end) = (String::new(), 0);
    for reference in references(text) {
        if reference.span.start >= end
            && let Some(value) = value(&reference)
        {
            replaced += &text[end..reference.span.start];
            replaced += &value;
            end = reference.span.end;
        }
    }
    match end {
        0 => text.into(),
        _ => (replaced + &text[end..]).into(),
    }
}

/// Returns the text with `root` in place of each reference to the pack's root.
pub fn with_root<'t>(text: &'t str, root: &str) -> Cow<'t, str> {
    if !text.contains(OPEN_ROOT) {
        return text.into();
    }
    let sets_its_own = text.contains("PLUGIN_ROOT=");
    replace(text, |it| {
        (it.name == ROOT || it.is_root() && !sets_its_own).then(|| root.to_owned())
    })
}

/// Spells a path of the scope so that a shell finds it from any directory, on anyone's machine.
pub fn for_shell(scope: ScopeKind, path: &str) -> String {
    match (scope, path.strip_prefix("~/")) {
        (ScopeKind::User, Some(rest)) => format!("$HOME/{rest}"),
        (ScopeKind::User, None) => path.to_owned(),
        _ => format!("{WORK_TREE}/{path}"),
    }
}

/// Returns a text of the pack as it has to read outside a plugin.
pub fn unpacked<'t>(text: &'t str, placing: &Placing) -> Cow<'t, str> {
    let named = with_plain_tool_names(text, placing.pack);
    if !named.contains(OPEN_ROOT) {
        return named;
    }
    let root = for_shell(placing.scope, placing.root);
    with_root(&named, &root).into_owned().into()
}

/// As `unpacked`, for a client other than Claude Code. `skill_folder` is that of the text's skill.
pub fn portable<'t>(text: &'t str, skill_folder: Option<&str>, placing: &Placing) -> Cow<'t, str> {
    let text = unpacked(text, placing);
    if !text.contains("${CLAUDE_") {
        return text;
    }
    let replaced = replace(&text, |it| match it.name {
        PROJECT_DIR if it.has_braces => Some(WORK_TREE.to_owned()),
        SKILL_DIR => skill_folder.map(|folder| for_shell(placing.scope, folder)),
        _ => None,
    });
    replaced.into_owned().into()
}

/// Outside a plugin, its tool `mcp__plugin_PLUGIN_SERVER__TOOL` is `mcp__SERVER__TOOL`.
pub fn with_plain_tool_names<'t>(text: &'t str, pack: &Pack) -> Cow<'t, str> {
    const PREFIX: &str = "mcp__plugin_";
    if !text.contains(PREFIX) {
        return text.into();
    }
    let mut text = text.to_owned();
    for plugin in name_in_manifest(pack).iter().chain([&pack.name]) {
        text = text.replace(&format!("{PREFIX}{plugin}_"), "mcp__");
    }
    text.into()
}

fn name_in_manifest(pack: &Pack) -> Option<String> {
    let file = layout::MANIFESTS
        .iter()
        .find_map(|it| pack.files.get(*it))?;
    let text = crate::base::text::without_bom(file.content.as_text()?);
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    Some(manifest["name"].as_str()?.to_owned())
}

/// Says so if the text has a reference that nothing fills in.
pub fn unfilled(text: &str) -> Option<String> {
    if !text.contains("${") {
        return None;
    }
    let reference = references(text).find(Reference::needs_plugin)?;
    Some(format!(
        "`{}` has a value only in an installed plugin; use an environment variable",
        &text[reference.span]
    ))
}

#[cfg(test)]
mod tests {
    use super::with_root;

    #[test]
    fn only_references_to_the_root_are_replaced() {
        for (text, replaced) in [
            ("${CLAUDE_PLUGIN_ROOT}/é $CLAUDE_PLUGIN_ROOT.", "R/é R."),
            ("${CLAUDE_PLUGIN_ROOT:-${HOME}/x}/a", "R/a"),
            ("${TOOLS:-${PLUGIN_ROOT}}/a", "${TOOLS:-R}/a"),
            (
                "PLUGIN_ROOT=$CLAUDE_PLUGIN_ROOT; $PLUGIN_ROOT",
                "PLUGIN_ROOT=R; $PLUGIN_ROOT",
            ),
        ] {
            assert_eq!(with_root(text, "R"), replaced);
        }
        let others = "$ $é ${ $MY_PLUGIN_ROOT ${CLAUDE_PLUGIN_ROOT_2} ${CLAUDE_PLUGIN_ROOT $";
        assert_eq!(with_root(others, "R"), others);
    }
}
