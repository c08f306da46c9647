//! The readers of `package.json`, mise, just and make.
//!
//! An input is a project as in `tests/data/guard/tasks`: `-- PATH` starts a file, and `$ COMMAND`
//! is a command to analyse.
#![no_main]

use libfuzzer_sys::fuzz_target;
use workban::agent::event::Action;
use workban::guard::Place;
use workban_fuzz::files_in;
use workban_fuzz::project::{EMPTY, Project};

fuzz_target!(|input: &str| {
    let lines = input.split_inclusive('\n');
    let (commands, files): (Vec<&str>, Vec<&str>) = lines.partition(|it| it.starts_with("$ "));

    let project = Project::empty();
    for (path, text) in files_in(&files.concat()) {
        project.add_file(path, &text);
    }
    for command in commands.iter().map(|line| &line[2..]) {
        if is_unreadable(&project, command) {
            let is_own_fault = EMPTY.with(|empty| is_unreadable(empty, command));
            assert!(
                is_own_fault,
                "the project's files made {command:?} unreadable"
            );
        }
    }
});

fn is_unreadable(project: &Project, command: &str) -> bool {
    let writes = project.writes(Action::Shell(command.to_owned()));
    writes
        .iter()
        .any(|write| matches!(write.place, Place::Unreadable(_)))
}
