//! Reads makefiles from top to bottom, as make does before it runs anything: it carries out the
//! assignments, conditionals and includes, and collects the rules.

use std::collections::{BTreeMap, BTreeSet};

use makefile_lossless::{
    Conditional, ConditionalBranch, ConditionalItem, ConditionalKind, Include, Makefile,
    MakefileItem, MakefileVariant, VariableDefinition,
};

use super::expand::{self, Assignment, Expander};
use super::variables::{Origin, Variable};
use crate::guard::call::Call;
use crate::guard::host::Entry;
use crate::guard::partial_text::Text;
use crate::guard::project::interpreter::certain;
use crate::guard::project_file::ProjectFile;

const GNU: MakefileVariant = MakefileVariant::GNUMake;
/// How deep includes and conditionals may nest.
const MAX_DEPTH: usize = 24;
/// What it costs to copy one variable for a branch, or to note one target.
const ENTRY_COST: usize = 64;

pub struct Rule {
    /// The makefile, as people see it.
    pub source: String,
    /// The pattern between the colons of `a.o b.o: %.o: %.c`.
    pub static_pattern: Option<Text>,
    pub prerequisites: Vec<Text>,
    /// The prerequisites after `|`, which never make the target out of date.
    pub order_only: Vec<Text>,
    /// Its lines are expanded only when they run.
    pub recipe: Vec<Text>,
    pub is_double_colon: bool,
}

/// All that the makefiles say about targets.
#[derive(Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// The indexes of the rules of each target.
    pub explicit: BTreeMap<Text, Vec<usize>>,
    /// Each target with a `%`, and the index of its rule.
    pub patterns: Vec<(Text, usize)>,
    pub phony: BTreeSet<Text>,
    /// The assignments that hold only for a target or a pattern, as in `fmt: FLAGS = -w`.
    pub scoped: Vec<(Text, Assignment)>,
}

pub struct Reader<'e> {
    expander: &'e mut Expander,
    rules: Rules,
    source: String,
    /// The index of the rule that a line of a recipe belongs to.
    current_rule: Option<usize>,
    /// Whether this is a branch that make may not take. Its rules and recipes are left out.
    is_uncertain: bool,
    depth: usize,
}

impl<'e> Reader<'e> {
    pub fn new(expander: &'e mut Expander) -> Self {
        Self {
            expander,
            rules: Rules::default(),
            source: String::new(),
            current_rule: None,
            is_uncertain: false,
            depth: 0,
        }
    }

    pub fn into_rules(self) -> Rules {
        self.rules
    }

    /// Reads the makefile that is called `path`. Returns `None` if make would stop in it.
    pub fn read(&mut self, call: &mut Call, path: &Text, file: ProjectFile) -> Option<()> {
        let parsed = Makefile::parse_with_variant(&file.text, GNU);
        if !parsed.is_ok() {
            return None;
        }

        let list = self.expander.value(call, "MAKEFILE_LIST") + " " + path;
        self.expander
            .variables
            .set("MAKEFILE_LIST", Variable::simple(list.trim()));

        let outer = std::mem::replace(&mut self.source, file.name);
        self.items(call, parsed.tree().items().map(ConditionalItem::Item))?;
        self.source = outer;
        Some(())
    }

    fn items(
        &mut self,
        call: &mut Call,
        items: impl Iterator<Item = ConditionalItem>,
    ) -> Option<()> {
        if self.depth >= MAX_DEPTH {
            return None;
        }

        self.depth += 1;
        for item in items {
            self.item(call, item)?;
            if self.expander.has_stopped {
                return None;
            }
        }
        self.depth -= 1;
        Some(())
    }

    fn item(&mut self, call: &mut Call, item: ConditionalItem) -> Option<()> {
        match item {
            ConditionalItem::Recipe(line) | ConditionalItem::Item(MakefileItem::Recipe(line)) => {
                if let Some(index) = self.current_rule.filter(|_| !self.is_uncertain) {
                    self.rules.all[index].recipe.push(line.shell_text().into());
                }
            }
            ConditionalItem::Item(MakefileItem::Rule(rule)) => {
                self.rule(call, &rule);
                self.items(call, rule.body_items())?;
            }
            ConditionalItem::Item(MakefileItem::Variable(definition)) => {
                self.definition(call, &definition);
            }
            ConditionalItem::Item(MakefileItem::Conditional(conditional)) => {
                self.conditional(call, &conditional)?;
            }
            ConditionalItem::Item(MakefileItem::Include(include)) => {
                self.include(call, &include)?;
            }
            ConditionalItem::Item(MakefileItem::ExpressionStatement(statement))
                if !self.is_uncertain =>
            {
                self.expander.expand(call, statement.expression());
            }
            _ => {}
        }
        Some(())
    }

    fn rule(&mut self, call: &mut Call, rule: &makefile_lossless::Rule) {
        self.current_rule = None;
        let targets = self.names(call, rule.targets());

        if let Some(definition) = rule.scoped_assignment() {
            if let Some(assignment) = self.assignment(call, &definition) {
                self.add_scoped(targets, assignment);
            }
            return;
        }

        self.note_default_goal(&targets);
        if self.is_uncertain {
            return;
        }

        let prerequisites = self.names(call, rule.prerequisites());
        if targets.iter().any(|target| target == ".PHONY") {
            self.rules.phony.extend(prerequisites);
            return;
        }

        let index = self.rules.all.len();
        let order_only = self.names(call, rule.order_only_prerequisites());
        self.rules.all.push(Rule {
            source: self.source.clone(),
            static_pattern: rule
                .static_pattern()
                .map(|pattern| self.expander.expand(call, pattern)),
            prerequisites,
            order_only,
            recipe: Vec::new(),
            is_double_colon: rule.is_double_colon(),
        });
        self.current_rule = Some(index);

        for target in targets {
            if target.contains('%') {
                self.rules.patterns.push((target, index));
            } else {
                self.rules.explicit.entry(target).or_default().push(index);
            }
        }
    }

