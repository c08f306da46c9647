//! `Effect`: what a row says that its program does, once the options have been dealt with.

use crate::guard::call::Call;
use crate::guard::call::args::{Args, or_default};
use crate::guard::host::Entry;
use crate::guard::trace::Reach;

#[derive(Clone, Copy)]
pub enum Effect {
    Writes(Target),
    /// Runs the command that begins at the operand with this index.
    RunsCommandAt(usize),
    Custom(fn(&mut Call, &Args)),
}

/// What a program writes, besides the values of its output options. Operands count from 0, after
/// the subcommand.
#[derive(Clone, Copy)]
pub enum Target {
    /// Nothing else, like `pandoc -o FILE`.
    OutputOptionsOnly,
    /// Files in its working directory that the command does not name, like `npm install`.
    WorkingDirectory,
    /// Like `rm FILE...`.
    EachOperand(Reach),
    /// Like `rename EXPRESSION FILE...`.
    EachOperandAfterFirst(Reach),
    /// The operand with this index if there is one, like `xxd INPUT [OUTPUT]`.
    Operand(usize),
    /// The operand with this index or else this path, like `uv venv [DIRECTORY]`.
    OperandOr(usize, &'static str),
    /// Everything in its operands, or in its working directory if it has none, like `ruff format`.
    OperandsOrWorkingDirectory,
    /// Its dependencies and no lock file, like `npm ci`.
    Dependencies,
    /// Its dependencies, and a lock file unless it has one of these options, like `bundle install`.
    LockFileUnless(&'static str),
    /// Its dependencies, and this lock file if that is missing, like `poetry install`.
    LockFileIfMissing(&'static str),
}

impl Effect {
    pub fn apply(self, call: &mut Call, args: &Args) {
        match self {
            Self::Writes(target) => target.write(call, args),
            Self::RunsCommandAt(index) => call.run(args.operands_from(index)),
            Self::Custom(analyse) => analyse(call, args),
        }
    }
}

impl Target {
    fn write(self, call: &mut Call, args: &Args) {
        match self {
            Self::OutputOptionsOnly => {}
            Self::EachOperand(reach) => call.write_all(&args.operands, reach),
            Self::EachOperandAfterFirst(reach) => call.write_all(args.operands_from(1), reach),
            Self::Operand(index) => {
                if let Some(operand) = args.operands.get(index) {
                    call.write_unless_stdout(operand, Reach::Content);
                }
            }
            Self::OperandOr(index, default) => {
                call.write(args.operand_or(index, default), Reach::Content);
            }
            Self::OperandsOrWorkingDirectory => {
                call.write_all(or_default(&args.operands, "."), Reach::Tree);
            }
            Self::Dependencies => call.install_locked(),
            // An operand would be a package to add.
            Self::LockFileUnless(options) if args.is_on(options) && args.operands.is_empty() => {
                call.install_locked();
            }
            Self::LockFileIfMissing(name) if call.entry(&name.into()) == Entry::File => {
                call.install_locked();
            }
            Self::WorkingDirectory | Self::LockFileUnless(_) | Self::LockFileIfMissing(_) => {
                call.write_working_directory();
            }
        }
    }
}
