//! No module outside `agent/` may depend on a client's name.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use super::tiny;
use crate::agent::Agent;

/// Returns the lines of code that name a client. Comments and a file's tests may do so.
fn lines_that_name_a_client(source: &str) -> Vec<&str> {
    let logic = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let mut found = Vec::new();
    for line in logic.lines().map(str::trim) {
        let is_comment = ["//", "/*", "*", "<!--", "--"]
            .iter()
            .any(|start| line.starts_with(start));
        let names_client = Agent::ALL
            .iter()
            .any(|agent| agent.name() != tiny::NAME && line.to_lowercase().contains(agent.name()));
        if names_client && !is_comment {
            found.push(line);
        }
    }
    found
}

#[test]
fn the_search_tells_logic_from_comments_and_tests() {
    let source = "// Codex does this.\nif name == \"Codex\" {}\n#[cfg(test)]\nmod tests { claude }";
    assert_eq!(
        lines_that_name_a_client(source),
        ["if name == \"Codex\" {}"]
    );
}

#[test]
fn no_client_is_named_outside_its_adapter() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files_read = 0;
    let mut offences = Vec::new();

    for folder in ["src", "embedded/page"] {
        for entry in WalkDir::new(root.join(folder)) {
            let entry = entry.unwrap();
            let path = entry.path().strip_prefix(root).unwrap();
            let is_test = path
                .iter()
                .any(|name| name == "tests" || name == "tests.rs");
            // Some models have the name of their vendor's client, and a pack's layout is one client's.
            let may_name =
                ["src/agent", "src/board/prices", "src/pack"].map(|it| path.starts_with(it));
            if !entry.file_type().is_file() || is_test || may_name.contains(&true) {
                continue;
            }

            files_read += 1;
            let source = fs::read_to_string(entry.path()).unwrap();
            for line in lines_that_name_a_client(&source) {
                offences.push(format!("{}: {line}", path.display()));
            }
        }
    }

    assert!(files_read > 100, "only {files_read} files were read");
    assert!(offences.is_empty(), "{offences:#?}");
}
