//! Brings make's goals up to date: decides which recipes are certain to run, and evaluates them.
//!
//! A recipe is certain to run if its target is phony or missing, or if that of a prerequisite is.
//! Any other depends on the times of files, so it is left to the audit.

use std::collections::BTreeMap;

use super::expand::Expander;
use super::functions::{stem, with_stem};
use super::reader::{Rule, Rules};
use crate::guard::call::Call;
use crate::guard::host::Entry;
use crate::guard::partial_text::Text;
use crate::guard::project::interpreter;
use crate::guard::write::Step;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Remade,
    MayBeUpToDate,
}

/// What the rules for one target add up to.
#[derive(Default)]
struct Plan<'r> {
    source: String,
    stem: Text,
    prerequisites: Vec<Text>,
    order_only: Vec<Text>,
    recipe: Vec<&'r Text>,
}

pub struct Updater<'r> {
    rules: &'r Rules,
    expander: Expander,
    /// `make -B`.
    remakes_all: bool,
    outcomes: BTreeMap<Text, Outcome>,
}

impl<'r> Plan<'r> {
    fn add(&mut self, rule: &'r Rule, stem: Option<Text>) {
        let mut prerequisites = rule.prerequisites.clone();
        let mut order_only = rule.order_only.clone();
        if let Some(stem) = stem {
            for name in prerequisites.iter_mut().chain(&mut order_only) {
                *name = with_stem(name, &stem);
            }
            self.stem = stem;
        }
        self.order_only.extend(order_only);

        if self.source.is_empty() || !rule.recipe.is_empty() {
            self.source.clone_from(&rule.source);
        }
        if rule.recipe.is_empty() {
            self.prerequisites.extend(prerequisites);
            return;
        }

        // `$<` is the first prerequisite of the rule with the recipe. The last recipe counts.
        self.prerequisites.splice(0..0, prerequisites);
        if !rule.is_double_colon {
            self.recipe.clear();
        }
        self.recipe.extend(&rule.recipe);
    }
}

impl<'r> Updater<'r> {
    pub fn new(rules: &'r Rules, mut expander: Expander, remakes_all: bool) -> Self {
        expander.variables.exports_all |= has_special_target(rules, ".EXPORT_ALL_VARIABLES");
        Self {
            rules,
            expander,
            remakes_all,
            outcomes: BTreeMap::new(),
        }
    }

    pub fn update_goal(&mut self, call: &mut Call, goal: &Text) {
        self.update(call, &goal.trim_start_matches("./"));
    }

    fn update(&mut self, call: &mut Call, target: &Text) -> Outcome {
        if let Some(outcome) = self.outcomes.get(target) {
            return *outcome;
        }
        if !target.is_known() || target.is_glob() || !call.trace.spend_on_project(0) {
            return Outcome::MayBeUpToDate;
        }

        // This ends a cycle.
        self.outcomes.insert(target.clone(), Outcome::MayBeUpToDate);

        let is_phony = self.rules.phony.contains(target);
        let is_stale = is_phony || call.entry(target) == Entry::Missing;
        let mut outcome = if is_stale {
            Outcome::Remade
        } else {
            Outcome::MayBeUpToDate
        };

        if let Some(plan) = self.plan(call, target, is_phony) {
            let step = Step {
                file: plan.source.clone(),
                task: Some(target.for_people()),
            };
            call.follow(step, |call| {
                outcome = self.carry_out(call, target, &plan, outcome);
            });
        }

        self.outcomes.insert(target.clone(), outcome);
        outcome
    }

    fn plan(&self, call: &Call, target: &Text, is_phony: bool) -> Option<Plan<'r>> {
        let mut plan = Plan::default();
        for &index in self.rules.explicit.get(target).into_iter().flatten() {
            let rule = &self.rules.all[index];
            let pattern = rule.static_pattern.as_ref();
            plan.add(rule, pattern.and_then(|pattern| stem(pattern, target)));
        }

