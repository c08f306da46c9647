//! Reading a lock that has merge conflicts.

use semver::Version;
use toml_edit::Item;

use super::{Entry, FORMAT, Lock, editable, entry, is_of_pack, parts_table};
use crate::base::error::Problem;
use crate::base::text;
use crate::reconcile::part::Source;

impl Lock {
    /// Resolves merge conflicts: for each part, the side with the higher version counts. Where both
    /// have the same, a part of a pack is made of both.
    pub(super) fn parse_conflicted(source: &str) -> Result<Self, Problem> {
        let ours = Self::parse_clean(&conflict_side(source, Side::Ours))?;
        let theirs = Self::parse_clean(&conflict_side(source, Side::Theirs))?;

        // A newer format may have any shape, and is never written. So there is nothing to merge.
        let format = ours.format.max(theirs.format);
        if format > FORMAT {
            return Ok(Self {
                format,
                had_conflicts: true,
                ..ours
            });
        }

        let mut entries = ours.entries;
        let mut merged = editable(&ours.source);
        let their_document = editable(&theirs.source);
        for (name, their_entry) in theirs.entries {
            if let Some(our_entry) = entries.get_mut(&name)
                && our_entry.version >= their_entry.version
            {
                if is_of_pack(&name) && our_entry.version == their_entry.version {
                    join(our_entry, their_entry);
                    if let Some(table) = merged["parts"][&name].as_table_like_mut() {
                        our_entry.write_of_pack(table);
                    }
                }
                continue;
            }

            // The whole table is copied, with the keys that this release does not know.
            let their_item = their_document["parts"][&name].clone();
            let mut table = their_item.into_table().unwrap_or_default();
            table.set_position(None);
            parts_table(&mut merged).insert(&name, Item::Table(table));
            entries.insert(name, their_entry);
        }

        entry::set_value(merged.as_table_mut(), "format", format.into());
        Ok(Self {
            format,
            entries,
            unreadable: [ours.unreadable, theirs.unreadable].concat(),
            had_conflicts: true,
            source: text::styled_like(source, &merged.to_string()),
        })
    }
}

/// Makes `ours` the record of what both branches have written.
fn join(ours: &mut Entry, theirs: Entry) {
    if let (Some(our_source), Some(their_source)) = (&mut ours.source, &theirs.source)
        && our_source.commit != their_source.commit
    {
        match (version_of(our_source), version_of(their_source)) {
            (Some(our), Some(their)) if our > their => {}
            (Some(our), Some(their)) if our < their => *ours = theirs,
            // Nothing here tells which commit is the later, so `sync` asks the source.
            _ => our_source.request.clear(),
        }
        return;
    }

    // A piece that the lock lacks would pass for the user's own, and outlive its pack.
    for (key, hash) in theirs.hashes {
        ours.hashes.entry(key).or_insert(hash);
    }
    for (path, notes) in theirs.notes {
        ours.add_notes(&path, notes);
    }
}

/// Returns the version in which a tag such as `base-v1.2.0` ends.
fn version_of(source: &Source) -> Option<Version> {
    let tag = source.tag.as_deref()?;
    let mut endings = tag.char_indices().map(|(start, _)| &tag[start..]);
    endings.find_map(|ending| ending.parse().ok())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Ours,
    /// The common ancestor, which git shows in the `diff3` style.
    Base,
    Theirs,
}

/// Returns one version of a file with conflict markers.
fn conflict_side(source: &str, wanted: Side) -> String {
    let mut version = String::new();
    let mut current = None;
    for line in text::without_bom(source).split_inclusive('\n') {
        if text::is_conflict_marker(line, '<') {
            current = Some(Side::Ours);
        } else if text::is_conflict_marker(line, '|') {
            current = Some(Side::Base);
        } else if text::is_conflict_marker(line, '=') {
            current = Some(Side::Theirs);
        } else if text::is_conflict_marker(line, '>') {
            current = None;
        } else if current.is_none_or(|side| side == wanted) {
            version.push_str(line);
        }
    }
    version
}
