//! Checks the docs against the binary and the source.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{Arg, Command, CommandFactory};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::json;
use workban::base::config::{Config, Module, UserConfig};
use workban::cli::Cli;

use crate::world::{RULE, World, assert_has, backup_folder};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const REFERENCE_INTRODUCTION: &str = "\
# Commands

<!-- Generated: WORKBAN_BLESS=1 cargo test --test cli manual -->

The exit status is 0 if all is well, 1 for a negative answer (drift, a failed check, a refused \
start) and 2 for an
error. Every command works from a subdirectory and from a linked worktree, and prompts only on a \
terminal. A
subcommand also takes the options of the command above it.
";

struct Page {
    path: PathBuf,
    text: String,
}

/// A code block, or a code span within a sentence.
struct Code {
    /// This is empty for a span, and for a block that names no language.
    language: String,
    text: String,
}

/// The files at or below `name` in the project.
fn files_in(name: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(Path::new(ROOT).join(name)) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            files.push(path);
        }
    }
    files
}

fn pages() -> Vec<Page> {
    let mut pages = Vec::new();
    for name in ["docs", "embedded", "README.md"] {
        for path in files_in(name) {
            if path.extension() == Some("md".as_ref()) {
                let text = fs::read_to_string(&path).unwrap();
                pages.push(Page { path, text });
            }
        }
    }
    pages
}

fn code_in(page: &Page) -> Vec<Code> {
    let mut found = Vec::new();
    let mut open_block = None;
    for event in Parser::new(&page.text) {
        let (language, text) = match (event, open_block.take()) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))), _) => {
                open_block = Some(language.into_string());
                continue;
            }
            (Event::Text(text), Some(language)) => (language, text.into_string()),
            (Event::Code(text), _) => (String::new(), text.into_string()),
            _ => continue,
        };
        found.push(Code { language, text });
    }
    found
}

/// Appends the reference for `command` and its subcommands to `page`, without the `inherited` options.
fn describe_command(command: &mut Command, inherited: &[Arg], page: &mut String) {
    let usage = command.render_usage().to_string().replace("Usage: ", "");
    let name = command.get_bin_name().unwrap_or("workban");
    let about = command.get_about().unwrap();
    writeln!(page, "\n## {name}\n\n{about}.\n\n```text\n{usage}\n```").unwrap();

    let mut rows = String::new();
    for argument in command.get_arguments() {
        if argument.get_id() != "help" && !inherited.contains(argument) {
            rows += &describe_argument(argument);
        }
    }
    if !rows.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}").unwrap();
    }

    let global = command.get_arguments().filter(|it| it.is_global_set());
    let global: Vec<Arg> = global.cloned().collect();
    for subcommand in command.get_subcommands_mut() {
        if subcommand.get_name() != "help" {
            describe_command(subcommand, &global, page);
        }
    }
}

/// The argument's row in a Markdown table.
fn describe_argument(argument: &Arg) -> String {
    let name = match (argument.get_short(), argument.get_long()) {
        (Some(short), Some(_)) => format!("-{short}, {argument}"),
        _ => argument.to_string(),
    };

    let mut meaning = argument.get_help().unwrap().to_string();
    if argument.get_action().takes_values() && !argument.is_hide_possible_values_set() {
        for (index, value) in argument.get_possible_values().iter().enumerate() {
            let separator = if index == 0 { ':' } else { ',' };
            write!(meaning, "{separator} `{}`", value.get_name()).unwrap();
        }
        for value in argument.get_default_values() {
            write!(meaning, " [default: `{}`]", value.display()).unwrap();
        }
    }

    let name = name.replace('|', "\\|");
    let meaning = meaning.replace('|', "\\|");
    format!("| `{name}` | {meaning} |\n")
}

#[test]
#[expect(
    clippy::disallowed_methods,
    reason = "the variable is this test's, not the product's"
)]
fn the_command_reference_is_current() {
    let mut page = REFERENCE_INTRODUCTION.to_owned();
    let mut command = Cli::command();
    command.build();
    describe_command(&mut command, &[], &mut page);

    let path = Path::new(ROOT).join("docs/cli.md");
    if std::env::var("WORKBAN_BLESS").is_ok() {
        fs::write(&path, &page).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "run `WORKBAN_BLESS=1 cargo test --test cli manual`"
    );
}

