//! Decides which script files are followed, and finds the file of a Python module.

use crate::guard::partial_text::Text;
use crate::guard::project_file::{self, ProjectFile};
use crate::guard::trace::Trace;

/// What lies in these folders is installed, and is not the project's own.
const INSTALLED: [&str; 3] = ["/node_modules/", "/site-packages/", "/.venv/"];
/// A script that knows one of these options is taken to only read when it is given it. Its own way
/// of parsing them is often more than can be followed.
const READ_ONLY_OPTIONS: &str = "--check --check-only --dry-run --verify --list --version";

/// Reads the script at `path`, unless it is not the project's or `arguments` ask it not to write.
pub fn read(trace: &mut Trace, cwd: &Text, path: &Text, arguments: &[Text]) -> Option<ProjectFile> {
    let whole_path = cwd.join_path(path);
    let is_installed = INSTALLED.iter().any(|folder| whole_path.contains(*folder));
    if is_installed || arguments.iter().any(|word| word == "--help") {
        return None;
    }

    let file = project_file::read(trace, cwd, path)?;
    for (index, argument) in arguments.iter().enumerate() {
        // With a value, `--version` chooses one.
        let has_value = argument == "--version" && index + 1 < arguments.len();
        if argument.is_one_of(READ_ONLY_OPTIONS)
            && !has_value
            && file.text.contains(argument.known()?)
        {
            return None;
        }
    }

    // A compiled program is no script.
    if file.text.contains('\0') {
        return None;
    }
    Some(file)
}

/// The program that reads the language which the `#!` line of `file` names, if the guard reads it.
pub fn interpreter(file: &ProjectFile) -> Option<&'static str> {
    let first_line = file.text.lines().next().unwrap_or_default();
    let Some(line) = first_line.strip_prefix("#!") else {
        // A shell runs a file without that line itself.
        let name = file.path.file_name();
        return (name.ends_with(".sh") || !name.contains('.')).then_some("sh");
    };

    // The interpreter may come after `env` and its options, or after a runner such as `npx`.
    for word in line.split_whitespace() {
        let name = word.rsplit('/').next().unwrap_or(word);
        match name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" => return Some("sh"),
            "python" | "pypy" | "uv" => return Some("python"),
            "node" | "bun" | "deno" | "tsx" | "ts-node" | "zx" => return Some("node"),
            "pwsh" => return Some("pwsh"),
            _ => {}
        }
    }
    None
}

/// The file that `python -m module` runs, if the project has it here or in `src`.
pub fn python_module(trace: &Trace, cwd: &Text, module: &Text) -> Option<Text> {
    let path = module.replace('.', "/");
    for folder in ["./", "./src/"] {
        for ending in ["/__main__.py", ".py"] {
            let file = Text::from(folder) + &path + ending;
            if project_file::exists(trace, cwd, &file) {
                return Some(file);
            }
        }
    }
    None
}
