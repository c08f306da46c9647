//! The settings in a repo's own files that turn Gemini CLI's hooks or the guard off.

use serde_json::Value;

use crate::agent::entries;
use crate::agent::selection::GUARD_VARIABLE;
use crate::agent::switches::{Search, is_off, parse};
use crate::base::text;
use crate::reconcile::edit::json::{Dialect, Json};
use crate::reconcile::edit::launch::Launch;

const SETTINGS: &str = ".gemini/settings.json";
const VARIABLES: [&str; 2] = [".gemini/.env", ".env"];

pub fn find(search: &mut Search) {
    let mut reads_plain_file = true;
    if let Some(text) = search.read_hook_file(SETTINGS) {
        let text = match Json::parse_as(&text, Dialect::WithComments) {
            Ok(json) => json.without_comments(),
            Err(problem) => return search.is_dropped(SETTINGS, &problem.cause),
        };
        let settings = parse(&text);
        search.check_handlers(SETTINGS, &text);
        check_hooks_config(search, &settings["hooksConfig"], &text);
        reads_plain_file = settings["advanced"]["ignoreLocalEnv"] != true;
    }

    // The client reads only the first of these files.
    let [own_file, plain_file] = VARIABLES;
    if let Some(text) = search.read(own_file) {
        check_variables(search, own_file, &text);
    } else if reads_plain_file && let Some(text) = search.read(plain_file) {
        check_variables(search, plain_file, &text);
    }
}

fn check_hooks_config(search: &mut Search, hooks_config: &Value, text: &str) {
    let enabled = &hooks_config["enabled"];
    if *enabled == false || *enabled == "false" {
        search.hooks_are_off(SETTINGS, "hooksConfig.enabled");
    }

    let Some(disabled) = hooks_config["disabled"].as_array() else {
        return;
    };
    // A handler without a name goes by its command.
    let disables_one = entries::read(text, SETTINGS).iter().any(|entry| {
        let name = entry.string_of("name").or(entry.string_of("command"));
        disabled.contains(&name.into())
    });
    // That command may also be the one of a handler in the user scope.
    let mut commands = disabled.iter().filter_map(Value::as_str);
    let is_own = |command| Launch::of_line(command).is_some_and(|it| it.pack().is_none());
    if disables_one || commands.any(is_own) {
        search.hooks_are_off(SETTINGS, "hooksConfig.disabled");
    }
}

fn check_variables(search: &mut Search, file: &'static str, text: &str) {
    // Of two lines for one name, the later wins.
    let value = text::without_bom(text).lines().rev().find_map(|line| {
        let line = line.trim_start().trim_start_matches("export ");
        let (name, value) = line.split_once('=')?;
        let value = value.split('#').next()?.trim().trim_matches(['"', '\'']);
        (name.trim() == GUARD_VARIABLE).then_some(value)
    });
    if is_off(value) {
        search.guard_is_off(file, "its variables");
    }
}
