//! Which work trees a report reads, and what it passes on in mid-turn.

use std::path::Path;
use std::process::Command;

use jiff::SignedDuration;

use super::*;
use crate::board::commits::CommitKind;
use crate::testing::Sandbox;

struct Shop {
    sandbox: Sandbox,
    env: Env,
}

impl Shop {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let variables = [("PATH".into(), env!("PATH").into())];
        let shop = Self {
            env: Env::new(sandbox.repo.root.clone(), variables.into()),
            sandbox,
        };
        shop.git("init -q");
        shop.git("commit -qm first --allow-empty");
        shop.git("worktree add -q ../linked");
        shop
    }

    fn root(&self) -> &Path {
        &self.sandbox.repo.root
    }

    fn git(&self, arguments: &str) {
        let status = Command::new(self.env.which("git").unwrap())
            .args([
                "-c",
                "user.name=Dev",
                "-c",
                "user.email=dev@example.invalid",
            ])
            .args(arguments.split(' '))
            .current_dir(self.root())
            .env_clear()
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .status();
        assert!(status.unwrap().success());
    }

    fn start_call(&self, call: &str, directory: &str) {
        let directory = self.root().with_file_name(directory).display().to_string();
        let state_dir = self.sandbox.repo.state_dir();
        let journal = Journal::of(&state_dir, "s1");
        journal.note_start(call, [directory].into()).unwrap();
    }

    fn end_call(&self, call: &str) {
        let state_dir = self.sandbox.repo.state_dir();
        Journal::of(&state_dir, "s1").note_end(call).unwrap();
    }

    /// Reports in mid-turn, and returns the kind of each event and whether it is the session's own.
    fn report(&self, id: &str, since: Timestamp, env: &Env) -> Vec<(CommitKind, bool)> {
        let session = Session {
            id,
            board_key: "local",
            work_trees: &[self.root().to_owned()],
            since: Some(since),
            has_journal: true,
            turn_ended_at: None,
        };
        let state_dir = self.sandbox.repo.state_dir();

        let mut events = Vec::new();
        report_new(&session, &state_dir, env, Timestamp::now(), |log| {
            assert!(!log.commits.is_empty());
            events.extend(log.commits.iter().map(|it| (it.kind, it.own)));
            Ok(())
        })
        .unwrap();
        events
    }
}

/// A time after all that a test does.
fn later() -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(1)
}

#[test]
fn where_nothing_has_happened_nothing_is_sent_and_git_does_not_run() {
    let shop = Shop::new();
    let without_git = &shop.sandbox.env;
    assert_eq!(shop.report("s1", later(), &shop.env), []);

    shop.git("-C ../linked commit -qm theirs --allow-empty");
    assert_eq!(shop.report("s1", later(), without_git), []);
    assert_eq!(shop.report("s2", later(), without_git), []);
}

#[test]
fn an_amend_between_two_sessions_is_passed_on_once() {
    let shop = Shop::new();
    assert_eq!(shop.report("s1", later(), &shop.env), []);
    shop.git("commit -q --amend -m amended --allow-empty");

    let expected = [(CommitKind::Rebased, false)];
    assert_eq!(shop.report("s2", later(), &shop.env), expected);
    assert_eq!(shop.report("s3", later(), &shop.env), []);
}

#[test]
fn a_report_in_mid_turn_ends_no_call() {
    let shop = Shop::new();
    shop.start_call("release", "linked");
    shop.report("s1", later(), &shop.env);
    shop.git("-C ../linked commit -qm one --allow-empty");
    let own = (CommitKind::Made, true);
    assert_eq!(shop.report("s1", later(), &shop.env), [own]);

    // Only its end shows that the first call has outlasted the start of the second.
    shop.start_call("test", "shop");
    shop.git("-C ../linked commit -qm two --allow-empty");
    shop.report("s1", later(), &shop.env);
    assert_eq!(shop.report("s1", later(), &shop.sandbox.env), []);
    shop.end_call("release");
    assert_eq!(shop.report("s1", later(), &shop.env), [own]);
}

#[test]
fn what_the_board_has_not_accepted_is_passed_again() {
    let shop = Shop::new();
    let session = Session {
        id: "s1",
        board_key: "local",
        work_trees: &[shop.root().to_owned()],
        since: None,
        has_journal: false,
        turn_ended_at: Some(Timestamp::now()),
    };
    let state_dir = shop.sandbox.repo.state_dir();

    for _ in 0..2 {
        let outcome = report_new(&session, &state_dir, &shop.env, later(), |log| {
            assert!(log.commits[0].own);
            Err(crate::base::error::Error::new("the board is down"))
        });
        assert!(outcome.is_err());
    }
}
