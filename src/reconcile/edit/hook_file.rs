//! Edits a JSON file of hooks that is all workban's.
//!
//! Each event lists its handlers directly, and a handler may have a command line for each shell:
//!
//! ```json
//! {"hooks": {"preToolUse": [{"bash": "workban hook guard", "powershell": "workban hook guard"}]}}
//! ```
//!
//! The file's layout is not part of its meaning, and nor is the way in which a line starts workban.

use super::json::{self, Json, Value};
use super::launch::Launch;
use crate::base::error::Problem;
use crate::base::text;

const EVENTS_KEY: &str = "hooks";

/// A command line that calls one of workban's hooks.
struct Line {
    event: String,
    /// The handler's key for it, which names the shell.
    key: String,
    text: String,
    launch: Launch,
}

/// The meaning of `file`. Fails unless it is JSON.
pub fn found(file: &str, wanted: &Value) -> Result<String, Problem> {
    let content = parse(file)?;
    // A client drops a file with a byte order mark, so here the mark counts.
    if file.starts_with(text::BOM) {
        return Ok(format!("{}{}", text::BOM, content.canonical()));
    }

    let meaning = content.canonical();
    if meaning == wanted.canonical() {
        return Ok(meaning);
    }

    let mut plain = content;
    let wanted_lines = lines(wanted);
    replace_lines(&mut plain, |line| {
        let same = wanted_lines.iter().find(|wanted| {
            wanted.is_variant_of(line) && line.launch.is_equivalent_to(&wanted.launch)
        })?;
        Some(same.text.clone())
    });
    Ok(plain.canonical())
}

/// Returns the wanted file, with workban started as it is in `file`.
pub fn install(file: Option<&str>, wanted: &Value) -> Result<String, Problem> {
    let Some(file) = file else {
        return Ok(json::pretty(wanted));
    };

    let found_lines = lines(&parse(file)?);
    let mut content = wanted.clone();
    replace_lines(&mut content, |wanted| {
        let model = model(&found_lines, wanted)?;
        if model.launch.is_equivalent_to(&wanted.launch) {
            return Some(model.text.clone());
        }
        model.launch.line_for(&wanted.launch)
    });

    Ok(json::rewrite(&Json::parse(file)?, &content))
}

/// Chooses the line whose way of starting workban `wanted` is to follow.
///
/// A new line follows its neighbours, since plain `workban` may not be on the client's PATH.
fn model<'f>(found: &'f [Line], wanted: &Line) -> Option<&'f Line> {
    if let Some(variant) = found.iter().find(|line| line.is_variant_of(wanted)) {
        return Some(variant);
    }
    found.iter().find(|line| {
        line.key == wanted.key && !line.launch.is_plain() && !line.launch.turns_anything_off()
    })
}

impl Line {
    fn is_variant_of(&self, other: &Self) -> bool {
        self.event == other.event
            && self.key == other.key
            && self.launch.number() == other.launch.number()
    }
}

fn parse(file: &str) -> Result<Value, Problem> {
    let json = Json::parse(file)?;
    Ok(json.value_of(&json.root))
}

fn lines(content: &Value) -> Vec<Line> {
    let mut lines = Vec::new();
    for (line, _) in places(&mut content.clone()) {
        lines.push(line);
    }
    lines
}

/// Replaces each line for which `replacement` has a text.
fn replace_lines(content: &mut Value, replacement: impl Fn(&Line) -> Option<String>) {
    for (line, place) in places(content) {
        if let Some(text) = replacement(&line) {
            *place = Value::string(&text);
        }
    }
}

/// Returns each line that calls workban, with its place in `content`.
fn places(content: &mut Value) -> Vec<(Line, &mut Value)> {
    let mut places = Vec::new();
    let Some((_, events)) = members(content)
        .iter_mut()
        .rfind(|(key, _)| key == EVENTS_KEY)
    else {
        return places;
    };

    for (event, handlers) in members(events) {
        let Value::Array(handlers) = handlers else {
            continue;
        };
        for (key, value) in handlers.iter_mut().flat_map(members) {
            if let Some(text) = value.as_string()
                && let Some(launch) = Launch::of_line(&text)
            {
                let line = Line {
                    event: event.clone(),
                    key: key.clone(),
                    text,
                    launch,
                };
                places.push((line, value));
            }
        }
    }
    places
}

fn members(value: &mut Value) -> &mut [(String, Value)] {
    match value {
        Value::Object(members) => members,
        _ => &mut [],
    }
}
