//! The section of a file of instructions that holds one pack's rules.
//!
//! A rule that is always on stands there in full while the client would still read all of it. Any
//! other gets a line that names its file.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;

use crate::agent::place::{SectionFile, instructions, variables};
use crate::base::fs;
use crate::base::text::{self, one_line};
use crate::pack::{Rule, layout};
use crate::reconcile::edit::{Provenance, markdown};
use crate::reconcile::part::Piece;
use crate::reconcile::{Scope, ScopeKind};

/// The room that is kept for workban's own section and the referral, whether the file has them or
/// not. So turning a module on or off changes no pack's section.
const RESERVED_BYTES: usize = 1536;

/// The rules of one pack that go into one file.
pub struct OfPack<'p> {
    pub pack: &'p str,
    /// The pack's folder.
    pub root: &'p str,
    pub rules: Vec<&'p Rule>,
}

pub struct Filled {
    pub piece: Piece,
    /// Whether the client stops reading before the section's end.
    pub is_cut_off: bool,
}

/// Returns the section of workban's own rule.
pub fn own(file: SectionFile, rule: &Rule) -> Piece {
    let text = rule.prompt.document.body();
    Piece::new(
        file.path,
        instructions::section(None, text, file.byte_limit),
    )
}

/// Returns a section for each of `packs`, which share the room that the user's text leaves.
pub fn fill(scope: &Scope, file: &SectionFile, packs: &[OfPack]) -> Vec<Filled> {
    // Every rule gets at least its line.
    let mut used = RESERVED_BYTES + size_of_users_text(scope, file);
    let mut ends = Vec::new();
    for pack in packs {
        used += markdown::size_of_section(pack.pack, &body(scope, pack, &[]));
        ends.push(used);
    }

    used += size_of_nested_files(scope, file);

    let mut filled = Vec::new();
    for (pack, end) in packs.iter().zip(ends) {
        let mut texts = Vec::new();
        for rule in &pack.rules {
            let text = rule.globs.is_empty().then(|| text_of(scope, pack, rule));
            let fitting = text.filter(|text| {
                let grown = used + size(text).saturating_sub(size(&line(pack, rule)));
                let fits = grown <= file.byte_limit;
                used = if fits { grown } else { used };
                fits
            });
            texts.push(fitting);
        }

        let editor =
            instructions::section(Some(pack.pack), &body(scope, pack, &texts), file.byte_limit);
        filled.push(Filled {
            piece: Piece::new(file.path.clone(), editor),
            is_cut_off: end > file.byte_limit,
        });
    }
    filled
}

/// `texts` has the text of each rule that stands in full.
fn body(scope: &Scope, pack: &OfPack, texts: &[Option<String>]) -> String {
    let mut body = String::new();
    let (mut always, mut by_path) = (String::new(), String::new());
    for (index, rule) in pack.rules.iter().enumerate() {
        match texts.get(index) {
            Some(Some(text)) => body += text,
            _ if rule.globs.is_empty() => always += &line(pack, rule),
            _ => by_path += &line(pack, rule),
        }
    }

    for (heading, lines) in [
        ("Also read and follow these rules:", &always),
        (
            "Before you work on a file that matches, read its rule:",
            &by_path,
        ),
    ] {
        if !lines.is_empty() {
            let _ = write!(body, "{heading}\n\n{lines}\n");
        }
    }

    // The files that the lines name are the pack's own, with its variable in them.
    let is_named = |index| !matches!(texts.get(index), Some(Some(_)));
    let has_variable = |rule: &Rule| rule.prompt.document.body().contains(layout::ROOT_VARIABLE);
    let mut rules = pack.rules.iter().enumerate();
    if rules.any(|(index, rule)| is_named(index) && has_variable(rule)) {
        let root = variables::for_shell(scope.kind, pack.root);
        let _ = write!(
            body,
            "In those files, `${{{}}}` stands for `{root}`.\n\n",
            variables::ROOT
        );
    }
    if scope.kind != ScopeKind::User && !(always.is_empty() && by_path.is_empty()) {
        body += "These paths start at the root of the repo.\n\n";
    }
    body
}

fn text_of(scope: &Scope, pack: &OfPack, rule: &Rule) -> String {
    let root = variables::for_shell(scope.kind, pack.root);
    let text = variables::with_root(rule.prompt.document.body(), &root);
    let text = markdown::harmless(&text);
    match text.trim_start_matches('\n').trim_end() {
        "" => String::new(),
        text => format!("{text}\n\n"),
    }
}

fn line(pack: &OfPack, rule: &Rule) -> String {
    let as_code = |text: &str| format!("`{}`", one_line(text, usize::MAX).replace('`', "'"));
    let file = as_code(&format!("{}/{}", pack.root, rule.prompt.path));
    let globs: Vec<String> = rule.globs.iter().map(|glob| as_code(glob)).collect();
    if globs.is_empty() {
        format!("- {file}\n")
    } else {
        format!("- {}: {file}\n", globs.join(", "))
    }
}

/// Counts bytes as in a checkout with Windows line endings, so that all checkouts agree.
fn size(text: &str) -> usize {
    text.len() + text.matches('\n').count()
}

fn size_of_users_text(scope: &Scope, file: &SectionFile) -> usize {
    if file.byte_limit == usize::MAX {
        return 0;
    }
    // The plan says what is wrong with a file that cannot be read.
    let text = fs::read_text(&scope.locate(&file.path)).ok().flatten();
    let text = text.unwrap_or_default();
    let own = instructions::section(None, "", file.byte_limit);
    let rest = own.remove(&text, &mut Provenance::default()).ok().flatten();
    markdown::size_without_packs(rest.as_ref().unwrap_or(&text))
}

/// Returns the most that the client reads after `file`, on its way down to a subdirectory.
///
/// Only tracked files count, so that all checkouts agree.
fn size_of_nested_files(scope: &Scope, file: &SectionFile) -> usize {
    let Some(repo) = scope.work_tree().filter(|_| file.byte_limit < usize::MAX) else {
        return 0;
    };
    let mut sizes = HashMap::new();
    for folder in repo.index().folders_with(&file.path) {
        let text = fs::read_text(&repo.root.join(&folder).join(&file.path));
        let text = text.ok().flatten().unwrap_or_default();
        sizes.insert(folder, size(&text::normalised(&text)));
    }
    let on_the_way = |folder: &PathBuf| folder.ancestors().filter_map(|it| sizes.get(it)).sum();
    sizes.keys().map(on_the_way).max().unwrap_or(0)
}
