//! The record of one analysis: the writes found so far, and how much more work it may do.
//!
//! The shell, the programs and the scripts all report to the same `Trace`.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use super::budget::{
    self, COMMAND_BUDGET, NODE_COST, PARSED_BYTE_COST, PROJECT_TIMEOUT, Pass, SEARCH_COST,
    STEP_COST, TIMEOUT,
};
use super::disk::{Disk, LastLink};
use super::host::{Entry, Machine};
use super::ignored::InWorkTree;
use super::partial_text::{Text, Unknown};
use super::path::Absolute;
use super::place::{self, Extent};
use super::process::Process;
use super::write::{Analysis, Limit, Place, Step, Write};

/// How deep commands, substitutions and scripts may nest.
pub const MAX_DEPTH: usize = 64;
/// How many tasks and scripts may run within each other.
const MAX_CHAIN_LENGTH: usize = 16;
/// How often one step may be in a chain. A script may call itself with other arguments.
const MAX_REPEATS: usize = 2;
/// How deep followed code may nest in a quick pass.
const MAX_QUICK_DEPTH: usize = 24;
const MAX_LISTED_WRITES: usize = 100;

/// Analyses one program with its arguments, and returns what it prints.
///
/// Programs run code, and code runs programs. The trace is handed the way back to the programs, so
/// that the evaluators need not import their table, which imports them.
pub type RunProgram = fn(&mut Trace, &[Text], &Process) -> Text;

/// What a write does to its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Creates or changes the file, or the file that a link points to, as `>` does.
    Content,
    /// As `Content`, and changes everything below it, as `chmod -R` does.
    Tree,
    /// Replaces the name itself, even if that is a link, as `ln -f` does.
    Name,
    /// Removes the name and everything below it, as `rm -r` does.
    Removal,
    /// Creates it unless it is there, as `mkdir -p` does.
    IfAbsent,
}

impl Reach {
    fn last_link(self) -> LastLink {
        match self {
            Self::Name | Self::Removal => LastLink::Keep,
            Self::Content | Self::Tree | Self::IfAbsent => LastLink::Follow,
        }
    }

    fn extent(self) -> Extent {
        match self {
            Self::Tree | Self::Removal => Extent::Tree,
            Self::Content | Self::Name | Self::IfAbsent => Extent::Path,
        }
    }
}

/// What output into a file does to the content that is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenMode {
    Truncate,
    Append,
}

/// Where a write lands.
struct Location {
    path: Text,
    place: Place,
}

/// What is needed to end a step of the chain.
#[derive(Clone, Copy)]
pub struct BegunStep {
    depth: usize,
}

#[expect(clippy::struct_excessive_bools, reason = "each is an independent fact")]
pub struct Trace<'a> {
    pub machine: &'a dyn Machine,
    pub disk: Disk<'a>,
    pub commits_in: BTreeSet<String>,
    run_program: RunProgram,
    writes: Vec<Write>,
    opaque_count: usize,
    may_write_more: bool,
    skips_audit: bool,
    has_started_task: bool,
    depth: usize,
    budget: usize,
    /// The tasks and scripts that are being followed. It is empty in the command's own code.
    chain: Vec<Step>,
    project_budget: usize,
    pass: Pass,
    needs_full_pass: bool,
}

impl<'a> Trace<'a> {
    pub fn new(machine: &'a dyn Machine, run_program: RunProgram, pass: Pass) -> Self {
        Self {
            machine,
            disk: Disk::new(machine),
            commits_in: BTreeSet::new(),
            run_program,
            writes: Vec::new(),
            opaque_count: 0,
            may_write_more: false,
            skips_audit: false,
            has_started_task: false,
            depth: 0,
            budget: COMMAND_BUDGET,
            chain: Vec::new(),
            project_budget: pass.project_budget(),
            pass,
            needs_full_pass: false,
        }
    }

    pub fn into_analysis(self) -> Analysis {
        Analysis {
            writes: self.writes,
            is_opaque: self.opaque_count > 0 || self.may_write_more,
            skips_audit: self.skips_audit,
            commits_in: self.commits_in,
            needs_full_pass: self.needs_full_pass,
        }
    }

    pub fn run_program(&mut self, command: &[Text], process: &Process) -> Text {
        (self.run_program)(self, command, process)
    }

    /// Evaluates the project's own code in `body`, as one more step of the chain.
    ///
    /// Returns `None` if the step closes a cycle, is over a limit, or makes a parser panic.
    pub fn follow<T>(&mut self, step: Step, body: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let begun = self.begin_step(step)?;
        let result = panic::catch_unwind(AssertUnwindSafe(|| body(self)));
        self.end_step(begun, result)
    }

