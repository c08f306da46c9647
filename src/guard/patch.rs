//! Finds the files that a patch in the format of `apply_patch` changes.

use super::partial_text::Text;
use super::trace::{Reach, Trace};

/// The name under which a patch's writes are shown.
const LABEL: &str = "apply_patch";

/// A kind of line that names a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Header {
    Add,
    Delete,
    Update,
    Move,
}

const HEADERS: [(&str, Header); 4] = [
    ("*** Add File: ", Header::Add),
    ("*** Delete File: ", Header::Delete),
    ("*** Update File: ", Header::Update),
    ("*** Move to: ", Header::Move),
];

struct Target {
    header: Header,
    /// It is taken literally: `~`, `$X` and quotes are part of a name.
    path: Text,
}

/// Records the writes of `patch`. One that names no file counts as a write in `cwd`.
pub fn analyse(trace: &mut Trace, cwd: &Text, patch: &Text) {
    let targets = targets(patch);
    if targets.is_empty() {
        trace.write(LABEL, cwd, &".".into(), Reach::Content);
    }

    for target in targets {
        let reach = match target.header {
            Header::Delete => Reach::Name,
            Header::Add | Header::Update | Header::Move => Reach::Content,
        };
        trace.write(LABEL, cwd, &target.path, reach);
    }
}

fn targets(patch: &Text) -> Vec<Target> {
    let mut targets = Vec::new();
    let mut is_in_update = false;
    for line in patch.to_source().lines() {
        // Within an update, an indented header is a line of context.
        let line = if is_in_update {
            line.trim_end()
        } else {
            line.trim()
        };

        if let Some(target) = parse_header(line) {
            is_in_update = matches!(target.header, Header::Update | Header::Move);
            targets.push(target);
        }
    }
    targets
}

fn parse_header(line: &str) -> Option<Target> {
    for (prefix, header) in HEADERS {
        if let Some(path) = line.strip_prefix(prefix) {
            return Some(Target {
                header,
                path: Text::from_source(path),
            });
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headers_are_read_as_apply_patch_reads_them() {
        for (patch, expected) in [
            (
                "*** Begin Patch\r\n \u{a0}*** Add File: a  \r\n+x\r\n*** Delete File:  b\r\n",
                &["a", " b"][..],
            ),
            (
                "*** Update File: a\n*** Move to: b\n@@\n *** Add File: context\n\
                 +*** Add File: new\n",
                &["a", "b"],
            ),
            (
                "*** Update File: a\n@@\n-x\n*** Add File: b\n+x\n  *** Delete File: c\n",
                &["a", "b", "c"],
            ),
            ("*** add file: a\n*** Add File:b\n", &[]),
        ] {
            assert_eq!(
                targets(&patch.into())
                    .into_iter()
                    .map(|target| target.path)
                    .collect::<Vec<_>>(),
                expected
            );
        }
    }
}
