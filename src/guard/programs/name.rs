//! Turns the first word of a command into the name under which the table lists the program.

use crate::guard::partial_text::Text;
use crate::guard::path::Flavor;
use crate::guard::strings::listed;

/// The programs that are also installed with a version in their name, such as `python3.12`.
const VERSIONED: &str = "python pypy pip perl ruby php clang-format clang-tidy gcc g++ clang";
/// The wrappers that a project keeps for its build tool. They act as the tool does.
const BUILD_WRAPPERS: &str = "gradlew gradlew.bat mvnw mvnw.cmd";

/// The name without directory, package scope, version and Windows extension.
///
/// It is empty if it is unknown. It is also empty for a project's own script, since
/// `./scripts/install` is not the `install` of the table.
pub fn in_table(program: &Text, flavor: Flavor) -> String {
    let Some(file) = installed_file(program, flavor) else {
        return String::new();
    };
    let Some(file) = file.known() else {
        return String::new();
    };

    let name = match file.rsplit_once('.') {
        Some((stem, "exe" | "cmd" | "bat")) => stem,
        _ => file,
    };
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
    if listed(VERSIONED, unversioned) {
        unversioned.to_owned()
    } else {
        name.to_owned()
    }
}

/// The file name of an installed program, or of the program in a package that `npx` runs.
fn installed_file(program: &Text, flavor: Flavor) -> Option<Text> {
    // A package may be pinned to a version, as in `prettier@3`.
    let Some((directory, file)) = program.rsplit_once(['/', '\\']) else {
        return Some(flavor.fold_case(program.before('@')));
    };
    // The folder keeps its case, which tells Python's `Scripts` from a project's `scripts`.
    let file = flavor.fold_case(file);
    let name = file.before('@');

    // `@biomejs/biome` holds `biome`, and `@tailwindcss/cli` holds `tailwindcss`.
    if let Some(scope) = directory.strip_prefix('@') {
        return Some(if name == "cli" { scope } else { name });
    }

    let is_installed = directory.ends_with("bin")
        || directory.ends_with("Scripts")
        || file.after_last('.') == "exe"
        || file.is_one_of(BUILD_WRAPPERS);
    is_installed.then_some(name)
}
