//! Walks the lowered tree in order, and gives each node a `Value`.
//!
//! Only in followed code are `conditions` decided. Otherwise every branch runs, and afterwards a
//! variable holds what is certain whether it ran or not. `calls` follows calls, and `budget` pays
//! for what grows.

mod budget;
mod calls;
pub mod conditions;

use std::mem;
use std::rc::Rc;

use super::Script;
use super::syntax::{Flow, Node, Pattern};
use super::values::Value;
use crate::guard::partial_text::Text;

impl Script<'_, '_> {
    pub(super) fn evaluate(&mut self, node: &Node) -> Value {
        if self.flow != Flow::Continues || !self.trace.spend_on_node() {
            return Value::unknown();
        }

        match node {
            Node::Text(text) => self.new_text(text),
            Node::Name(name) => match self.names.get(name) {
                Some(value) => value.clone(),
                None => self.library_value(name),
            },
            Node::Library(name) => self.library_value(name),
            Node::Member(object, name) => {
                let object = self.evaluate(object);
                self.member(&object, name)
            }
            Node::Index(object, key) => {
                let object = self.evaluate(object);
                let key = self.evaluate(key).to_text();
                self.item(&object, &key)
            }
            Node::Call {
                callee,
                positional,
                named,
            } => self.evaluate_call(callee, positional, named),
            Node::Concatenation(parts) => self.evaluate_concatenation(parts),
            Node::Fallback(first, second) => self.evaluate_fallback(first, second),
            Node::And(first, second) => self.evaluate_and(first, second),
            Node::Not(operand) => self.evaluate_not(operand),
            Node::Comparison(kind, left, right) => self.evaluate_comparison(*kind, left, right),
            Node::Boolean(answer) => Value::Boolean(*answer),
            Node::If {
                condition,
                then,
                otherwise,
            } => self.evaluate_if(condition, then, otherwise),
            Node::Switch(subject, cases) => self.evaluate_switch(subject, cases),
            Node::Stop(flow) => {
                self.stop(*flow);
                Value::unknown()
            }
            Node::Escaping { method, definition } => {
                self.evaluate_escaping(method.as_deref(), definition)
            }
            Node::List(items) => Value::list(self.evaluate_all(items)),
            Node::Spread(items) => self.evaluate(items),
            Node::Record(fields) => Value::Record(Rc::from(self.evaluate_fields(fields))),
            Node::Assignment(pattern, value) => {
                let value = self.evaluate(value);
                self.bind(pattern, &value);
                value
            }
            Node::Loop { item, items, body } => self.evaluate_loop(item, items, body),
            Node::Function(function) => Value::Function(Rc::clone(function)),
            Node::Return(value) => self.evaluate_return(value),
            Node::Branch(body) => self.evaluate_branch(body),
            Node::Sequence(parts) => self.evaluate_sequence(parts),
            Node::Opaque(parts) => {
                self.evaluate_sequence(parts);
                Value::unknown()
            }
        }
    }

    fn evaluate_sequence(&mut self, parts: &[Node]) -> Value {
        let mut last = Value::unknown();
        for part in parts {
            last = self.evaluate(part);
        }
        last
    }

    /// The values of `nodes`, with the items of a spread list in its place.
    fn evaluate_all(&mut self, nodes: &[Node]) -> Vec<Value> {
        let mut values = Vec::with_capacity(nodes.len());
        for node in nodes {
            let value = self.evaluate(node);
            if let Node::Spread(_) = node
                && let Value::List(items) = &value
                && self.spend_on_items(items.len())
            {
                values.extend_from_slice(items);
            } else {
                values.push(value);
            }
        }
        values
    }

    /// The fields of a record, or the keyword arguments of a call.
    fn evaluate_fields<K: Clone>(&mut self, fields: &[(K, Node)]) -> Vec<(K, Value)> {
        let mut values = Vec::with_capacity(fields.len());
        for (key, node) in fields {
            values.push((key.clone(), self.evaluate(node)));
        }
        values
    }