    fn add_scoped(&mut self, targets: Vec<Text>, mut assignment: Assignment) {
        if self.is_uncertain {
            assignment.value = Text::unknown();
        }
        for target in targets {
            self.rules.scoped.push((target, assignment.clone()));
        }
    }

    /// The expanded names of targets or prerequisites.
    fn names(&mut self, call: &mut Call, words: impl Iterator<Item = String>) -> Vec<Text> {
        let mut names = Vec::new();
        for word in words {
            for name in self.expander.words(call, word) {
                names.push(name.trim_start_matches("./"));
            }
        }
        self.expander.spend(call, names.len() * ENTRY_COST);
        names
    }

    /// The first ordinary target is the default goal, unless the makefile has set one.
    fn note_default_goal(&mut self, targets: &[Text]) {
        let variables = &mut self.expander.variables;
        if variables
            .get(".DEFAULT_GOAL")
            .is_some_and(|goal| !goal.value.is_empty())
        {
            return;
        }

        for target in targets {
            let is_special = target.starts_with('.') && !target.contains('/');
            if !is_special && !target.contains('%') {
                variables.set(".DEFAULT_GOAL", Variable::simple(target));
                return;
            }
        }
    }

    fn definition(&mut self, call: &mut Call, definition: &VariableDefinition) {
        if let Some(assignment) = self.assignment(call, definition) {
            self.expander.assign(call, &assignment);
            return;
        }

        let names = self.names(call, definition.names());
        let variables = &mut self.expander.variables;
        variables.exports_all |= definition.is_export() && definition.names().next().is_none();
        for name in names.iter().filter_map(Text::known) {
            if definition.is_undefine() {
                variables.remove(name);
            } else if definition.is_export() {
                variables.exported.insert(name.to_owned());
            }
        }
    }

    /// Returns `None` for a line without a value, such as `export NAME`, and for an unknown name.
    fn assignment(
        &mut self,
        call: &mut Call,
        definition: &VariableDefinition,
    ) -> Option<Assignment> {
        let operator = match definition.assignment_operator_kind() {
            None if definition.is_define() => makefile_lossless::AssignmentOperator::Recursive,
            operator => operator?,
        };

        let name = self.expander.expand(call, definition.name()?);
        self.expander.variables.is_incomplete |= !name.is_known();
        Some(Assignment {
            name: name.known()?.trim().to_owned(),
            operator,
            value: definition.value_for(GNU).unwrap_or_default().into(),
            origin: if definition.is_override() {
                Origin::Override
            } else {
                Origin::File
            },
            is_exported: definition.is_export(),
        })
    }

    /// Reads the branch that make takes. If that is not known, it reads each that make may take,
    /// and keeps what is certain of the variables after any of them.
    fn conditional(&mut self, call: &mut Call, conditional: &Conditional) -> Option<()> {
        let was_uncertain = self.is_uncertain;
        let mut alternatives = Vec::new();

        for branch in conditional.branches() {
            match self.holds(call, &branch) {
                Some(false) => {}
                Some(true) => {
                    self.items(call, branch.items())?;
                    break;
                }
                None => {
                    self.is_uncertain = true;
                    let before = self.expander.variables.clone();
                    self.expander.spend(call, before.count() * ENTRY_COST);
                    self.items(call, branch.items())?;
                    alternatives.push(std::mem::replace(&mut self.expander.variables, before));
                }
            }
        }

        for alternative in alternatives {
            self.expander.variables.merge(alternative);
        }
        self.is_uncertain = was_uncertain;
        Some(())
    }

    fn holds(&mut self, call: &mut Call, branch: &ConditionalBranch) -> Option<bool> {
        let Some(kind) = branch.conditional_kind() else {
            return Some(true);
        };

        match kind {
            ConditionalKind::Ifeq | ConditionalKind::Ifneq => {
                let (left, right) = branch.ifeq_args()?;
                let left = self.expander.expand(call, left);
                let right = self.expander.expand(call, right);
                let is_equal = certain(&left)? == certain(&right)?;
                Some(is_equal == (kind == ConditionalKind::Ifeq))
            }
            ConditionalKind::Ifdef | ConditionalKind::Ifndef => {
                let name = self.expander.expand(call, branch.condition()?);
                let is_defined = match self.expander.look_up(call, name.known()?.trim()) {
                    Some(variable) => !variable.value.known()?.is_empty(),
                    None => false,
                };
                Some(is_defined == (kind == ConditionalKind::Ifdef))
            }
            _ => None,
        }
    }

    fn include(&mut self, call: &mut Call, include: &Include) -> Option<()> {
        let mut paths = Vec::new();
        for word in self.expander.words(call, include.path()?) {
            if word.is_glob() {
                let found = expand::wildcard(call, &word).unwrap_or_else(Text::unknown);
                paths.extend(found.split_whitespace());
            } else {
                paths.push(word);
            }
        }

        for path in paths {
            if let Some(file) = call.read_file(&path) {
                self.read(call, &path, file)?;
                continue;
            }

            let is_absent = path.is_known() && call.entry(&path) == Entry::Missing;
            if !(is_absent && include.is_optional()) {
                self.expander.variables.is_incomplete = true;
            }
        }
        Some(())
    }
}
