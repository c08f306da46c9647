//! Tells which quotes each character of a shell's line stands in.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quotes {
    None,
    Single,
    Double,
}

/// Yields the offset of each character that is no quote and is not escaped, with its quotes.
///
/// Quoting starts afresh within `$(…)`, whose parentheses count as unquoted.
pub fn scan(line: &str) -> impl Iterator<Item = (usize, char, Quotes)> {
    let mut quotes = Quotes::None;
    let mut outer = Vec::new();
    let mut is_escaped = false;

    line.char_indices().filter_map(move |(offset, letter)| {
        match (quotes, letter) {
            _ if is_escaped => is_escaped = false,
            (Quotes::Single, '\'') | (Quotes::Double, '"') => quotes = Quotes::None,
            (Quotes::None, '\'') => quotes = Quotes::Single,
            (Quotes::None, '"') => quotes = Quotes::Double,
            (Quotes::None | Quotes::Double, '\\') => is_escaped = true,
            (Quotes::None, ')') => {
                quotes = outer.pop().unwrap_or(Quotes::None);
                return Some((offset, letter, Quotes::None));
            }
            (Quotes::None | Quotes::Double, '(')
                if quotes == Quotes::None || line[..offset].ends_with('$') =>
            {
                outer.push(std::mem::replace(&mut quotes, Quotes::None));
                return Some((offset, letter, Quotes::None));
            }
            _ => return Some((offset, letter, quotes)),
        }
        None
    })
}
