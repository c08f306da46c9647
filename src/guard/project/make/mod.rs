//! Follows GNU make: finds the makefile, and splits the command line into variables and goals.
//!
//! `reader` collects the rules, and `update` evaluates the recipes that the goals need. Both expand
//! references with `expand`, which keeps the `variables` and applies the `functions`.

mod expand;
mod functions;
mod reader;
mod update;
mod variables;

use makefile_lossless::AssignmentOperator;

use self::expand::{Assignment, Expander};
use self::reader::{Reader, Rules};
use self::update::Updater;
use self::variables::{Origin, Variable};
use crate::guard::call::Call;
use crate::guard::call::args::Args;
use crate::guard::partial_text::Text;
use crate::guard::project_file;
use crate::guard::write::Step;

const MAKEFILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
/// Hands the assignments of the command line on to a make that a recipe starts.
const INHERITED_ASSIGNMENTS: &str = "MAKEOVERRIDES";

/// `make [NAME=VALUE | GOAL]...`
pub fn run(call: &mut Call, args: &Args) {
    let inherited = call.process.variables.get(INHERITED_ASSIGNMENTS);
    let mut assignments = inherited.unwrap_or_default().to_vec();
    let mut goals = Vec::new();
    for operand in &args.operands {
        // `-j` and `-l` take the next word only if that is a number.
        let is_limit = args.has("-j --jobs -l --load-average") && operand.parse::<f64>().is_some();
        if operand.contains('=') {
            assignments.push(operand.clone());
        } else if !is_limit {
            goals.push(operand.clone());
        }
    }
    call.process
        .variables
        .set_list(INHERITED_ASSIGNMENTS, assignments.clone());

    if args.has("-t --touch -E --eval") || follow(call, args, &assignments, goals).is_none() {
        call.trace.note_opaque();
    }
}

/// Returns `None` if there is no makefile that can be read.
fn follow(call: &mut Call, args: &Args, assignments: &[Text], mut goals: Vec<Text>) -> Option<()> {
    let mut paths: Vec<Text> = args.values("-f --file --makefile").cloned().collect();
    if paths.is_empty() {
        let mut names = MAKEFILE_NAMES.into_iter().map(Text::from);
        paths.push(names.find(|name| project_file::exists(call.trace, &call.process.cwd, name))?);
    }

    let mut expander = Expander::default();
    for (name, value) in [
        ("CURDIR", call.real_path(&".".into())),
        ("PWD", call.process.cwd.clone()),
        ("MAKECMDGOALS", Text::join(&goals, " ")),
        ("MAKEFILE_LIST", Text::default()),
        (".DEFAULT_GOAL", Text::default()),
        ("SHELL", "sh".into()),
        (".SHELLFLAGS", "-c".into()),
    ] {
        expander.variables.set(name, Variable::simple(value));
    }

    // To read a makefile is to run its `$(shell …)`, so that is a step of its own.
    let step = Step {
        file: paths[0].for_people(),
        task: None,
    };
    let mut rules = None;
    call.follow(step, |call| {
        for assignment in assignments.iter().filter_map(parse_assignment) {
            expander.assign(call, &assignment);
        }
        rules = read(call, &mut expander, &paths);
        if goals.is_empty() {
            goals = expander.words(call, "$(.DEFAULT_GOAL)");
        }
    });

    let rules = rules?;
    let mut updater = Updater::new(&rules, expander, args.has("-B --always-make"));
    for goal in &goals {
        updater.update_goal(call, goal);
    }
    Some(())
}

fn read(call: &mut Call, expander: &mut Expander, paths: &[Text]) -> Option<Rules> {
    let mut reader = Reader::new(expander);
    for path in paths {
        let file = call.read_file(path)?;
        reader.read(call, path, file)?;
    }
    Some(reader.into_rules())
}

/// Reads `NAME=VALUE`, also with one of the operators `:=`, `+=` and `?=`.
fn parse_assignment(word: &Text) -> Option<Assignment> {
    let (left, value) = word.split_once('=')?;
    let left = left.known()?;
    let name = left.trim_end_matches([':', '+', '?']);
    let operator: AssignmentOperator = format!("{}=", &left[name.len()..]).parse().ok()?;

    Some(Assignment {
        name: name.trim().to_owned(),
        operator,
        value,
        origin: Origin::CommandLine,
        is_exported: true,
    })
}
