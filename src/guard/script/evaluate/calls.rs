//! Follows calls: it runs the script's own functions and callbacks, and hands any other call to
//! `methods` or `library`.

use std::mem;
use std::rc::Rc;

use crate::guard::Limit;
use crate::guard::partial_text::Text;
use crate::guard::script::arguments::Arguments;
use crate::guard::script::syntax::{Flow, Function, Node, Parameter, Pattern, SET_ITEM};
use crate::guard::script::values::{UNKNOWN_NAME, Value};
use crate::guard::script::{Frame, Language, Script};

/// How deep calls may nest. It is low because each call may nest as deep as its function's syntax,
/// and all of that lies on the stack.
const MAX_CALL_DEPTH: usize = 16;
/// How many calls of one function may be running. A recursive function is followed one level down.
const MAX_RECURSION: usize = 2;

impl Script<'_, '_> {
    pub(super) fn evaluate_call(
        &mut self,
        callee: &Node,
        positional: &[Node],
        named: &[(String, Node)],
    ) -> Value {
        let Node::Member(receiver, method) = callee else {
            let callee = self.evaluate(callee);
            let arguments = self.evaluate_arguments(positional, named);
            return self.call(&callee, &arguments);
        };

        let object = self.evaluate(receiver);
        let arguments = self.evaluate_arguments(positional, named);
        if let Node::Name(variable) = receiver.as_ref() {
            self.update_container(variable, &object, method, &arguments);
        }
        self.call_method(&object, method, &arguments)
    }

    fn evaluate_arguments(&mut self, positional: &[Node], named: &[(String, Node)]) -> Arguments {
        Arguments {
            positional: self.evaluate_all(positional),
            named: self.evaluate_fields(named),
        }
    }

    /// Values never change, so a method that adds to a container gives its variable a new one.
    fn update_container(
        &mut self,
        variable: &str,
        container: &Value,
        method: &str,
        arguments: &Arguments,
    ) {
        match (container, method) {
            (Value::List(items), "append" | "push" | "extend" | "add") => {
                if !self.spend_on_items(items.len()) {
                    return;
                }

                let mut items = items.to_vec();
                items.extend_from_slice(arguments.first().items());
                self.set(variable, Value::list(items));
            }
            (Value::Record(fields), SET_ITEM) => {
                if !self.spend_on_entries(fields.len()) {
                    return;
                }

                let mut fields = fields.to_vec();
                fields.push((arguments.first().to_text(), arguments.second()));
                self.set(variable, Value::Record(Rc::from(fields)));
            }
            _ => {}
        }
    }

    pub fn call(&mut self, callee: &Value, arguments: &Arguments) -> Value {
        match callee {
            Value::Function(function) => self.call_function(function, arguments),
            Value::Library(name) => match self.call_own_method(name, arguments) {
                Some(result) => result,
                None => self.call_library(name, arguments),
            },
            _ => self.run_callbacks(arguments, &Value::unknown()),
        }
    }

    pub(super) fn evaluate_escaping(&mut self, method: Option<&str>, definition: &Node) -> Value {
        let value = self.evaluate(definition);
        if !self.trace.is_following() {
            return self.run_callbacks(&Arguments::of([value]), &Value::unknown());
        }

        if let Some(name) = method {
            self.methods.insert(name.to_owned(), value);
        }
        Value::unknown()
    }

    /// Calls a constructor or a method of one of the script's classes, if the dotted `name` is one.
    /// Objects are not followed, so each has the methods of all classes.
    fn call_own_method(&mut self, name: &str, arguments: &Arguments) -> Option<Value> {
        let owner = name.split(['.', '(']).next()?;
        let Value::Function(method) = self.methods.get(name.rsplit('.').next()?)?.clone() else {
            return None;
        };
        if !["self", "cls", UNKNOWN_NAME].contains(&owner) && !self.methods.contains_key(owner) {
            return None;
        }

        let mut arguments = Arguments {
            positional: arguments.positional.clone(),
            named: arguments.named.clone(),
        };
        let first_parameter = method.parameters.first().and_then(Parameter::name);
        if self.language == Language::Python && matches!(first_parameter, Some("self" | "cls")) {
            arguments.positional.insert(0, Value::unknown());
        }
        Some(self.call_function(&method, &arguments))
    }

