//! `OptionList`: the names of some options, such as `"-o --output"`. It can only grow.
//!
//! Rows often start from a shared description of their program. If a row could replace one of its
//! lists, it would silently forget the options that the program has before any subcommand.

/// How often one list can be added to. The table is built at compile time, so the room is fixed.
/// It is kept small because the whole table is loaded at every start.
const MAX_PARTS: usize = 2;

/// Each part holds names separated by spaces, and is empty until it is used.
#[derive(Clone, Copy)]
pub struct OptionList {
    parts: [&'static str; MAX_PARTS],
}

impl OptionList {
    pub const EMPTY: Self = Self {
        parts: [""; MAX_PARTS],
    };

    /// Adds `names`, which are separated by spaces. A row that adds too often does not compile.
    pub const fn add(&mut self, names: &'static str) {
        assert!(!names.is_empty(), "a list of options cannot be cleared");

        let mut index = 0;
        while !self.parts[index].is_empty() {
            index += 1;
            assert!(index < MAX_PARTS, "merge two calls, or raise MAX_PARTS");
        }
        self.parts[index] = names;
    }

    pub fn is_empty(self) -> bool {
        self.names().next().is_none()
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.parts.into_iter().flat_map(str::split_ascii_whitespace)
    }
}

impl From<&'static str> for OptionList {
    fn from(names: &'static str) -> Self {
        let mut list = Self::EMPTY;
        list.parts[0] = names;
        list
    }
}
