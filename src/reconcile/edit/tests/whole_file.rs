//! Tests the editor of a file that is all workban's.

use super::support::assert_refused;
use crate::reconcile::edit::{Editor, WholeFile};

#[test]
fn a_merge_conflict_is_refused_with_its_position() {
    assert_refused(
        &Editor::File(WholeFile::new("f", "text\n".into(), false)),
        "a\n<<<<<<< HEAD\nb\n=======\n>>>>>>> c\n",
        "f:2:1: an unresolved merge conflict",
    );
}
