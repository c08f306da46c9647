//! The syntax tree that every language is lowered to.
//!
//! It keeps what can lead to a path or a call. Any other construct becomes `Node::Opaque`, so that
//! the calls inside it are still found.
//!
//! Every `String` in the tree is a name, spelled as `Text::to_source` spells it. A literal is a
//! `Text`, and gets there through `Node::literal` or `Text::from_source`.

use std::rc::Rc;

use crate::guard::partial_text::Text;

/// The method that `table[key] = value` is lowered to.
pub const SET_ITEM: &str = "[]=";
/// The dotted name of an environment variable or a list item that is not there.
pub const UNSET_NAME: &str = "unset";
/// The function that gives a parameter of a PowerShell script, from its name and its default.
pub const SCRIPT_PARAMETER: &str = "script parameter";

/// A statement or an expression.
#[derive(Debug)]
pub enum Node {
    /// A string or a number.
    Text(Text),
    /// A variable or function of the script, or else a global of the language.
    Name(String),
    /// A module or one of its members, by its dotted name. No variable can hide it.
    Library(String),
    /// `object.name`
    Member(Box<Node>, String),
    /// `object[key]`
    Index(Box<Node>, Box<Node>),
    Call {
        callee: Box<Node>,
        positional: Vec<Node>,
        named: Vec<(String, Node)>,
    },
    /// Strings in a row, or a list with more items added to it.
    Concatenation(Vec<Node>),
    /// The first value unless that is unset, as in `a || b`.
    Fallback(Box<Node>, Box<Node>),
    /// `a && b`
    And(Box<Node>, Box<Node>),
    Not(Box<Node>),
    Comparison(Comparison, Box<Node>, Box<Node>),
    Boolean(bool),
    /// A statement or an expression. It has the value of the side that runs.
    If {
        condition: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    /// A case runs on into the next one unless it stops.
    Switch(Box<Node>, Vec<Case>),
    /// `break`, `continue` and `throw`. Only followed code stops there.
    Stop(Flow),
    /// A function whose callers are hard to follow, with the name by which a class has it.
    ///
    /// In the command's own code it runs once, on unknown arguments. Followed code has many that
    /// are never called, so there it runs only if it is called by that name.
    Escaping {
        method: Option<String>,
        definition: Box<Node>,
    },
    List(Vec<Node>),
    /// `*items` and `...items`. In a list or among arguments, it stands for its items.
    Spread(Box<Node>),
    /// A dictionary, object or hash table, as its keys and values.
    Record(Vec<(Text, Node)>),
    Assignment(Pattern, Box<Node>),
    /// Runs `body` with `item` bound to each of `items`. Its value is the list of the results.
    Loop {
        item: Pattern,
        items: Box<Node>,
        body: Box<Node>,
    },
    Function(Rc<Function>),
    /// Adds a possible result to the running function. Only followed code stops there.
    Return(Box<Node>),
    /// Code that may or may not run.
    Branch(Box<Node>),
    /// Runs its parts, and has the value of the last.
    Sequence(Vec<Node>),
    /// Runs its parts, and has an unknown value.
    Opaque(Vec<Node>),
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Equal,
    /// The left side is an item of the right one.
    In,
}

#[derive(Debug)]
pub struct Case {
    /// `None` for the default.
    pub label: Option<Node>,
    pub body: Node,
}

/// Whether the next statement runs. The later variants leave more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    Continues,
    /// `break`
    LeavesBlock,
    /// `continue`
    LeavesPass,
    Returns,
    Exits,
}

/// What a value is assigned to.
#[derive(Debug)]
pub enum Pattern {
    Name(String),
    /// `a, b` and `[a, b]`
    Items(Vec<Pattern>),
    /// `{ a, b: c }`, as the name of each field and where it goes.
    Fields(Vec<(String, Pattern)>),
    /// `*rest` and `...rest`
    Rest(String),
    /// `**rest`
    Keywords(String),
    /// A hole, or a target that is not followed.
    Nothing,
}

/// A function, lambda or script block that the script defines.
#[derive(Debug)]
pub struct Function {
    pub parameters: Vec<Parameter>,
    pub body: Node,
}

#[derive(Debug)]
pub struct Parameter {
    pub pattern: Pattern,
    pub default: Option<Node>,
}

impl Node {
    /// An expression of which nothing is known, and which does nothing.
    pub const UNKNOWN: Self = Self::Opaque(Vec::new());

    /// A literal that was cut from the source.
    pub fn literal(source: &str) -> Self {
        Self::Text(Text::from_source(source))
    }

    /// As `literal`, with its backslash escapes resolved.
    pub fn escaped_literal(source: &str) -> Self {
        Self::Text(Text::from_source(source).unescape())
    }

    /// A string made of `parts`. The result is a string even if the first part is a list.
    pub fn interpolation(mut parts: Vec<Self>) -> Self {
        parts.insert(0, Self::literal(""));
        Self::Concatenation(parts)
    }

    pub fn member(self, name: &str) -> Self {
        Self::Member(Box::new(self), name.to_owned())
    }

    pub fn index(self, key: Self) -> Self {
        Self::Index(Box::new(self), Box::new(key))
    }

    pub fn call(callee: Self, positional: Vec<Self>) -> Self {
        Self::Call {
            callee: Box::new(callee),
            positional,
            named: Vec::new(),
        }
    }

    pub fn library_call(name: impl Into<String>, positional: Vec<Self>) -> Self {
        Self::call(Self::Library(name.into()), positional)
    }

    pub fn method_call(self, name: &str, positional: Vec<Self>) -> Self {
        Self::call(self.member(name), positional)
    }

    pub fn assignment(name: impl Into<String>, value: Self) -> Self {
        Self::Assignment(Pattern::Name(name.into()), Box::new(value))
    }

    pub fn function(parameters: Vec<Parameter>, body: Self) -> Self {
        Self::Function(Rc::new(Function { parameters, body }))
    }

    /// Statements of which each may or may not run, such as the parts of an `if`.
    pub fn branches(parts: Vec<Self>) -> Self {
        let branches = parts.into_iter().map(|part| Self::Branch(Box::new(part)));
        Self::Opaque(branches.collect())
    }

    pub fn conditional(condition: Self, then: Self, otherwise: Self) -> Self {
        Self::If {
            condition: Box::new(condition),
            then: Box::new(then),
            otherwise: Box::new(otherwise),
        }
    }

    pub fn compared(self, comparison: Comparison, other: Self) -> Self {
        Self::Comparison(comparison, Box::new(self), Box::new(other))
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// `None`, `null` and `undefined`.
    pub fn unset() -> Self {
        Self::Library(UNSET_NAME.to_owned())
    }

    /// Marks a function whose callers cannot be followed, such as a decorated one.
    pub fn escaping(self) -> Self {
        Self::Escaping {
            method: None,
            definition: Box::new(self),
        }
    }

    /// Marks a function as the method `name`. A constructor has the name of its class.
    pub fn method(self, name: &str) -> Self {
        Self::Escaping {
            method: Some(name.to_owned()),
            definition: Box::new(self),
        }
    }
}

impl Parameter {
    /// The keyword by which a caller can give this parameter.
    pub fn name(&self) -> Option<&str> {
        match &self.pattern {
            Pattern::Name(name) => Some(name),
            _ => None,
        }
    }
}
