//! `init` and `uninstall`.

use std::fmt::Write;

use sha2::{Digest, Sha256};

use super::terminal::Terminal;
use crate::world::{CODEX_HOOKS, CONFIG, LOCK, RULE, SETTINGS, World};

/// Every file in the work tree, with its hash and size.
fn listing(world: &World) -> String {
    let mut listing = String::new();
    for (path, content) in world.tree() {
        let Some(content) = content else {
            continue;
        };
        for byte in Sha256::digest(&content) {
            write!(listing, "{byte:02x}").unwrap();
        }
        writeln!(listing, " {:>5} {path}", content.len()).unwrap();
    }
    listing
}

#[test]
fn init_writes_the_same_bytes() {
    let world = World::set_up();
    let mut terminal = Terminal::new(&world);
    terminal.show("a new repo", &listing(&world));
    terminal.show(CONFIG, &world.read(CONFIG));
    terminal.show(LOCK, &world.read(LOCK));
    terminal.assert_snapshot("init_bytes");
}

#[test]
fn every_agent_gets_the_same_bytes_in_both_scopes() {
    let mut world = World::new();
    let agents = "--yes --agents claude,codex,gemini,copilot";
    world.ok(&format!("init {agents}"));
    world.ok(&format!("init --global {agents}"));

    // The home holds the repo too.
    world.repo = world.home.clone();
    let mut terminal = Terminal::new(&world);
    terminal.show("both scopes", &listing(&world));
    terminal.assert_snapshot("init_bytes_everywhere");
}

#[test]
fn init_and_uninstall_among_foreign_content() {
    let world = World::new();
    world.write("AGENTS.md", "# Ours\r\n\r\nBe kind.\r\n");
    world.write(
        SETTINGS,
        "{\n\t\"permissions\": {\"allow\": [\"Read\"]},\n\t\"hooks\": {\n\t}\n}\n",
    );
    world.write(
        CODEX_HOOKS,
        r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"ours"}]}]}}"#,
    );
    let mut terminal = Terminal::new(&world);
    terminal.show("files", &listing(&world));
    terminal.run("init");
    terminal.show("files", &listing(&world));
    terminal.run("uninstall --yes");
    terminal.show("files", &listing(&world));
    terminal.assert_snapshot("init_foreign_content");
}

#[test]
fn init_and_again() {
    let world = World::new();
    let mut terminal = Terminal::new(&world);
    terminal.run("init");
    terminal.run("init");
    terminal.run("init --project other");
    terminal.run("init --skip claude-permissions");
    terminal.note("The rule is edited.");
    world.write(RULE, "Ours.\n");
    terminal.run("init");
    terminal.assert_snapshot("init_again");
}

#[test]
fn init_part_by_part() {
    let world = World::new();
    let mut terminal = Terminal::new(&world);
    terminal.run("init --no-agents --project 'Tea shop'");
    terminal.run("init --yes");
    terminal.run("init --agents codex --skip codex-instructions --skip codex-rules");
    terminal.run("init --agents claude");
    terminal.run("check");
    terminal.assert_snapshot("init_skip");
}

#[test]
fn init_dry_run() {
    let world = World::new();
    world.write(SETTINGS, "{\n  \"model\": \"opus\"\n}\n");
    let mut terminal = Terminal::new(&world);
    terminal.run("init --dry-run --agents claude --skip claude-skill --skip claude-hooks");
    terminal.run("check");
    terminal.assert_snapshot("init_dry_run");
}

#[test]
fn init_is_blocked_or_warns() {
    let world = World::new();
    let mut terminal = Terminal::new(&world);
    terminal.call(world.workban("init").at(&world.home));

    terminal.note("Three shared files are faulty.");
    world.write(SETTINGS, "{\n  \"a\": 1,\n}");
    world.write(CODEX_HOOKS, r#"{"hooks": []}"#);
    world.write("AGENTS.md", "<!-- workban:begin -->\n");
    terminal.run("init");
    terminal.run("init --dry-run");

    terminal.note("Only AGENTS.md is faulty: it is a link that leaves the work tree.");
    world.remove(SETTINGS);
    world.remove(CODEX_HOOKS);
    world.remove("AGENTS.md");
    world.write("../outside.md", "");
    world.link("AGENTS.md", "../outside.md");
    terminal.run("init");

    terminal.note("Both clients would drop their file, although it is valid JSON.");
    world.write(SETTINGS, r#"{"model": 4}"#);
    world.write(CODEX_HOOKS, "\u{feff}{}");
    terminal.run("init --skip codex-instructions");
    terminal.assert_snapshot("init_blocked");
}

#[test]
fn uninstall() {
    let world = World::set_up();
    let mut terminal = Terminal::new(&world);
    terminal.run("uninstall");
    terminal.run("uninstall --yes --part claude-permissions --part codex-skill");
    terminal.run("uninstall --yes --part codex-skill");

    terminal.note("The rule is edited, AGENTS.md has an unpaired marker, and a task exists.");
    let instructions = world.read("AGENTS.md");
    world.write(RULE, "Ours.\n");
    world.write("AGENTS.md", "<!-- workban:end -->\n");
    world.ok("task create Cart");
    terminal.run("uninstall --yes");

    terminal.note("AGENTS.md is restored, and the team keeps Codex's rules.");
    world.write("AGENTS.md", instructions);
    world.write(CONFIG, "project = 'shop'\nkeep = ['codex-rules']\n");
    terminal.run("uninstall --yes");
    terminal.run("uninstall --yes");
    terminal.show("files", &listing(&world));
    terminal.assert_snapshot("uninstall");
}
