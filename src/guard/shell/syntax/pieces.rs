//! `Piece`: a part of a script that is kept from the parser, and the table of them.

use std::rc::Rc;

use crate::guard::partial_text::Text;

#[derive(Clone, Debug)]
pub enum Piece {
    /// Text that expands to itself.
    Literal(Text),
    /// The code of `$(…)`, or between backquotes.
    Command(Rc<str>),
    /// The code of `<(…)` or `>(…)`.
    Process(Rc<str>),
    /// Text in which only `$`, backquotes and backslashes act.
    Interpolated(Rc<str>, Enclosure),
    /// An expansion that stood within another, as flat code.
    Word(Rc<str>),
    /// Flat code whose substitutions run, but whose value is unknown.
    Unreadable(Rc<str>),
}

/// What an expansion stands in. It decides what quotes and backslashes mean there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Enclosure {
    None,
    DoubleQuotes,
    Heredoc,
}

impl Enclosure {
    /// Whether a backslash before `character` is removed, in interpolated text and in backquotes.
    pub(super) fn can_escape(self, character: char) -> bool {
        match character {
            '$' | '`' | '\\' => true,
            '"' => self == Self::DoubleQuotes,
            _ => false,
        }
    }
}

/// All the pieces of one shell. They outlive a parse, since a function's body refers to them.
#[derive(Default)]
pub struct Pieces(pub(super) Vec<Piece>);

impl Pieces {
    /// The piece for a placeholder, given the text between its parentheses.
    pub fn get(&self, name: &str) -> Option<&Piece> {
        let number: usize = name.strip_prefix('_')?.parse().ok()?;
        self.0.get(number)
    }

    /// Stores `piece`, and returns its placeholder. To the parser, that is a command substitution.
    pub(super) fn add(&mut self, piece: Piece) -> String {
        let number = self.0.len();
        self.0.push(piece);
        format!("$(_{number})")
    }
}