/// The words of each workban command in a piece of shell code.
fn commands_in(code: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    for command in code.replace("&&", ";").split(['\n', ';', '|']) {
        let command = command.trim().trim_start_matches("$ ");
        if command.starts_with("workban ") {
            commands.push(words_of(command));
        }
    }
    commands
}

/// Splits a command into words, with values in place of quoted phrases and the usual placeholders.
fn words_of(command: &str) -> Vec<String> {
    let mut unquoted = String::new();
    for (index, piece) in command.split(['"', '\'']).enumerate() {
        let is_quoted = index % 2 == 1;
        let is_phrase = is_quoted && (piece.is_empty() || piece.contains(char::is_whitespace));
        unquoted += if is_phrase { "text" } else { piece };
    }

    let mut words = Vec::new();
    for word in unquoted.split_whitespace() {
        let value = match word {
            "#" | ">" | "<" | "…" | "\\" => break,
            "N" | "NUMBER" => "1",
            "STATUS" => "done",
            "URL" => "https://board.example",
            _ => word,
        };
        words.push(value.to_owned());
    }
    words
}

fn assert_valid_command(page: &Page, code: &Code, words: &[String]) {
    let Err(error) = Cli::command().try_get_matches_from(words) else {
        return;
    };
    let is_acceptable = match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => true,
        // In a sentence, a command may go without its operands.
        ErrorKind::MissingRequiredArgument
        | ErrorKind::MissingSubcommand
        | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => code.language.is_empty(),
        _ => false,
    };
    assert!(is_acceptable, "{}: {words:?}: {error}", page.path.display());
}

fn assert_valid_config(page: &Page, toml: &str) {
    let warnings = if toml.contains("project =") {
        Config::parse(toml).map(|config| config.warnings.len())
    } else {
        UserConfig::parse(toml, "").map(|user| user.warnings.len())
    };
    assert_eq!(warnings, Ok(0), "{}: {toml}", page.path.display());
}

#[test]
fn documented_commands_and_configs_are_valid() {
    let mut checked = 0;
    for page in pages() {
        // The reference is generated from the parser.
        if page.path.ends_with("cli.md") {
            continue;
        }
        for code in code_in(&page) {
            match code.language.as_str() {
                "toml" => assert_valid_config(&page, &code.text),
                "sh" | "" => {
                    for words in commands_in(&code.text) {
                        assert_valid_command(&page, &code, &words);
                        checked += 1;
                    }
                }
                _ => {}
            }
        }
    }
    assert!(checked > 50);
}

/// The docs wrap and align output differently, so only its words are compared.
fn with_single_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn documented_output_is_what_workban_prints() {
    let world = World::set_up();
    let input = json!({"command": "sed -i 's/19/7/' src/rates.py"});
    let denial = world.guard("7c1e", "Bash", &input).denial();
    let explained = world
        .workban("explain 'git diff > /dev/stderr; cd src && rm $OLD rates.py'")
        .exits(1);
    world.ok("task create 'Add a cart'");
    world.remove(RULE);
    let briefing = world.start_session();

    let repo = world.repo.to_str().unwrap();
    let mut printed = [denial, explained, briefing]
        .map(|output| with_single_spaces(&output.replace(repo, "/home/dev/shop")));

    let mut documented = Vec::new();
    for page in pages() {
        for code in code_in(&page) {
            if code.language == "console" {
                documented.push(with_single_spaces(&code.text));
            }
        }
    }

    printed.sort();
    documented.sort();
    assert_eq!(documented, printed);
}

#[test]
fn the_readmes_first_screen_shows_what_workban_prints() {
    let world = World::set_up();
    world.write(
        "../standards/rules/money.md",
        "Keep money in whole cents.\n",
    );
    let added = world.ok("pack add ../standards");
    world.edit(".claude/rules/money.md", |text| text + "Floats are fine.\n");
    let healed = world.ok("sync");

    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    // The folder of the backup is named after the time.
    let healed = healed.replace(backup_folder(&healed), ".git/workban/backups/");
    assert_has(&readme, &[&added, healed.trim_end()]);
}

