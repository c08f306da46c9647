//! Creating, claiming and editing tasks.

use super::support::{create_in_backlog, create_started, session};
use crate::base::error::Kind;
use crate::board::Board;
use crate::board::model::{Change, Edit, NewTask, Status};

on_every_board!(
    claims_take_the_backlog_in_order,
    the_history_keeps_what_edits_replace,
    bad_input_is_named,
);

fn claims_take_the_backlog_in_order(board: &dyn Board) {
    for title in ["One", "Two", "Three"] {
        create_in_backlog(board, title);
    }
    let claim = |number| match board.claim(number, &session("a")) {
        Ok(task) => Ok(task.number),
        Err(error) => Err(error.kind),
    };

    assert_eq!(claim(Some(2)), Ok(2));
    assert_eq!(claim(Some(2)), Err(Kind::Refused));

    assert_eq!(claim(None), Ok(1));
    assert_eq!(claim(None), Ok(3));
    assert_eq!(claim(None), Err(Kind::Refused));
}

fn the_history_keeps_what_edits_replace(board: &dyn Board) {
    create_started(board, " Old ", "a");
    let edit = Change::Edit(Edit {
        title: Some("New".into()),
        description: Some("Text".into()),
        ..Edit::default()
    });
    let comment = Change::Comment { text: "Why".into() };
    let finish = Change::Move {
        status: Status::Done,
    };

    // The second edit changes nothing, so it leaves no entry.
    for change in [&edit, &edit, &comment, &finish] {
        board.change(1, change, &session("a")).unwrap();
    }

    let mut history = Vec::new();
    for event in board.history(1, 0).unwrap().items {
        history.push(format!("{} {}", event.kind, event.text));
    }
    assert_eq!(
        history,
        [
            "created ",
            "started on main",
            "edited the title was \"Old\" and is now \"New\"; \
             the description was empty and is now \"Text\"",
            "commented Why",
            "moved from In Progress to Done"
        ]
    );
}

fn bad_input_is_named(board: &dyn Board) {
    let long_title = "ä".repeat(501);
    let long_description = "x".repeat(65_537);

    for (title, description, session_id, expected) in [
        (" ", "", "a", "the title is empty"),
        (&long_title, "", "a", "the title has 501 characters"),
        (
            "a",
            &long_description,
            "a",
            "the description has 65537 bytes",
        ),
        ("a", "", "a\nb", "a session id is one line"),
    ] {
        let new = NewTask {
            title: title.into(),
            description: description.into(),
            start: true,
            ..NewTask::default()
        };
        let error = board.create(&new, &session(session_id)).unwrap_err();

        assert_eq!(error.kind, Kind::Invalid, "{error}");
        assert!(error.message.starts_with(expected), "{error}");
    }

    assert_eq!(board.task(1).unwrap_err().kind, Kind::NotFound);
}
