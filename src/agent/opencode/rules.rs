//! OpenCode's permission rules for one tool, and how a pack's join the user's.

use serde::Deserialize;

/// The pattern that covers every call of a tool.
pub const ANY: &str = "*";

/// A pattern, and `allow`, `ask` or `deny`. Of the rules that match a call, the last one decides.
pub type Rule = (String, String);

/// The patterns for one tool. A file of permissions has this under the name of each.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Lists {
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
}

/// An `allow` overrules only the user's default, and an `ask` lifts no denial of theirs.
pub fn merge(users: &[Rule], added: &Lists) -> Vec<Rule> {
    let (default, exceptions) = match users.iter().rposition(|rule| rule.0 == ANY) {
        Some(at) => (&users[at..=at], &users[at + 1..]),
        None => (&[][..], users),
    };
    // The user has turned the tool off.
    if !default.is_empty() && default.iter().chain(exceptions).all(|it| it.1 == "deny") {
        return default.to_vec();
    }

    // Each question follows each grant that it narrows, so that a later denial still wins. What no
    // rule matches is granted too.
    let mut all = if default.is_empty() {
        with("ask", &added.ask)
    } else {
        Vec::new()
    };
    for (pattern, action) in [default, &with("allow", &added.allow), exceptions].concat() {
        let asked = added.ask.iter().filter(|_| action == "allow");
        let questions = with("ask", asked.filter_map(|it| shared_part(&pattern, it)));
        all.push((pattern, action));
        all.extend(questions);
    }
    all.extend(with("deny", &added.deny));

    // An object has each pattern once.
    let mut rules: Vec<Rule> = Vec::new();
    for rule in all {
        rules.retain(|earlier| earlier.0 != rule.0);
        rules.push(rule);
    }
    rules
}

fn with<'p>(action: &str, patterns: impl IntoIterator<Item = &'p String>) -> Vec<Rule> {
    let rule = |pattern: &String| (pattern.clone(), action.to_owned());
    patterns.into_iter().map(rule).collect()
}

/// Returns what the rules say of a call, unless none of them matches it.
pub fn verdict<'r>(rules: &'r [Rule], call: &str) -> Option<&'r str> {
    let deciding = rules.iter().rfind(|rule| includes(&rule.0, call))?;
    Some(&deciding.1)
}

/// Returns a pattern within `granted` for all calls that both match, unless there are none.
///
/// If no one pattern says just that, it is all of `granted`, which only asks more often.
fn shared_part<'p>(granted: &'p String, asked: &'p String) -> Option<&'p String> {
    if includes(granted, asked) {
        return Some(asked);
    }
    let may_meet = |one| forms(asked).any(|other| may_meet(one, other));
    forms(granted).any(may_meet).then_some(granted)
}

/// To the client, `ls *` also matches `ls`.
fn forms(pattern: &str) -> impl Iterator<Item = &str> {
    [pattern].into_iter().chain(pattern.strip_suffix(" *"))
}

/// Whether `pattern` is sure to match all that `other`, a pattern or a call, does.
fn includes(pattern: &str, other: &str) -> bool {
    let matches = |form: &str, text| {
        let literals: Vec<String> = form.split('*').map(glob::Pattern::escape).collect();
        glob::Pattern::new(&literals.join("*")).is_ok_and(|it| it.matches(text))
    };
    forms(other).all(|text| forms(pattern).any(|form| matches(form, text)))
}

/// Two patterns are sure to exclude each other if they differ before the first wildcard.
fn may_meet(one: &str, other: &str) -> bool {
    let leads_into = |open: &str, other: &str| {
        let start = open.split_once(['*', '?']);
        start.is_some_and(|(start, _)| other.starts_with(start))
    };
    one == other || leads_into(one, other) || leads_into(other, one)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATTERNS: [&str; 7] = [
        "*",
        "git *",
        "git push",
        "git push *",
        "git push -f *",
        "gitk *",
        "* --help",
    ];
    const CALLS: [&str; 7] = [
        "ls",
        "git log",
        "git log --help",
        "git push",
        "git push --help",
        "git push -f x",
        "gitk",
    ];

    #[test]
    fn a_question_narrows_every_grant_and_lifts_no_denial() {
        let rules = ["allow", "deny"].map(|action| PATTERNS.map(|it| (it.into(), action.into())));
        let rules: &[Rule] = rules.as_flattened();
        let pairs = rules
            .iter()
            .flat_map(|one| rules.iter().map(move |other| (one, other)));

        for (one, other) in pairs {
            let users = [one.clone(), other.clone()];
            for asked in PATTERNS {
                let mut added = Lists {
                    allow: vec!["git *".into()],
                    ..Lists::default()
                };
                let before = merge(&users, &added);
                added.ask.push(asked.into());
                let after = merge(&users, &added);

                for call in CALLS {
                    let found = verdict(&after, call).unwrap_or("allow");
                    let wanted = match verdict(&before, call) {
                        Some("deny") => "deny",
                        _ if includes(asked, call) => "ask",
                        // No pattern says what this one shares with another.
                        _ if [asked, &one.0, &other.0].contains(&"* --help") && found == "ask" => {
                            "ask"
                        }
                        _ => "allow",
                    };
                    assert_eq!(found, wanted, "{users:?}, ask {asked}: {call}");
                }
            }
        }
    }
}