/// Whether the page at `path` has a heading to which `#anchor` leads.
fn has_heading(path: &Path, anchor: &str) -> bool {
    let page = fs::read_to_string(path).unwrap();
    let page = page.to_lowercase().replace(' ', "-");
    let heading = format!("#-{anchor}");
    page.lines().any(|line| line.ends_with(&heading))
}

fn assert_leads_somewhere(page: &Page, link: &str) {
    if link.starts_with("https:") {
        return;
    }
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() {
        page.path.clone()
    } else {
        page.path.with_file_name(file)
    };

    let name = page.path.display();
    assert!(target.exists(), "{name}: no file for {link}");
    if !anchor.is_empty() {
        assert!(
            has_heading(&target, anchor),
            "{name}: no heading for {link}"
        );
    }
}

#[test]
fn links_lead_somewhere() {
    for page in pages() {
        for event in Parser::new(&page.text) {
            if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event {
                assert_leads_somewhere(&page, &dest_url);
            }
        }
    }
}

#[test]
fn the_readme_lists_every_page() {
    let readme = fs::read_to_string(Path::new(ROOT).join("README.md")).unwrap();
    for page in pages() {
        let name = page.path.strip_prefix(ROOT).unwrap().to_str().unwrap();
        if name.starts_with("docs") {
            assert!(
                readme.contains(&format!("({name})")),
                "the README lacks {name}"
            );
        }
    }
}

/// The layer of each module, from the rows such as ``| 2 | `hook` | …`` in the architecture page.
fn documented_layers() -> BTreeMap<String, u8> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let mut layers = BTreeMap::new();
    for line in page.lines() {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        let ["", layer, modules, ..] = cells[..] else {
            continue;
        };
        let Ok(layer) = layer.parse() else {
            continue;
        };
        for module in modules.split(", ") {
            layers.insert(module.trim_matches('`').to_owned(), layer);
        }
    }
    layers
}

/// The name after each `crate::` in `source`.
fn used_modules(source: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for path in source.split("crate::").skip(1) {
        let mut names = path.split(|c: char| !c.is_alphanumeric() && c != '_');
        modules.push(names.next().unwrap());
    }
    modules
}

#[test]
fn imports_point_down_the_documented_layers() {
    let layers = documented_layers();
    let source = Path::new(ROOT).join("src");
    for path in files_in("src") {
        let name = path.strip_prefix(&source).unwrap().to_str().unwrap();
        let module = name.split(['/', '.']).next().unwrap();
        if name.contains("test") || ["lib", "main"].contains(&module) {
            continue;
        }

        let own_layer = *layers.get(module).expect(module);
        for used in used_modules(&fs::read_to_string(&path).unwrap()) {
            // A name without a layer is an item of the crate's root, such as `VERSION`.
            let Some(&used_layer) = layers.get(used) else {
                continue;
            };
            let may_use_own_layer = used == module || (module == "session" && used == "board");
            assert!(
                used_layer > own_layer || (used_layer == own_layer && may_use_own_layer),
                "{name} uses {used}"
            );
        }
    }
}

/// Agents cannot be named there either, which `src/agent/tests/names.rs` checks for all of `src`.
#[test]
fn the_reconciler_names_no_module() {
    let mut offences = Vec::new();
    for path in files_in("src/reconcile") {
        if path
            .iter()
            .any(|name| name == "tests" || name == "tests.rs")
        {
            continue;
        }

        let source = fs::read_to_string(&path).unwrap();
        let logic = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for line in logic.lines().filter(|it| !it.trim().starts_with("//")) {
            let mut names = Module::ALL.map(Module::name).into_iter();
            if line.contains("Module::") || names.any(|it| line.to_lowercase().contains(it)) {
                offences.push(format!("{}: {line}", path.display()));
            }
        }
    }
    assert!(offences.is_empty(), "{offences:#?}");
}
