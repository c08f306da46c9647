//! Reads expressions: operators, lists, members, indexes and calls of methods.
//!
//! Binary operators have no precedence here. They are applied from left to right.

use super::{Parsed, Parser, list_or_single};
use crate::guard::partial_text::Text;
use crate::guard::script::syntax::Node;

/// The binary operators that are not words. Where one starts another, the longer comes first.
const SYMBOL_OPERATORS: [&str; 9] = ["??", "..", "+", "-", "*", "/", "%", "?", ":"];
const PREFIX_OPERATORS: [char; 4] = ['-', '!', '+', ','];

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed {
        let mut left = self.comma_list()?;
        while let Some(operator) = self.binary_operator() {
            self.extend_chain()?;
            let right = self.comma_list()?;
            left = lower_operator(left, &operator, right);
        }
        Ok(left)
    }

    fn binary_operator(&mut self) -> Option<String> {
        self.skip_spaces();

        if let Some(after_dash) = self.rest.strip_prefix('-')
            && after_dash.starts_with(char::is_alphabetic)
        {
            let word = self.take_while(|c| c == '-' || c.is_alphabetic());
            return Some(word.to_lowercase());
        }

        // An assignment such as `+=`, or the redirection `*>`, starts as an operator does.
        if matches!(self.rest.get(1..2), Some("=" | ">")) || self.rest.starts_with("??=") {
            return None;
        }
        self.eat_any(&SYMBOL_OPERATORS).map(str::to_owned)
    }

    /// Reads one operand, or several with commas between them.
    fn comma_list(&mut self) -> Parsed {
        let mut items = Vec::new();
        loop {
            items.push(self.operand()?);
            self.skip_spaces();
            if !self.eat(",") {
                return Ok(list_or_single(items));
            }
        }
    }

    /// Reads a value with its unary operators, any of which makes it unknown.
    pub(super) fn operand(&mut self) -> Parsed {
        self.skip_spaces_and_lines();

        if self.rest.starts_with(PREFIX_OPERATORS) {
            // Letters may follow, as in `-not`.
            self.take_while(|c| PREFIX_OPERATORS.contains(&c));
            self.take_while(char::is_alphabetic);
            return Ok(Node::Opaque(vec![self.nested(Self::operand)?]));
        }

        let value = self.postfix_expression()?;
        if self.eat_any(&["++", "--"]).is_some() {
            return Ok(Node::Opaque(vec![value]));
        }
        Ok(value)
    }

    /// Reads a value with the members, calls and indexes that follow it.
    pub(super) fn postfix_expression(&mut self) -> Parsed {
        let mut value = self.nested(Self::primary)?;
        loop {
            if self.eat_member_operator() {
                value = self.member(value)?;
            } else if self.eat("[") {
                value = value.index(self.statements_until("]")?);
            } else {
                return Ok(value);
            }
            self.extend_chain()?;
        }
    }

    /// Reads `::`, or a dot that a member follows, and says whether it did.
    fn eat_member_operator(&mut self) -> bool {
        if let Some(after_dot) = self.rest.strip_prefix('.')
            && after_dot.starts_with(|c: char| c.is_alphabetic() || "_'\"$".contains(c))
        {
            self.rest = after_dot;
            return true;
        }
        self.eat("::")
    }

    /// Reads a property of `object` or a call of its method, after the `.` or `::`.
    fn member(&mut self, object: Node) -> Parsed {
        let name = self.identifier();
        let member = if name.is_empty() {
            // The name is a value itself, as in `$table.'a b'` and `$table.$key`.
            object.index(self.nested(Self::primary)?)
        } else {
            object.member(&name)
        };

        if self.eat("(") {
            return Ok(Node::call(member, self.method_arguments()?));
        }
        Ok(member)
    }

    /// Reads the arguments of a method after its `(`.
    fn method_arguments(&mut self) -> Parsed<Vec<Node>> {
        // They parse as one statement: a pipeline, which ends with the list of the arguments.
        let arguments = match self.statement_list(Some(")"))?.pop() {
            Some(Node::Sequence(mut pipeline)) => match pipeline.pop() {
                Some(list) => into_items(list),
                None => Vec::new(),
            },
            Some(other) => vec![other],
            None => Vec::new(),
        };
        Ok(arguments)
    }
}

fn lower_operator(left: Node, operator: &str, right: Node) -> Node {
    match operator {
        "+" => Node::Concatenation(vec![left, right]),
        "??" => Node::Fallback(Box::new(left), Box::new(right)),
        // Any number of a range is a fresh piece of a file name.
        ".." => Node::Sequence(vec![left, right, Node::Text(Text::unknown_name())]),
        "-f" => left.method_call("format", into_items(right)),
        "-replace" => left.method_call("replace", into_items(right)),
        _ => Node::Opaque(vec![left, right]),
    }
}

/// The items of a list. Any other node is its own only item.
fn into_items(node: Node) -> Vec<Node> {
    match node {
        Node::List(items) => items,
        other => vec![other],
    }
}
