//! Reads single values: strings, numbers, variables, types, arrays and hash tables.

use super::{CURRENT_ITEM, Parsed, Parser};
use crate::guard::Limit;
use crate::guard::partial_text::Text;
use crate::guard::script::syntax::Node;

/// How many statements of an `@(…)` are kept. Each is a level of the tree.
const MAX_ARRAY_STATEMENTS: usize = 256;

/// A type is a cast if one of these follows it.
const CAST_OPERAND_STARTS: [char; 6] = ['$', '(', '\'', '"', '@', '['];
/// What may stand before the colon of `$scope:name`.
const SCOPES: [&str; 4] = ["env", "script", "global", "using"];

const STRING_END: &str = "\"";
const HERE_STRING_END: &str = "\n\"@";
const VERBATIM_HERE_STRING_END: &str = "\n'@";

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed {
        self.count_word()?;

        if self.eat("$(") || self.eat("(") {
            self.statements_until(")")
        } else if self.eat("@(") {
            self.array()
        } else if self.eat("@{") {
            self.hash_table()
        } else if self.eat("{") {
            self.script_block(Vec::new())
        } else if self.eat("[") {
            self.type_or_cast()
        } else if self.eat("@'") {
            self.verbatim_here_string()
        } else if self.eat("@\"") {
            self.expandable_string(HERE_STRING_END)
        } else if self.eat("\"") {
            self.expandable_string(STRING_END)
        } else if self.eat("'") {
            self.verbatim_string()
        } else if self.eat("$") {
            Ok(self.variable())
        } else {
            self.number()
        }
    }

    /// Reads an array after its `@(`. Each statement adds its items to the array.
    fn array(&mut self) -> Parsed {
        let statements = self.statement_list(Some(")"))?;

        let mut array = Node::List(Vec::new());
        for statement in statements.into_iter().take(MAX_ARRAY_STATEMENTS) {
            array = Node::Concatenation(vec![array, statement]);
        }
        Ok(array)
    }

    /// Reads a hash table after its `@{`.
    fn hash_table(&mut self) -> Parsed {
        let mut fields = Vec::new();
        loop {
            self.skip_spaces_and_lines();
            if self.eat("}") {
                return Ok(Node::Record(fields));
            }
            if self.eat(";") {
                continue;
            }

            let key = self.take_while(|c| c != '=' && c != '}');
            let key = key.trim().trim_matches(['\'', '"']).to_lowercase();
            if !self.eat("=") {
                return Err(Limit::Syntax);
            }

            self.skip_spaces_and_lines();
            fields.push((Text::from_source(&key), self.statement()?));
        }
    }

    /// Reads a type after its `[`. A cast is taken to leave its operand as it is.
    fn type_or_cast(&mut self) -> Parsed {
        let name = self.type_name()?;

        let following = self.rest.trim_start_matches(' ');
        if following.starts_with(CAST_OPERAND_STARTS) {
            return self.operand();
        }
        Ok(Node::Library(name))
    }

    /// Reads the name of a type after its `[`, and spells it as the library table does.
    pub(super) fn type_name(&mut self) -> Parsed<String> {
        // Brackets nest in a type such as `[List[string]]`.
        let mut depth = 0_usize;
        for (offset, character) in self.rest.char_indices() {
            match character {
                '[' => depth += 1,
                ']' if depth > 0 => depth -= 1,
                ']' => {
                    let name = self.rest[..offset].to_lowercase();
                    self.rest = &self.rest[offset + 1..];
                    return Ok(name.trim_start_matches("system.").to_owned());
                }
                _ => {}
            }
        }
        Err(Limit::Syntax)
    }

    /// Reads a here-string after its `@'`.
    fn verbatim_here_string(&mut self) -> Parsed {
        let Some((text, rest)) = self.rest.split_once(VERBATIM_HERE_STRING_END) else {
            return Err(Limit::Syntax);
        };

        self.rest = rest;
        Ok(Node::literal(text.trim_start_matches(['\r', '\n'])))
    }

    /// Reads a string after its `'`. Two quotes in a row stand for one.
    fn verbatim_string(&mut self) -> Parsed {
        let mut source = String::new();
        loop {
            source.push_str(self.take_while(|c| c != '\''));

            if self.eat("''") {
                source.push('\'');
            } else if self.eat("'") {
                return Ok(Node::literal(&source));
            } else {
                return Err(Limit::Syntax);
            }
        }
    }

    /// Reads a string in which variables expand, after its `"` or `@"` and up to `end`.
    fn expandable_string(&mut self, end: &str) -> Parsed {
        let mut parts = Vec::new();
        while let Some(next) = self.peek() {
            if end == STRING_END && self.eat("\"\"") {
                parts.push(Node::literal("\""));
            } else if self.eat(end) {
                return Ok(Node::interpolation(parts));
            } else if next == '`' {
                parts.push(self.escaped_character());
            } else if next == '$' {
                parts.push(self.nested(Self::primary)?);
            } else if let Some(character) = self.eat_any(&["\"", "\n"]) {
                // These could have started `end`, so plain text stops before them.
                parts.push(Node::literal(character));
            } else {
                parts.push(Node::literal(self.take_while(|c| !"\"\n`$".contains(c))));
            }
        }
        Err(Limit::Syntax)
    }

    /// Reads a backtick and the character that it escapes.
    pub(super) fn escaped_character(&mut self) -> Node {
        self.eat("`");
        if self.eat("n") {
            return Node::literal("\n");
        }

        let length = self.peek().map_or(0, char::len_utf8);
        let (character, rest) = self.rest.split_at(length);
        self.rest = rest;
        Node::literal(character)
    }

    /// Reads a variable after its `$`.
    fn variable(&mut self) -> Node {
        let full_name = self.variable_name();
        let (scope, name) = full_name.split_once(':').unwrap_or(("", &full_name));

        // The environment and the working directory go by JavaScript's names for them.
        if scope == "env" || name == "home" {
            return Node::Library(format!("process.env.{name}"));
        }
        match name {
            "pwd" => Node::library_call("process.cwd", Vec::new()),
            "null" => Node::literal(""),
            "false" => Node::literal("false"),
            "pid" => Node::Text(Text::unknown_name()),
            "psitem" => Node::Name(CURRENT_ITEM.to_owned()),
            // `$?` is the status of the last command, and a lone `$` is text.
            "" if self.eat("?") => Node::Text(Text::unknown()),
            "" => Node::literal("$"),
            _ => Node::Name(name.to_owned()),
        }
    }

    /// Reads `name`, `scope:name` or `{any text}`.
    fn variable_name(&mut self) -> String {
        let name = if self.eat("{") {
            let name = self.take_while(|c| c != '}');
            self.eat("}");
            name.to_lowercase()
        } else {
            self.identifier()
        };

        if SCOPES.contains(&name.as_str()) && self.eat(":") {
            return format!("{name}:{}", self.identifier());
        }
        name
    }

    /// Reads a number such as `3`, `1.5` or `10MB`, and stops before the `..` of a range.
    fn number(&mut self) -> Parsed {
        let mut source = self.take_while(char::is_alphanumeric).to_owned();
        if self.rest.starts_with('.') && !self.rest.starts_with("..") {
            source.push_str(self.take_while(|c| c == '.' || c.is_alphanumeric()));
        }

        if source.is_empty() {
            return Err(Limit::Syntax);
        }
        Ok(Node::literal(&source))
    }
}
