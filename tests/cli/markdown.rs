//! Files that a formatter has laid out anew, and JSON files that are blank.

use crate::world::{CODEX_HOOKS, CODEX_RULES, RULE, SETTINGS, World};

const INSTRUCTIONS: &str = "AGENTS.md";
const SKILL: &str = ".claude/skills/workban/SKILL.md";

/// Changes wrapping, marks, numbering and blank lines, as a formatter with other settings might.
fn reformat(text: &str) -> String {
    text.replace(" a task", " a\n      task")
        .replace("from a\n      task", "from a task")
        .replace("- ", "* ")
        .replace("<!-* ", "<!-- ")
        .replace("\n2. ", "\n\n1. ")
        .replace("**", "__")
        .replace("```", "~~~")
        .replace("-->\n", "-->\n\n")
        .replace("name: workban", "name: 'workban'")
}

#[test]
fn another_layout_is_current_and_another_word_is_edited() {
    for (file, part) in [
        (RULE, "claude-rule"),
        (SKILL, "claude-skill"),
        (INSTRUCTIONS, "codex-instructions"),
    ] {
        let world = World::set_up();
        let original = world.read(file);
        world.write(file, reformat(&original));
        assert_ne!(world.read(file), original);

        let before = world.tree();
        assert_eq!(world.drift(), [""; 0]);
        world.start_session();
        world.ok("sync");
        assert_eq!(world.tree(), before);

        world.edit(file, |text| text.replacen("board", "wall", 1));
        assert_eq!(world.drift(), [format!("{part} edited")]);
        world.ok("sync");
        assert_eq!(world.read(file).trim_end(), original.trim_end());
    }
}

#[test]
fn the_rules_file_is_not_markdown() {
    let world = World::set_up();
    world.edit(CODEX_RULES, |text| text.replace(")\n#", ") #"));
    assert_eq!(world.drift(), ["codex-rules edited"]);
}

#[test]
fn the_installed_markdown_fits_80_columns() {
    let world = World::set_up();
    for file in [RULE, SKILL, INSTRUCTIONS] {
        for line in world.read(file).lines() {
            assert!(line.chars().count() <= 80, "{file}: {line}");
        }
    }
}

#[test]
fn a_blank_json_file_is_filled_and_gets_its_bytes_back() {
    for blank in ["", "\n", " \t", "\r\n\r\n", "\n ", "\u{feff}", "\u{feff}\n"] {
        for first_to_go in ["claude-hooks", "claude-permissions"] {
            let world = World::new();
            world.write(SETTINGS, blank);
            world.write(CODEX_HOOKS, blank);
            let before = world.tree();

            world.ok("init --yes");
            assert_eq!(world.drift(), [""; 0], "{blank:?}");
            world.ok(&format!("uninstall --yes --part {first_to_go}"));
            world.ok("uninstall --yes");
            assert_eq!(world.tree(), before, "{blank:?}");
        }
    }
}

#[test]
fn what_people_add_to_a_once_blank_file_stays() {
    let world = World::new();
    world.write(SETTINGS, "");
    world.ok("init --yes");
    world.edit(SETTINGS, |text| text.replacen('{', "{\n  \"a\": 1,", 1));
    world.ok("uninstall --yes");
    assert_eq!(world.read(SETTINGS), "{\n  \"a\": 1\n}\n");
}

#[test]
fn a_file_that_was_emptied_is_missing_rather_than_blocked() {
    let world = World::set_up();
    let original = world.read(SETTINGS);
    world.write(SETTINGS, "");
    assert_eq!(
        world.drift(),
        ["claude-hooks missing", "claude-permissions missing"]
    );
    world.ok("sync");
    assert_eq!(world.read(SETTINGS), original);
}

#[test]
fn the_section_makes_way_for_text_that_outgrows_what_codex_reads() {
    let world = World::set_up();
    let section = world.read(INSTRUCTIONS);
    let own = "- A rule of ours.\n".repeat(1800);
    world.write(INSTRUCTIONS, format!("{section}\n{own}"));
    assert_eq!(world.drift(), ["codex-instructions outdated"]);

    world.start_session();
    assert_eq!(world.read(INSTRUCTIONS), format!("{own}\n{section}"));
    assert_eq!(world.drift(), [""; 0]);
}

#[test]
fn a_new_agents_file_refers_to_the_file_that_it_hides() {
    for hidden in ["CLAUDE.md", ".claude/CLAUDE.md"] {
        let world = World::new();
        world.write(hidden, "# Ours\n");
        let before = world.tree();
        assert!(!world.ok("init --yes").contains("CLAUDE.md"));
        let written = world.read(INSTRUCTIONS);
        assert!(written.contains(&format!("`{hidden}`")), "{written}");
        assert!(written.lines().count() < 25);

        // A teammate's checkout may lack the file.
        world.remove(hidden);
        let installed = world.tree();
        assert_eq!(world.drift(), [""; 0]);
        for lost in [INSTRUCTIONS, ".workban.lock"] {
            world.remove(lost);
            world.ok("sync");
            assert_eq!(world.tree(), installed);
        }

        let referral = written.lines().find(|line| line.contains(hidden)).unwrap();
        world.write(INSTRUCTIONS, written.replace(referral, ""));
        world.start_session();
        assert_eq!(world.tree(), installed);

        world.write(hidden, "# Ours\n");
        world.ok("uninstall --yes");
        assert_eq!(world.tree(), before);
    }
}

#[test]
fn an_agents_file_that_hides_nothing_new_refers_to_nothing() {
    let world = World::new();
    world.write("CLAUDE.md", "# Ours\n");
    world.write(INSTRUCTIONS, "# Ours too\n");
    world.ok("init --yes --agents codex,gemini");
    assert!(!world.read(INSTRUCTIONS).contains("CLAUDE.md"));
    assert!(!world.read("GEMINI.md").contains("CLAUDE.md"));
}