    /// Calls each of the script's functions among `arguments` with each of `items`.
    pub fn run_callbacks(&mut self, arguments: &Arguments, items: &Value) -> Value {
        let mut results = Vec::new();
        for argument in arguments.all() {
            let Value::Function(callback) = argument else {
                continue;
            };
            for item in items.loop_items() {
                // A callback may never be called, so its exit ends nothing.
                let flow = self.flow;
                results.push(self.call_function(callback, &Arguments::of([item])));
                self.flow = flow;
            }
        }
        Value::list_or_unknown(results)
    }

    /// Calls `callee` with each of `items`, as `map` does. It may be a library's function.
    pub fn apply_to_each(&mut self, callee: &Value, items: &Value) -> Value {
        let mut results = Vec::new();
        for item in items.loop_items() {
            let flow = self.flow;
            results.push(self.call(callee, &Arguments::of([item])));
            self.flow = flow;
        }
        Value::list(results)
    }

    /// Runs a function of the script. It sees the variables of its caller.
    fn call_function(&mut self, function: &Rc<Function>, arguments: &Arguments) -> Value {
        if self.frames.len() >= MAX_CALL_DEPTH {
            self.trace.give_up(Limit::Depth);
            return Value::unknown();
        }
        if self.flow != Flow::Continues || self.running_calls(function) >= MAX_RECURSION {
            return Value::unknown();
        }
        if !self.spend_on_entries(function.parameters.len()) {
            return Value::unknown();
        }

        let outer_names = self.names.clone();
        self.bind_parameters(&function.parameters, arguments);
        self.frames.push(Frame {
            function: Rc::clone(function),
            returned: None,
        });
        self.evaluate(&function.body);
        if self.flow != Flow::Exits {
            self.flow = Flow::Continues;
        }

        // The function's variables end with it, apart from what a method stores in its object.
        let inner_names = mem::replace(&mut self.names, outer_names.clone());
        for name in inner_names.unshared_names(&outer_names) {
            let Some(value) = inner_names.get(name) else {
                continue;
            };
            if name.starts_with("self.") {
                self.set(name, value.clone());
            } else if let Some(outer) = self.names.get(name)
                && self.may_be_switched(outer, value)
                && !function.parameters.iter().any(|p| p.name() == Some(name))
            {
                self.set(name, Value::unknown());
            }
        }

        match self.frames.pop() {
            Some(frame) => frame.returned.unwrap_or_else(Value::unknown),
            None => Value::unknown(),
        }
    }

    /// Whether a function may have changed a switch of its caller, such as `changed`, to `inner`.
    fn may_be_switched(&self, outer: &Value, inner: &Value) -> bool {
        let answer = self.truth(outer);
        let is_switch = answer == Some(false) || matches!(outer, Value::Boolean(_));
        is_switch && answer != self.truth(inner)
    }

    fn running_calls(&self, function: &Rc<Function>) -> usize {
        self.frames
            .iter()
            .filter(|frame| Rc::ptr_eq(&frame.function, function))
            .count()
    }

    fn bind_parameters(&mut self, parameters: &[Parameter], arguments: &Arguments) {
        for (position, parameter) in parameters.iter().enumerate() {
            let given = argument_for(parameter, position, arguments);
            let value = match (given, &parameter.default) {
                (Some(given), _) => given,
                (None, Some(default)) => self.evaluate(default),
                (None, None) => Value::unknown(),
            };
            self.bind(&parameter.pattern, &value);
        }
    }
}

/// What the caller gave for the parameter at `position`.
fn argument_for(parameter: &Parameter, position: usize, arguments: &Arguments) -> Option<Value> {
    match &parameter.pattern {
        Pattern::Rest(_) => {
            let rest = arguments.positional.iter().skip(position);
            Some(Value::list(rest.cloned()))
        }
        Pattern::Keywords(_) => {
            let mut fields = Vec::new();
            for (keyword, value) in &arguments.named {
                fields.push((Text::from_source(keyword), value.clone()));
            }
            Some(Value::Record(Rc::from(fields)))
        }
        _ => {
            for (keyword, value) in &arguments.named {
                if parameter.name() == Some(keyword) {
                    return Some(value.clone());
                }
            }
            arguments.positional.get(position).cloned()
        }
    }
}