        if plan.recipe.is_empty()
            && !is_phony
            && let Some((rule, stem)) = self.pattern_rule(call, target)
        {
            plan.add(rule, Some(stem));
        }
        (!plan.source.is_empty()).then_some(plan)
    }

    /// The pattern rule with the shortest stem whose prerequisites exist or have a rule.
    fn pattern_rule(&self, call: &Call, target: &Text) -> Option<(&'r Rule, Text)> {
        let mut best: Option<(&Rule, Text)> = None;
        for (pattern, index) in &self.rules.patterns {
            let rule = &self.rules.all[*index];
            let Some(stem) = stem(pattern, target) else {
                continue;
            };
            let is_shorter = best
                .as_ref()
                .is_none_or(|(_, other)| stem.size() < other.size());
            if stem.is_empty() || rule.recipe.is_empty() || !is_shorter {
                continue;
            }

            let mut needed = rule.prerequisites.iter().map(|name| with_stem(name, &stem));
            if needed.all(|name| self.can_make(call, &name)) {
                best = Some((rule, stem));
            }
        }
        best
    }

    fn can_make(&self, call: &Call, name: &Text) -> bool {
        self.rules.explicit.contains_key(name)
            || self.rules.phony.contains(name)
            || call.entry(name) != Entry::Missing
    }

    /// `outcome` is what the target itself calls for, whatever its prerequisites do.
    fn carry_out(
        &mut self,
        call: &mut Call,
        target: &Text,
        plan: &Plan,
        mut outcome: Outcome,
    ) -> Outcome {
        // A target's own variables also hold for its prerequisites.
        let outer = self.expander.variables.clone();
        for (pattern, assignment) in &self.rules.scoped {
            if stem(pattern, target).is_some() {
                self.expander.assign(call, assignment);
            }
        }

        for prerequisite in &plan.prerequisites {
            if self.update(call, prerequisite) == Outcome::Remade {
                outcome = Outcome::Remade;
            }
        }
        for prerequisite in &plan.order_only {
            self.update(call, prerequisite);
        }

        if outcome == Outcome::Remade || self.remakes_all {
            self.run_recipe(call, target, plan);
            outcome = Outcome::Remade;
        }

        self.expander.variables = outer;
        outcome
    }

    fn run_recipe(&mut self, call: &mut Call, target: &Text, plan: &Plan) {
        if plan.recipe.is_empty() {
            return;
        }

        self.expander.locals = automatic_variables(target, plan);
        let mut commands = Vec::new();
        for &line in &plan.recipe {
            commands.extend(split_commands(&self.expander.expand(call, line)));
        }
        if has_special_target(self.rules, ".ONESHELL") {
            commands = vec![Text::join(commands, "\n")];
        }

        for name in self.expander.variables.exported_names() {
            let value = self.expander.value(call, &name);
            call.process.variables.set(&name, value);
        }
        let shell = self.shell(call);
        self.expander.locals.clear();

        if self.expander.has_stopped {
            return;
        }
        for command in commands {
            interpreter::run_inline(call, &shell, command, &[]);
        }
    }

    fn shell(&mut self, call: &mut Call) -> Vec<Text> {
        let mut shell = self.expander.words(call, "$(SHELL) $(.SHELLFLAGS)");

        // A makefile that searches for its shell, as with `$(shell which bash)`, wants a POSIX one.
        if shell.first().is_some_and(|program| !program.is_known()) {
            shell[0] = "sh".into();
        }
        shell
    }
}

fn has_special_target(rules: &Rules, name: &str) -> bool {
    rules.explicit.contains_key(&Text::from(name))
}

fn automatic_variables(target: &Text, plan: &Plan) -> Vec<(String, Text)> {
    let first = plan.prerequisites.first().cloned().unwrap_or_default();
    let all = Text::join(&plan.prerequisites, " ");

    let mut variables = Vec::new();
    for (name, path) in [("@", target), ("<", &first), ("*", &plan.stem)] {
        variables.push((name.to_owned(), path.clone()));
        variables.push((format!("{name}D"), path.parent()));
        variables.push((format!("{name}F"), path.file_name()));
    }
    for name in ["^", "+", "?"] {
        variables.push((name.to_owned(), all.clone()));
    }
    variables
}

/// The commands of an expanded line, without the prefixes `@`, `-` and `+`. A variable from
/// `define` may hold several.
fn split_commands(expanded: &Text) -> Vec<Text> {
    let mut commands = Vec::new();
    let mut command = Text::default();
    for line in expanded.lines() {
        if command.is_empty() {
            command = line.trim_start_matches(['@', '-', '+', ' ', '\t']);
        } else {
            command = command + "\n" + line;
        }

        if !command.is_empty() && !command.ends_with('\\') {
            commands.push(std::mem::take(&mut command));
        }
    }
    commands
}
