//! workban's own commands: those that start a task, and those that change the repo's set-up.

use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::programs::effect::Target::WorkingDirectory;
use crate::guard::programs::row::{Program, Row, program};

const WORKBAN: Program = program("workban")
    .value_options("--agent --session --description -d")
    .directory_options("-C")
    .unless("-h");

pub const ROWS: &[Row] = &[
    WORKBAN
        .subcommands("task:start task:claim")
        .custom(start_task),
    WORKBAN
        .subcommands("task:create")
        .only_with("--start")
        .custom(start_task),
    WORKBAN
        .subcommands("init uninstall")
        .writes(WorkingDirectory),
    WORKBAN
        .subcommands("pack:add pack:new pack:update pack:remove")
        .unless("-h --check --global")
        .writes(WorkingDirectory),
];

fn start_task(call: &mut Call, _: &Args) {
    call.trace.start_task();
}
