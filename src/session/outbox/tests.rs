use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use tempfile::{TempDir, tempdir};
use walkdir::WalkDir;

use super::*;
use crate::agent::activity::{AgentState, Spend, Tokens};
use crate::board::model::UsageFilter;
use crate::board::sqlite::{LocalFile, SqliteBoard};
use crate::state_dir::BOARD_FILE;

/// A clone's outbox and its local board, which is down while a folder stands in its file's place.
struct Fixture {
    _git_dir: TempDir,
    directory: StateDir,
    outbox: Outbox,
}

impl Fixture {
    fn with_board_down() -> Self {
        let git_dir = tempdir().unwrap();
        let directory = StateDir::in_git_dir(&git_dir.path().canonicalize().unwrap());
        fs::create_dir(directory.prepare(BOARD_FILE).unwrap()).unwrap();
        Self {
            _git_dir: git_dir,
            outbox: Outbox::of(directory.clone(), ""),
            directory,
        }
    }

    fn restore_board(&self) {
        fs::remove_dir(self.directory.unchecked(BOARD_FILE)).unwrap();
    }

    fn board(&self) -> impl Board {
        let file = LocalFile::new(self.directory.clone(), Duration::from_secs(30));
        SqliteBoard::local(file, Timestamp::now)
    }

    fn add_response(&self, session: &str, id: &str, output: i64) -> Result<()> {
        let spend = Spend {
            id: id.into(),
            model: "m".into(),
            at: Timestamp::UNIX_EPOCH,
            tokens: Tokens::from_counts([0, output, 0, 0]),
            ..Spend::default()
        };
        let report = UsageReport {
            session: session.into(),
            spends: vec![spend],
            ..UsageReport::default()
        };
        self.outbox.add_usage(report, &self.board())
    }

    fn flush(&self) -> Result<usize> {
        self.outbox.flush(&self.board())
    }

    fn output_of(&self, session: &str) -> i64 {
        let filter = UsageFilter {
            session: Some(session.into()),
            ..UsageFilter::default()
        };
        let rows = self.board().usage(&filter).unwrap().items;
        rows.iter().map(|row| row.tokens.output).sum()
    }

    fn dropped(&self) -> String {
        dropped::take_untold(&self.directory, Timestamp::now()).unwrap_or_default()
    }
}

fn state(state: AgentState) -> StateReport {
    StateReport {
        session: "a".into(),
        state,
        at: Timestamp::now(),
        sender: Sender::default(),
    }
}

#[test]
fn reports_outlast_an_outage_in_order_and_only_the_last_state_is_kept() {
    let clone = Fixture::with_board_down();
    clone.outbox.add_state(state(AgentState::Waiting)).unwrap();
    clone.outbox.add_state(state(AgentState::Ended)).unwrap();
    clone.add_response("parent", "r", 7).unwrap();
    clone.add_response("fork", "r", 7).unwrap();
    clone.flush().unwrap_err();
    assert_eq!(clone.outbox.count(), 3);

    clone.restore_board();
    assert_eq!(clone.flush().unwrap(), 3);
    assert_eq!([clone.output_of("parent"), clone.output_of("fork")], [7, 0]);
    assert!(!clone.outbox.has_reports());
    assert_eq!(clone.dropped(), "");
}

#[test]
fn a_state_that_is_added_while_an_earlier_one_is_sent_stays() {
    let Fixture { outbox, .. } = &Fixture::with_board_down();
    outbox.add_state(state(AgentState::Waiting)).unwrap();
    let name = &outbox.folder.reports()[0];
    let being_sent = outbox.folder.read(name).unwrap().unwrap();

    outbox.add_state(state(AgentState::Ended)).unwrap();
    outbox.folder.remove(name, &being_sent).unwrap();
    assert_eq!(outbox.count(), 1);
}

#[test]
fn a_refused_or_damaged_report_is_told_of_once_and_holds_up_no_other() {
    let clone = Fixture::with_board_down();
    clone.restore_board();
    clone.outbox.folder.write("cut-off", b"{").unwrap();
    clone.add_response("a", "refused", -1).unwrap();
    clone.add_response("a", "fine", 7).unwrap();

    assert_eq!(clone.flush().unwrap(), 1);
    assert_eq!(clone.output_of("a"), 7);
    let told = clone.dropped();
    assert!(
        told.contains("2 reports") && told.contains("refused it"),
        "{told}"
    );
    assert_eq!(clone.dropped(), "");
}

#[test]
fn a_full_outbox_takes_no_usage_until_it_can_be_sent() {
    let clone = Fixture::with_board_down();
    clone.add_response("a", "first", 1).unwrap();
    let name = &clone.outbox.folder.reports()[0];
    let mut padded = clone.outbox.folder.read(name).unwrap().unwrap();
    padded.resize(16 << 20, b' ');
    clone.outbox.folder.write(name, &padded).unwrap();

    clone.add_response("a", "second", 20).unwrap_err();
    assert!(clone.dropped().contains("16 MiB"));

    clone.restore_board();
    clone.add_response("a", "third", 300).unwrap();
    clone.flush().unwrap();
    assert_eq!(clone.output_of("a"), 301);
}

#[test]
fn an_old_report_gets_a_last_try_and_one_for_another_board_only_expires() {
    let clone = Fixture::with_board_down();
    clone.restore_board();
    let other = Outbox::of(clone.directory.clone(), "another board");
    other.add_state(state(AgentState::Ended)).unwrap();
    assert_eq!(clone.flush().unwrap(), 0);
    assert!(other.has_reports());

    clone.add_response("a", "old", 7).unwrap();
    for entry in WalkDir::new(clone.directory.root()) {
        let file = File::open(entry.unwrap().path());
        let _ = file.and_then(|file| file.set_modified(UNIX_EPOCH));
    }
    assert_eq!(clone.flush().unwrap(), 1);
    assert!(!other.has_reports());
    assert!(clone.dropped().contains("1 report to the board"));
}

#[test]
fn tool_calls_retry_at_once_and_then_after_a_pause() {
    let Fixture { outbox, .. } = &Fixture::with_board_down();
    outbox.add_state(state(AgentState::Ended)).unwrap();
    let now = Timestamp::now();
    assert!(outbox.begin_retry(now));
    assert!(!outbox.begin_retry(now));
    assert!(outbox.begin_retry(now + RETRY_PAUSE * 2));
}
