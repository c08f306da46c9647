//! The settings in a repo's own files that turn Claude Code's hooks or the guard off.

use crate::agent::selection::GUARD_VARIABLE;
use crate::agent::switches::{Search, is_off, parse};
use crate::base::text;

/// The one that wins comes first.
pub const SETTINGS: [&str; 2] = [".claude/settings.local.json", ".claude/settings.json"];

pub fn find(search: &mut Search) {
    let mut layers = Vec::new();
    for file in SETTINGS {
        if let Some(text) = search.read_hook_file(file) {
            search.check_handlers(file, &text);
            layers.push((file, parse(text::without_bom(&text))));
        }
    }
    search.check_disable_all(&layers);

    for (file, settings) in &layers {
        if let Some(value) = settings["env"].get(GUARD_VARIABLE) {
            if is_off(value.as_str()) {
                search.guard_is_off(file, "`env`");
            }
            break;
        }
    }
}
