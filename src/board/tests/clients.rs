//! A task's `client`.

use serde_json::json;
use tempfile::tempdir;

use super::support::{
    AsText, create_started, local_board, move_task, person, session, ticking_clock,
};
use crate::base::error::{Kind, Result};
use crate::board::Board;
use crate::board::model::{Actor, AgentName, Change, NewTask, Status, Task};

on_every_board!(
    any_client_is_stored,
    a_refusal_names_both_clients,
    a_malformed_client_is_refused,
    an_export_holds_any_client,
    an_import_refuses_a_client_that_it_could_not_show,
);

fn session_of(client: &str, id: &str) -> Actor {
    Actor {
        client: AgentName::named(client),
        ..session(id)
    }
}

fn start_new(board: &dyn Board, client: &str) -> Result<Task> {
    let new = NewTask {
        title: "Cart".into(),
        start: true,
        ..NewTask::default()
    };
    board.create(&new, &session_of(client, "a"))
}

fn any_client_is_stored(board: &dyn Board) {
    // This workban knows the first, and has never heard of the second.
    for name in ["tiny", "next-1.x"] {
        let number = start_new(board, name).unwrap().number;

        let task = move_task(board, number, Status::Testing);
        assert_eq!(task.client, Some(AgentName::named(name)));

        assert_eq!(move_task(board, number, Status::Backlog).client, None);
    }

    let take_over = Change::Start { take_over: true };
    let number = start_new(board, "tiny").unwrap().number;
    let task = board.change(number, &take_over, &person()).unwrap();
    assert_eq!(task.client, None);
}

fn a_refusal_names_both_clients(board: &dyn Board) {
    let start = Change::Start { take_over: false };
    let other = session_of("other", "b");

    for (name, holder) in [("tiny", "Tiny session a"), ("next", "next session a")] {
        let number = start_new(board, name).unwrap().number;
        let refusal = board.change(number, &start, &other).unwrap_err();
        assert!(refusal.message.contains(holder), "{refusal}");
        assert!(refusal.hints[0].contains("--take-over --agent other`"));
    }
}

fn a_malformed_client_is_refused(board: &dyn Board) {
    for name in ["", "-x", "two words", "a;b", "\u{1b}[2J", &"a".repeat(65)] {
        let error = start_new(board, name).unwrap_err();
        assert_eq!(error.kind, Kind::Invalid, "{name}");
    }
    assert!(board.task(1).is_err());
}

fn an_export_holds_any_client(board: &dyn Board) {
    let directory = tempdir().unwrap();
    let source = local_board(directory.path(), ticking_clock);

    create_started(&source, "Tax", "b");
    start_new(&source, "next").unwrap();
    let export = source.export_text().unwrap();

    board.import_text(&export).unwrap();
    assert_eq!(
        board.task(1).unwrap().client,
        Some(AgentName::named("codex"))
    );
    assert_eq!(
        board.task(2).unwrap().client,
        Some(AgentName::named("next"))
    );
    assert_eq!(board.export_text().unwrap(), export);
}

fn an_import_refuses_a_client_that_it_could_not_show(board: &dyn Board) {
    let directory = tempdir().unwrap();
    let source = local_board(directory.path(), ticking_clock);
    start_new(&source, "next").unwrap();
    let good = source.export_text().unwrap();

    for (from, to, expected) in [
        (r#""next""#, r#""a b""#, "must be a client's name"),
        (r#""session":"a""#, r#""session":null"#, "needs a `session`"),
    ] {
        let error = board.import_text(&good.replace(from, to)).unwrap_err();
        assert!(error.message.contains(expected), "{error}");
    }
}

#[test]
fn an_actor_without_a_client_is_claude_and_cannot_name_its_user() {
    for request in [json!({"user": "root"}), json!({"client": null})] {
        let actor: Actor = serde_json::from_value(request).unwrap();
        assert_eq!((actor.client.name(), actor.user.as_str()), ("claude", ""));
    }
}
