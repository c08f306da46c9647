//! `token`, `login` and `logout`, and a repo whose board is on a server.

use serde_json::json;

use super::terminal::Terminal;
use crate::web::Running;
use crate::world::{RULE, World};

#[test]
fn tokens() {
    let world = World::new();
    let mut terminal = Terminal::new(&world);
    terminal.filter(r"20\d\d-\d\d-\d\d", "[THE DATE]");
    terminal.run("token list");
    terminal.run("token create dev");
    terminal.run("token create dev");
    terminal.run("token create ci");
    terminal.run("token create ''");
    terminal.run("token revoke dev");
    terminal.run("token revoke 1");
    terminal.run("token list");
    terminal.run("token list --json");
    terminal.run("token revoke 3");
    terminal.assert_snapshot("token");
}

#[test]
fn login_and_logout() {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");
    let token = world.token("dev");
    let login = |token: &str| world.workban("login --token-stdin").stdin(token);
    let mut terminal = Terminal::new(&world);
    terminal.call(login(&token));
    terminal.run(&format!("login {}", server.url));
    terminal.call(login("two words").args(&server.url));
    terminal.call(login("wb_wrong").args(&server.url));
    terminal.call(login(&token).args(&server.url));
    terminal.run(&format!("logout {}", server.url));
    terminal.run(&format!("logout {}", server.url));

    terminal.note("The repo is set up with a local board.");
    world.ok("init");
    terminal.run("logout");
    terminal.assert_snapshot("login");
}

#[test]
fn a_repo_on_a_server() {
    let world = World::new();
    let server = Running::serve(&world, "127.0.0.1:0");
    let token = world.token("dev");
    let start_session = || world.hook("session", "SessionStart", &json!({}));
    let mut terminal = Terminal::new(&world);
    terminal.run(&format!("init --agents claude --server {}", server.url));

    terminal.note("The rule is gone, and nobody is logged in.");
    world.remove(RULE);
    terminal.run("task list");
    terminal.call(start_session());
    terminal.call(world.edit_as("s1"));
    terminal.run("doctor");

    terminal.call(world.workban("login --token-stdin").stdin(token));
    terminal.call(start_session());
    terminal.call(world.task("s1", "create Cart --start"));
    terminal.call(world.task("s2", "start 1"));
    terminal.run("task show 9");
    terminal.note("Claude Code's sandbox is turned on.");
    let sandbox = json!({"sandbox": {"enabled": true}});
    world.write(".claude/settings.local.json", sandbox.to_string());
    terminal.run("doctor");

    terminal.note("The token is revoked.");
    world.ok("token revoke dev --data ../server");
    terminal.run("task list");
    terminal.call(world.edit_as("s2"));
    terminal.assert_snapshot("server_board");
}