    /// The first half of `follow`. If this gives a value, `end_step` must follow.
    pub fn begin_step(&mut self, step: Step) -> Option<BegunStep> {
        let repeats = self.chain.iter().filter(|other| **other == step).count();
        if repeats >= MAX_REPEATS || self.chain.len() >= MAX_CHAIN_LENGTH || self.is_settled() {
            self.note_opaque();
            return None;
        }
        if !self.spend_on_project(0) {
            return None;
        }

        // Followed code is read only for what is certain, so the audit always looks after it.
        self.note_may_write_more();
        self.chain.push(step);
        Some(BegunStep { depth: self.depth })
    }

    /// The second half of `follow`, which takes the result of code that may have panicked.
    pub fn end_step<T>(&mut self, begun: BegunStep, result: thread::Result<T>) -> Option<T> {
        self.chain.pop();
        if result.is_err() {
            self.depth = begun.depth;
            self.note_opaque();
        }
        result.ok()
    }

    /// The task or script whose code is at hand, or `None` in the command's own.
    pub fn current_step(&self) -> Option<&Step> {
        self.chain.last()
    }

    /// As `note_opaque`, for a program whose command line was read, but which may do more than that.
    pub fn note_may_write_more(&mut self) {
        self.may_write_more = true;
    }

    /// How often `note_opaque` was called, so that a caller can tell whether some code was read.
    pub fn opaque_count(&self) -> usize {
        self.opaque_count
    }

    /// Whether the code at hand is the project's, and not the command's own.
    pub fn is_following(&self) -> bool {
        !self.chain.is_empty()
    }

    /// Records that the command may write what the trace does not show. That needs no task, but the
    /// audit then looks at the work tree after the call.
    pub fn note_opaque(&mut self) {
        self.opaque_count += 1;
    }

    /// Records that the audit could not tell the command's free changes from others.
    pub fn skip_audit(&mut self) {
        self.skips_audit = true;
    }

    /// Records that the command starts a task, so that its later writes need none.
    pub fn start_task(&mut self) {
        self.has_started_task = true;
    }

    /// Records that the program, function or operator `by` writes `target`, as seen from `cwd`.
    pub fn write(&mut self, by: &str, cwd: &Text, target: &Text, reach: Reach) {
        if let Some(location) = self.locate(cwd, target, reach, reach == Reach::Removal) {
            self.record(by, &location.path, location.place);
        }
    }

    /// As `write`, but only an absolute path can be outside the repo, since a script can change
    /// its directory in ways that are not followed.
    pub fn write_from_script(&mut self, by: &str, cwd: &Text, target: &Text, reach: Reach) {
        // A script's glob stands for names that it has listed, perhaps in another folder.
        let Some(location) = self.locate(cwd, target, reach, true) else {
            return;
        };

        let is_relative = self.machine.flavor().absolute(target).is_none();
        if is_relative && location.place == Place::Outside {
            self.record(by, target, Place::RelativeInScript);
        } else {
            self.record(by, &location.path, location.place);
        }
    }

    /// Records an install in `cwd` that writes only the folders of dependencies, and no lock file.
    pub fn install_locked(&mut self, by: &str, cwd: &Text) {
        let Some(mut location) = self.locate(cwd, &".".into(), Reach::Content, false) else {
            return;
        };

        if self.frees_ignored() && matches!(location.place, Place::Inside | Place::Unresolved) {
            // Packages may run code of their own when they are installed.
            self.note_opaque();
            location.place = Place::Dependencies;
        }
        self.record(by, &location.path, location.place);
    }

    /// Remembers the `output` that went into `file`, in case the command goes on to run the file.
    /// The write itself is recorded by `write`.
    pub fn store_output(&mut self, cwd: &Text, file: &Text, output: &Text, mode: OpenMode) {
        if file.is_empty() || file.starts_with("/dev/") {
            return;
        }

        let earlier = self.disk.content(cwd, file);
        if earlier.is_none() && *output == Unknown::Any {
            return;
        }

        let kept = match mode {
            OpenMode::Append => earlier.unwrap_or_default(),
            OpenMode::Truncate => Text::default(),
        };
        if self.spend(kept.size() + output.size()) {
            self.disk.set_content(cwd, file, kept + output);
        }
    }

    /// Records that the code cannot be followed. In the command's own, that counts as a write.
    pub fn give_up(&mut self, limit: Limit) {
        if self.is_following() {
            self.note_opaque();
        } else {
            self.record("", &Text::default(), Place::Unreadable(limit));
        }
    }

