//! Reads a project's own tasks and scripts, and turns them into code for the evaluator.
//!
//! `project_file` finds and reads a file of the project. `Trace::follow` then evaluates its code as
//! one step of a chain, in which only a write that is certain counts. Each module here reads one
//! kind of file, and the rows of `programs` say which command runs what.

pub mod interpreter;
pub mod just;
pub mod make;
pub mod mise;
pub mod package;
pub mod script_files;
pub mod task_files;
pub mod workspace;