    /// `+` adds to a list if its left side is one, and joins strings otherwise.
    fn evaluate_concatenation(&mut self, parts: &[Node]) -> Value {
        let parts = self.evaluate_all(parts);
        if let [Value::List(items), more] = parts.as_slice()
            && self.spend_on_items(items.len() + more.items().len())
        {
            return Value::list(items.iter().chain(more.items()).cloned());
        }
        self.concatenate(&parts, "")
    }

    fn evaluate_loop(&mut self, item: &Pattern, items: &Node, body: &Node) -> Value {
        // A script that is given no arguments finds no option among them.
        let items = self.evaluate(items);
        if self.trace.is_following() && items.items().is_empty() {
            return items;
        }

        let mut results = Vec::new();
        for value in items.loop_items() {
            if self.flow != Flow::Continues {
                break;
            }

            self.bind(item, &value);
            results.push(self.evaluate(body));
            // One item may stand for none or for many, so no pass ends the loop for certain.
            self.flow = Flow::Continues;
        }
        Value::list(results)
    }

    fn evaluate_return(&mut self, value: &Node) -> Value {
        let value = self.evaluate(value);
        self.stop(Flow::Returns);
        if let Some(frame) = self.frames.last_mut() {
            frame.returned = match &frame.returned {
                Some(earlier) => Some(earlier.or(&value)),
                None => Some(value.clone()),
            };
        }
        value
    }

    fn evaluate_branch(&mut self, body: &Node) -> Value {
        let (value, _) = self.evaluate_maybe(body);
        value
    }

    /// Runs `body`, and then merges the directory and the variables with what they were before.
    /// Returns its value, and how it would have ended.
    fn evaluate_maybe(&mut self, body: &Node) -> (Value, Flow) {
        let flow_before = self.flow;
        let names_before = self.names.clone();
        let cwd_before = self.process.cwd.clone();
        let value = self.evaluate(body);

        self.process.cwd = cwd_before.or(&self.process.cwd);

        let names_after = self.names.clone();
        let assigned = names_after.unshared_names(&names_before);
        if self.spend_on_entries(assigned.len()) {
            for name in assigned {
                if let (Some(before), Some(after)) = (names_before.get(name), names_after.get(name))
                {
                    self.set(name, after.or(before));
                }
            }
        }
        (value, mem::replace(&mut self.flow, flow_before))
    }

    /// Assigns `value`, or its parts, to the names in `pattern`.
    fn bind(&mut self, pattern: &Pattern, value: &Value) {
        match pattern {
            Pattern::Name(name) | Pattern::Rest(name) | Pattern::Keywords(name) => {
                self.set(name, value.clone());
            }
            Pattern::Items(patterns) => {
                for (index, pattern) in patterns.iter().enumerate() {
                    let item = match pattern {
                        Pattern::Rest(_) => Value::list(value.items().iter().skip(index).cloned()),
                        _ => self.item(value, &Text::from(index.to_string())),
                    };
                    self.bind(pattern, &item);
                }
            }
            Pattern::Fields(fields) => {
                for (name, pattern) in fields {
                    let field = self.member(value, name);
                    self.bind(pattern, &field);
                }
            }
            Pattern::Nothing => {}
        }
    }

    /// The value of `object[key]`.
    fn item(&mut self, object: &Value, key: &Text) -> Value {
        match object {
            Value::List(items) => list_item(items, key),
            Value::Record(_) | Value::Library(_) => self.member(object, &key.to_source()),
            _ => Value::unknown(),
        }
    }
}

fn list_item(items: &[Value], key: &Text) -> Value {
    if let Some(index) = key.parse::<usize>() {
        return items.get(index).cloned().unwrap_or_else(Value::unset);
    }
    if key == "-1" {
        return Value::or_unknown(items.last());
    }

    // Any other key may pick any item.
    Value::one_of(items)
}
