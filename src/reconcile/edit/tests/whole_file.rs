//! Tests the editor of a file that is all workban's.

use super::support::assert_refused;
use crate::reconcile::edit::Editor;

#[test]
fn a_merge_conflict_is_refused_with_its_position() {
    assert_refused(
        &Editor::File("text\n"),
        "a\n<<<<<<< HEAD\nb\n=======\n>>>>>>> c\n",
        "f:2:1: an unresolved merge conflict",
    );
}
