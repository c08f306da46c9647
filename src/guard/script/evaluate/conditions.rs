//! Decides conditions in followed code, and ends a function, a pass or the script early.
//!
//! A project's script often has one mode that checks and one that writes, so to take every branch
//! would deny each run of it. An answer of `None` means that it is not known.

use crate::guard::partial_text::Text;
use crate::guard::script::Script;
use crate::guard::script::syntax::{Case, Comparison, Flow, Node};
use crate::guard::script::values::Value;

impl Script<'_, '_> {
    /// Whether `value` counts as true. In the command's own code, that is never decided.
    pub(super) fn truth(&self, value: &Value) -> Option<bool> {
        if !self.trace.is_following() {
            return None;
        }

        match value {
            Value::Boolean(answer) => Some(*answer),
            Value::Text(text) => Some(!exact(text)?.is_empty()),
            Value::Path(_) => Some(true),
            _ if value.is_unset() => Some(false),
            _ => None,
        }
    }

    /// Leaves the code that is running, if conditions are decided.
    pub fn stop(&mut self, flow: Flow) {
        if self.trace.is_following() && self.flow == Flow::Continues {
            self.flow = flow;
        }
    }

    pub(super) fn evaluate_if(&mut self, condition: &Node, then: &Node, otherwise: &Node) -> Value {
        let condition = self.evaluate(condition);
        match self.truth(&condition) {
            Some(true) => self.evaluate(then),
            Some(false) => self.evaluate(otherwise),
            None => {
                let (first, first_flow) = self.evaluate_maybe(then);
                let (second, second_flow) = self.evaluate_maybe(otherwise);
                // The code goes on from the side that leaves the least.
                self.stop(first_flow.min(second_flow));
                first.or(&second)
            }
        }
    }

    pub(super) fn evaluate_and(&mut self, first: &Node, second: &Node) -> Value {
        let first = self.evaluate(first);
        match self.truth(&first) {
            Some(true) => self.evaluate(second),
            Some(false) => first,
            None => {
                let second = self.evaluate_branch(second);
                match self.truth(&second) {
                    Some(false) => second,
                    _ => Value::unknown(),
                }
            }
        }
    }

    pub(super) fn evaluate_fallback(&mut self, first: &Node, second: &Node) -> Value {
        let first = self.evaluate(first);
        match self.truth(&first) {
            Some(true) => first,
            Some(false) => self.evaluate(second),
            None => {
                let second = self.evaluate_branch(second);
                if first.is_unset() { second } else { first }
            }
        }
    }

    pub(super) fn evaluate_not(&mut self, operand: &Node) -> Value {
        let operand = self.evaluate(operand);
        Value::of_answer(self.truth(&operand).map(|answer| !answer))
    }

    pub(super) fn evaluate_comparison(
        &mut self,
        comparison: Comparison,
        left: &Node,
        right: &Node,
    ) -> Value {
        let left = self.evaluate(left);
        let right = self.evaluate(right);
        Value::of_answer(match comparison {
            Comparison::Equal => are_equal(&left, &right),
            Comparison::In => contains(&right, &left),
        })
    }

    /// Runs the cases from the one that matches, or each as a branch if that is not known.
    pub(super) fn evaluate_switch(&mut self, subject: &Node, cases: &[Case]) -> Value {
        let subject = self.evaluate(subject);

        let mut is_decided = self.trace.is_following();
        let mut matched = None;
        for (index, case) in cases.iter().enumerate() {
            let Some(label) = &case.label else {
                continue;
            };
            match are_equal(&subject, &self.evaluate(label)) {
                Some(true) => matched = matched.or(Some(index)),
                Some(false) => {}
                None => is_decided = false,
            }
        }

        if !is_decided {
            for case in cases {
                self.evaluate_branch(&case.body);
            }
        } else if let Some(start) = matched.or(cases.iter().position(|case| case.label.is_none())) {
            for case in &cases[start..] {
                self.evaluate(&case.body);
            }
            if self.flow == Flow::LeavesBlock {
                self.flow = Flow::Continues;
            }
        }
        Value::unknown()
    }
}

/// The text, unless it has unknown pieces, is a glob that stands for many files, or is a number.
/// Arithmetic is not worked out, so a counter's text is not its value.
fn exact(text: &Text) -> Option<&str> {
    let is_number = !text.is_empty() && text.consists_of(|c| c.is_ascii_digit());
    if is_number || text.is_glob() {
        return None;
    }
    text.known()
}

fn are_equal(left: &Value, right: &Value) -> Option<bool> {
    match (left, right) {
        (Value::Text(left), Value::Text(right)) => Some(exact(left)? == exact(right)?),
        (Value::Boolean(left), Value::Boolean(right)) => Some(left == right),
        (Value::Text(_) | Value::Path(_), other) | (other, Value::Text(_) | Value::Path(_))
            if other.is_unset() =>
        {
            Some(false)
        }
        _ if left.is_unset() && right.is_unset() => Some(true),
        _ => None,
    }
}

/// Whether the list `container` has `item`, as in `"--fix" in sys.argv`.
pub fn contains(container: &Value, item: &Value) -> Option<bool> {
    let Value::List(items) = container else {
        return None;
    };
    exact(item.as_text()?)?;

    let mut answer = Some(false);
    for candidate in items.iter() {
        // A number among the arguments is no counter.
        let is_other_number =
            matches!(candidate, Value::Text(text) if text.parse::<u64>().is_some());
        match are_equal(candidate, item) {
            Some(true) => return Some(true),
            None if !is_other_number => answer = None,
            _ => {}
        }
    }
    answer
}
