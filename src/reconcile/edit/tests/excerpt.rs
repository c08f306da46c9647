//! Tests what a diff shows of a settings file.

use serde_json::json;

use super::support::{hooks_editor, member, table};
use crate::reconcile::edit::excerpt;

#[test]
fn a_member_is_shown_alone_and_without_what_people_put_in() {
    let editor = member("token", r#"{"command": "c", "env": {"MODE": "fast"}}"#);
    let server = json!({
        "command": "edited",
        "args": ["--api-key", "SECRET", "--token=SECRET", "--port", "80"],
        "url": "https://me:SECRET@host/mcp?key=SECRET",
        "env": {"MODE": "fast", "A": "SECRET", "B": "${TOKEN}", "C": "${X:-SECRET}", "D": 90210},
        "headers": {"Authorization": "Bearer ${KEY}", "X": "SECRET${KEY}"},
        "oauth": {"clientSecret": "SECRET"},
    });
    let file = json!({"note": "SECRET", "mcpServers": {"other": "SECRET", "token": server}});

    let shown = excerpt::of(&file.to_string(), &[&editor]);
    assert!(
        !shown.contains("SECRET") && !shown.contains("90210"),
        "{shown}"
    );
    for text in [
        "edited",
        "fast",
        "${TOKEN}",
        "Bearer ${KEY}",
        "80",
        "host/mcp",
    ] {
        assert!(shown.contains(text), "{text}: {shown}");
    }
}

#[test]
fn a_table_is_shown_alone_and_without_what_people_put_in() {
    let file = "key = 'SECRET'\n[servers.a] # SECRET\nbearer_token_env_var = 'T'\n\
        env_http_headers = { X = 'NAME' }\nhttp_headers.Y = 'SECRET'\n\
        [servers.b]\nurl = 'SECRET'\n[servers.a.env]\nK = 'SECRET'\n";
    assert_eq!(
        excerpt::of(file, &[&table("a", "{}")]),
        "[servers.a]\nbearer_token_env_var = \"T\"\nenv_http_headers = { X = \"NAME\" }\n\
        http_headers = { Y = \"…\" }\nenv = { K = \"…\" }\n"
    );
}

#[test]
fn the_handlers_of_a_pack_are_not_shown_with_workbans() {
    let handlers =
        json!([{"command": "workban hook guard"}, {"command": "workban hook run a 1 0"}]);
    let file = json!({"hooks": {"Stop": [{"hooks": handlers}]}});
    let shown = excerpt::of(&file.to_string(), &[&hooks_editor(&json!({}), false)]);
    assert!(
        shown.contains("hook guard") && !shown.contains("hook run"),
        "{shown}"
    );
}
