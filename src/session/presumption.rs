//! Which modules a team has chosen, as far as a config that cannot be used still tells.

use std::path::Path;

use crate::base::config::{self, CONFIG_FILE, Module, modules};
use crate::base::repo::Repo;
use crate::base::{fs, text};

/// Whether the work tree's config seems to have `module` on, whatever else is wrong with it.
pub fn in_repo(repo: &Repo, module: Module) -> bool {
    in_file(&repo.root.join(config::file_name(repo)), module)
}

/// The same for the nearest config at or above `directory`.
pub fn around(directory: &Path, module: Module) -> bool {
    let mut files = directory.ancestors().map(|folder| folder.join(CONFIG_FILE));
    let nearest = files.find(|file| file.exists());
    nearest.is_none_or(|file| in_file(&file, module))
}

fn in_file(file: &Path, module: Module) -> bool {
    let bytes = fs::read_regular_file(file).unwrap_or_default();
    in_text(&String::from_utf8_lossy(&bytes), module)
}

/// A module is on unless there is a list without it. A merge conflict can leave two lists.
fn in_text(config: &str, module: Module) -> bool {
    let lines = text::without_bom(config).lines();
    let mut code = lines.map(|line| line.split('#').next().unwrap_or_default().trim());

    let mut has_list = false;
    while let Some(first) = code.next() {
        if first.split('=').next().map(str::trim) != Some(modules::KEY) {
            continue;
        }
        has_list = true;
        for line in std::iter::once(first).chain(code.by_ref()) {
            if line.to_ascii_lowercase().contains(module.name()) {
                return true;
            }
            if line.contains(']') {
                break;
            }
        }
    }
    !has_list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_broken_config_still_tells_whether_the_guard_is_meant() {
        for (config, expected) in [
            ("project = shop", true),
            ("# modules = []\nproject = shop", true),
            ("\u{feff}modules = [] # no guard\r\n[guard\r\n", false),
            ("modules = [\n'tasks',\n'Guard',\n]\n=", true),
            ("modules = ['reportng']\n[guard]", false),
            ("modules = []\n=======\nmodules = ['tasks', 'guard']", true),
        ] {
            assert_eq!(in_text(config, Module::Guard), expected, "{config}");
        }
    }
}
