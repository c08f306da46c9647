//! The settings in a repo's own files that turn Codex's hooks or the guard off.

use toml_edit::Item;

use crate::agent::switches::Search;
use crate::base::config;

const CONFIG: &str = ".codex/config.toml";
const HOOKS: &str = ".codex/hooks.json";

pub fn find(search: &mut Search) {
    if let Some(text) = search.read_hook_file(HOOKS) {
        search.check_handlers(HOOKS, &text);
    }

    let Some(text) = search.read(CONFIG) else {
        return;
    };
    let settings = match config::toml::parse(&text) {
        Ok(settings) => settings,
        Err(problem) => return search.is_dropped(CONFIG, &problem.cause),
    };
    // Older versions used the second name, which counts where the first is absent.
    for name in ["hooks", "codex_hooks"] {
        let feature = settings.get("features").and_then(|it| it.get(name));
        if let Some(is_on) = feature.and_then(Item::as_bool) {
            if !is_on {
                search.hooks_are_off(CONFIG, &format!("features.{name}"));
            }
            break;
        }
    }
}
