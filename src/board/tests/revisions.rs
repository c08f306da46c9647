//! What raises a task's revision, and what the history keeps of a change.

use tempfile::tempdir;

use super::support::{AsText, create_in_backlog, local_board, person, ticking_clock};
use crate::board::Board;
use crate::board::model::{Change, Edit, HandOver, MAX_TEXT_BYTES};

on_every_board!(the_longest_edit_can_be_imported_again);

fn the_longest_edit_can_be_imported_again(board: &dyn Board) {
    create_in_backlog(board, "Cart");
    // JSON needs six bytes for each of these, and the history has the old text and the new.
    for control in ["\u{1}", "\u{2}"] {
        let edit = Change::Edit(Edit {
            description: Some(control.repeat(MAX_TEXT_BYTES)),
            ..Edit::default()
        });
        board.change(1, &edit, &person()).unwrap();
    }

    let directory = tempdir().unwrap();
    let copy = local_board(directory.path(), ticking_clock);
    copy.import_text(&board.export_text().unwrap()).unwrap();
    assert_eq!(copy.task(1).unwrap().revision, 3);
    assert_eq!(
        copy.history(1, 0).unwrap().items,
        board.history(1, 0).unwrap().items
    );
}

#[test]
fn a_hand_over_that_fails_midway_changes_no_task() {
    let directory = tempdir().unwrap();
    let board = local_board(directory.path(), ticking_clock);
    let first = create_in_backlog(&board, "Cart");
    create_in_backlog(&board, "Tax");

    let file = directory.path().join("workban/board.sqlite");
    let fault = "
        CREATE TRIGGER fault BEFORE INSERT ON events WHEN new.task = 2
        BEGIN SELECT raise(ABORT, 'no room'); END";
    let database = rusqlite::Connection::open(file).unwrap();
    database.execute_batch(fault).unwrap();

    let request = HandOver {
        from: first.owner.clone(),
        to: "ada".into(),
    };
    let error = board.hand_over(&request, &person()).unwrap_err();
    assert!(error.message.contains("no room"), "{error}");
    assert_eq!(board.task(1).unwrap(), first);
}
