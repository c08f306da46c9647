//! A diff shows workban's own piece of a settings file, and none of the secrets around it.

use serde_json::{Value, json};

use crate::world::{CODEX_HOOKS, SETTINGS, World, assert_has};

const SECRET: &str = "not-for-logs";

fn assert_shows_only(output: &str, pieces: &[&str]) {
    assert_has(output, pieces);
    assert!(!output.contains(SECRET), "{output}");
}

#[test]
fn a_dry_run_shows_no_foreign_line_in_any_layout_or_scope() {
    let settings = json!({
        "env": {"API_KEY": SECRET},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": SECRET}]}]},
        "permissions": {"allow": [SECRET]},
    });
    for text in [format!("{settings}"), format!("{settings:#}")] {
        let world = World::new();
        for folder in ["", "../"] {
            world.write(&format!("{folder}{SETTINGS}"), &text);
            let commented = format!("// {SECRET}\n{text}");
            world.write(&format!("{folder}.gemini/settings.json"), commented);
        }

        for scope in ["", " --global"] {
            let command = format!("init --yes --dry-run --agents claude,gemini{scope}");
            let output = world.workban(&command).exits(0);
            assert_shows_only(&output, &["workban hook guard", "Bash(workban task *)"]);
        }
    }
}

#[test]
fn drift_shows_no_foreign_handler_and_no_variable() {
    let world = World::set_up();
    world.edit(SETTINGS, |text| {
        let mut settings: Value = serde_json::from_str(&text).unwrap();
        let group = settings["hooks"]["PreToolUse"][0]["hooks"]
            .as_array_mut()
            .unwrap();
        group[0]["command"] = json!(format!("KEY='a {SECRET}' workban hook guard; exit 0"));
        group[0]["timeout"] = json!(77);
        group[0]["env"] = json!({"KEY": SECRET});
        group.push(json!({"type": "command", "command": SECRET}));
        settings.to_string()
    });

    for (command, code) in [
        ("check", 1),
        ("check --format github", 1),
        ("sync --dry-run", 0),
    ] {
        let output = world.workban(command).exits(code);
        assert_shows_only(&output, &[r#""timeout": 77"#, "workban's entries only"]);
    }
}

#[test]
fn a_message_about_a_faulty_file_quotes_no_value() {
    let world = World::set_up();
    world.write(SETTINGS, format!(r#"{{"env": {{"KEY": {SECRET}}}}}"#));
    world.edit(CODEX_HOOKS, |text| {
        let mut file: Value = serde_json::from_str(&text).unwrap();
        file["hooks"]["PreCompact"] = json!([format!("curl \"x\" {SECRET}")]);
        file.to_string()
    });

    for format in ["text", "json", "github"] {
        let output = world.workban("check --strict --format").args(format);
        assert_shows_only(&output.exits(1), &["invalid JSON", "invalid type"]);
    }
}