    /// Pays for one step on `bytes` of text. Once this is false, the trace has given up, and the
    /// caller must return without further work.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.pay(STEP_COST + bytes)
    }

    /// As `spend`, for `code` that is about to be parsed.
    pub fn spend_on_code(&mut self, code: &str) -> bool {
        if !self.is_following() {
            return self.spend(code.len());
        }

        if self.pass == Pass::Quick && !budget::is_small(code) {
            self.leave_to_full_pass();
            return false;
        }
        self.spend(code.len() * PARSED_BYTE_COST)
    }

    /// As `spend`, for work on the project's files. It never uses the command's own budget.
    pub fn spend_on_project(&mut self, bytes: usize) -> bool {
        self.pay_for_project(STEP_COST + bytes)
    }

    /// As `spend`, for one node of a syntax tree.
    pub fn spend_on_node(&mut self) -> bool {
        self.pay(NODE_COST)
    }

    /// Goes one level deeper, if the limits allow. If this is true, `leave` must follow.
    pub fn enter(&mut self) -> bool {
        if self.is_following() {
            let max_depth = match self.pass {
                Pass::Quick => MAX_QUICK_DEPTH,
                Pass::Full => MAX_DEPTH,
            };
            if self.depth > max_depth {
                self.leave_to_full_pass();
                return false;
            }
        } else if self.depth > MAX_DEPTH {
            self.give_up(Limit::Depth);
            self.budget = 0;
        }
        if !self.spend(0) {
            return false;
        }

        self.depth += 1;
        true
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    /// Finds where a write lands, and notes on the disk that its target exists from now on.
    /// Returns `None` if the write changes no file, or if the budget is spent.
    fn locate(
        &mut self,
        cwd: &Text,
        target: &Text,
        reach: Reach,
        must_match: bool,
    ) -> Option<Location> {
        if target.is_empty() || self.machine.flavor().is_device(target) {
            return None;
        }
        if !self.spend(cwd.size() + target.size()) {
            return None;
        }
        if reach == Reach::IfAbsent && self.disk.initial_entry(cwd, target) != Entry::Missing {
            return None;
        }

        let Some(resolved) = self.disk.resolve(cwd, target, reach.last_link()) else {
            let path = if target.starts_with(Unknown::Any) {
                target.clone()
            } else {
                cwd + "/" + target
            };
            return Some(Location {
                path,
                place: Place::Unresolved,
            });
        };

        let path = resolved.to_text();
        if reach == Reach::Removal {
            self.disk.add_removed(path.clone());
        } else {
            self.disk.add_created(path.clone());
        }
        Some(Location {
            path,
            place: self.classify(&resolved, reach, must_match),
        })
    }

    /// Git's rules are read only if they can change the verdict. With `must_match`, a glob in
    /// followed code counts only if it finds a file.
    fn classify(&mut self, path: &Absolute, reach: Reach, must_match: bool) -> Place {
        let place = place::classify(self.machine, path, reach.extent());
        if place != Place::Inside || !self.frees_ignored() || self.has_started_task {
            return place;
        }
        let Some(in_work_tree) = InWorkTree::find(self.machine, path) else {
            return place;
        };

        // A glob costs a search of the disk.
        let is_affordable = !path.to_text().is_glob() || self.spend_on_project(SEARCH_COST);
        if is_affordable && in_work_tree.is_ignored(self.machine) {
            return Place::Ignored;
        }
        if !self.is_following() {
            return Place::Inside;
        }

        let has_target = is_affordable
            && in_work_tree.is_resolved()
            && !(must_match && in_work_tree.matches_nothing(self.machine));
        if has_target {
            Place::Inside
        } else {
            Place::Unresolved
        }
    }

    /// Whether no further write could change the verdict or be listed.
    fn is_settled(&self) -> bool {
        self.writes.len() >= MAX_LISTED_WRITES && self.writes.iter().any(Write::needs_task)
    }

    fn frees_ignored(&self) -> bool {
        self.is_following() || self.machine.allows_ignored()
    }

    fn record(&mut self, by: &str, target: &Text, mut place: Place) {
        if self.is_following() && matches!(place, Place::Unresolved | Place::RelativeInScript) {
            self.note_opaque();
            place = Place::UnresolvedInProject;
        }

        let write = Write {
            by: by.to_owned(),
            target: target.for_people(),
            place,
            after_start: self.has_started_task,
            chain: self.chain.clone(),
        };

        // The first write that needs a task decides the verdict, so it is kept even in a full list.
        let decides = write.needs_task() && !self.writes.iter().any(Write::needs_task);
        let has_room = self.writes.len() < MAX_LISTED_WRITES;
        if decides || (has_room && !self.writes.contains(&write)) {
            self.writes.push(write);
        }
    }

    /// Notes that followed code is over a limit. Those of a quick pass are not the last word.
    fn leave_to_full_pass(&mut self) {
        self.note_opaque();
        self.needs_full_pass = self.pass == Pass::Quick;
    }

    fn pay_for_project(&mut self, cost: usize) -> bool {
        self.project_budget = self.project_budget.saturating_sub(cost);
        if self.project_budget == 0 || self.machine.elapsed() > PROJECT_TIMEOUT {
            self.project_budget = 0;
            self.leave_to_full_pass();
        }
        self.project_budget > 0
    }

    fn pay(&mut self, cost: usize) -> bool {
        if self.is_following() {
            return self.pay_for_project(cost);
        }
        if self.budget == 0 {
            return false;
        }

        self.budget = self.budget.saturating_sub(cost);
        if self.budget == 0 || self.machine.elapsed() > TIMEOUT {
            self.budget = 0;
            self.give_up(Limit::Effort);
        }
        self.budget > 0
    }
}
