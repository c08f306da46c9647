//! workban's own text and hook entries: a pack in `embedded/` for each module, and one for the core.

use include_dir::{Dir, DirEntry, include_dir};

use super::{File, Files, Item, Kind, Pack};
use crate::base::config::packs::PackConfig;
use crate::base::config::{Module, Modules};

/// The name of the pack that all of these make together.
pub const NAME: &str = "workban";

static CORE: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/core");
static TASKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/tasks");
static GUARD: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/guard");
static REPORTING: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/reporting");
/// The guard's call before each tool shows that a wait for approval is over. Without it, `reporting`
/// needs a call of its own.
static REPORTING_WITHOUT_GUARD: Dir =
    include_dir!("$CARGO_MANIFEST_DIR/embedded/reporting/without-guard");

/// Returns what the core and `modules` bring, with all their hooks as one item.
pub fn of(modules: &Modules) -> Pack {
    let mut folders = vec![&CORE];
    let on = Module::ALL.into_iter().filter(|it| modules.has(*it));
    folders.extend(on.map(folder_of));
    if modules.has(Module::Reporting) && !modules.has(Module::Guard) {
        folders.push(&REPORTING_WITHOUT_GUARD);
    }

    let mut pack = load(folders[0]);
    for item in folders[1..].iter().flat_map(|folder| load(folder).items) {
        let hooks = pack.items.iter_mut().find(|it| it.kind() == Kind::Hooks);
        match (item, hooks) {
            (Item::Hooks(more), Some(Item::Hooks(hooks))) => hooks.extend(more),
            (item, _) => pack.items.push(item),
        }
    }
    pack
}

/// Returns what one module brings.
pub fn of_module(module: Module) -> Pack {
    load(folder_of(module))
}

fn folder_of(module: Module) -> &'static Dir<'static> {
    match module {
        Module::Tasks => &TASKS,
        Module::Guard => &GUARD,
        Module::Reporting => &REPORTING,
    }
}

fn load(folder: &Dir) -> Pack {
    let mut files = Files::new();
    add_files(folder, &mut files);
    Pack::load(NAME, files, &PackConfig::default()).expect("the built-in packs are valid")
}

fn add_files(folder: &Dir, files: &mut Files) {
    for entry in folder.entries() {
        match entry {
            DirEntry::Dir(inner) => add_files(inner, files),
            DirEntry::File(embedded) => {
                let file = File {
                    content: embedded.contents().to_vec().into(),
                    is_executable: false,
                };
                files.insert(embedded.path().to_string_lossy().replace('\\', "/"), file);
            }
        }
    }
}
