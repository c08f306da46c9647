//! Gets each report to its board, or else into the outbox.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use crate::base::config::prices::PriceTable;
use crate::base::config::{Config, Module};
use crate::base::env::Env;
use crate::base::error::{Error, Kind, Result};
use crate::base::repo::Repo;
use crate::board::{self, Address, Board};
use crate::session::outbox::{Kept, Letter, Origin, Outbox, Report, dropped};

const BOARD_TIMEOUT: Duration = Duration::from_secs(15);
/// How many reports may fail while a board takes others, before the rest wait for the next time.
const MAX_FAILURES: usize = 10;

/// It serves for one round, in which it asks a board that is down only once.
pub struct Courier<'a> {
    repo: &'a Repo,
    config: &'a Config,
    env: &'a Env,
    kept: Kept<'a>,
    /// The config of each work tree, if it has one.
    configs: HashMap<PathBuf, Option<Config>>,
    links: HashMap<String, Link>,
    /// How many reports the boards have taken.
    pub sent: usize,
    /// Why the first report that a board did not take failed.
    pub failure: Option<Error>,
}

/// One board, and how it has fared.
struct Link {
    board: Result<Box<dyn Board>>,
    /// The config's `[prices]`, until they have been sent.
    prices: Option<PriceTable>,
    has_taken_one: bool,
    failures: usize,
}

impl<'a> Courier<'a> {
    pub fn new(repo: &'a Repo, config: &'a Config, env: &'a Env, outbox: &'a Outbox) -> Self {
        Self {
            repo,
            config,
            env,
            kept: outbox.kept(),
            configs: HashMap::new(),
            links: HashMap::new(),
            sent: 0,
            failure: None,
        }
    }

    /// The origin of what is reported in this process's work tree.
    pub fn here(&self) -> Origin {
        Origin {
            work_tree: self.repo.root.clone(),
            board: Address::of(self.config),
        }
    }

    /// Returns the board to which a report goes now.
    pub fn destination(&mut self, origin: &Origin) -> Address {
        self.config_for(origin)
            .map_or_else(|| origin.board.clone(), Address::of)
    }

    /// Whether reporting is off where a report was made. Each work tree has a config of its own.
    pub fn is_held(&mut self, origin: &Origin) -> bool {
        !self.present_config(origin).modules.has(Module::Reporting)
    }

    /// A report follows its project to a new address, but does not go to another project.
    fn config_for(&mut self, origin: &Origin) -> Option<&Config> {
        let config = self.present_config(origin);
        (config.project == origin.board.project).then_some(config)
    }

    fn present_config(&mut self, origin: &Origin) -> &Config {
        let own = self
            .configs
            .entry(origin.work_tree.clone())
            .or_insert_with(|| {
                let work_tree = Repo::containing(&origin.work_tree).ok()?;
                // A removed work tree may have lain inside another.
                let is_the_same = work_tree.root == origin.work_tree;
                Config::load(&work_tree).ok().filter(|_| is_the_same)
            });
        own.as_ref().unwrap_or(self.config)
    }

    /// Returns once the board has the report, or it is on disk.
    pub fn deliver(&mut self, origin: &Origin, report: Report) -> Result<()> {
        let letter = Letter {
            origin: origin.clone(),
            report,
        };
        if self.try_to_send(&letter) {
            return Ok(());
        }
        self.kept.add(&letter)
    }

    /// Sends what the outbox holds.
    pub fn send_kept(&mut self) -> Result<()> {
        let here = self.here();
        self.kept.adopt_earlier(self.repo, &here)?;

        for path in self.kept.files() {
            let Some(letter) = self.kept.read::<Letter>(&path)? else {
                continue;
            };
            if self.is_held(&letter.origin) {
                continue;
            }
            if self.try_to_send(&letter) {
                self.kept.remove(&path)?;
            } else {
                self.kept.expire(&path, Timestamp::now())?;
            }
        }
        Ok(())
    }

    /// Returns false if the report has to be tried again.
    fn try_to_send(&mut self, letter: &Letter) -> bool {
        let mut report = letter.report.clone();
        report.sender_mut().user = self.env.user();

        let link = self.link_to(&letter.origin);
        if link.is_down() {
            return false;
        }
        match link.send(report) {
            Ok(()) => self.sent += 1,
            // Only the board's own verdict on the content is final.
            Err(error) if error.kind == Kind::Invalid => {
                let cause = format!("the board refused it: {}", error.message);
                dropped::record(&self.repo.state_dir(), &cause);
            }
            Err(error) => {
                self.failure.get_or_insert(error);
                return false;
            }
        }
        true
    }

    fn link_to(&mut self, origin: &Origin) -> &mut Link {
        let address = self.destination(origin);
        let prices = self.config_for(origin).and_then(|it| it.prices.clone());
        self.links.entry(address.key()).or_insert_with(|| Link {
            board: board::open_at(self.repo, &address, self.env, BOARD_TIMEOUT),
            prices,
            has_taken_one: false,
            failures: 0,
        })
    }
}

impl Link {
    /// Once the board has taken a report, a failure may be due to that one report alone.
    fn is_down(&self) -> bool {
        self.failures > if self.has_taken_one { MAX_FAILURES } else { 0 }
    }

    fn send(&mut self, report: Report) -> Result<()> {
        let result = self.send_with_prices(report);
        match &result {
            Err(error) if error.kind != Kind::Invalid => self.failures += 1,
            _ => self.has_taken_one = true,
        }
        result
    }

    fn send_with_prices(&mut self, mut report: Report) -> Result<()> {
        // A board that cannot be opened has given no verdict, whatever the cause.
        let board = self.board.as_ref().map_err(|error| Error {
            kind: Kind::Failure,
            ..error.clone()
        })?;
        if let Some(prices) = self.prices.take() {
            match board.set_own_prices(&prices) {
                Err(error) if error.kind == Kind::Invalid => log::warn!("[prices]: {error}"),
                stored => stored?,
            }
        }

        report.sender_mut().sent_at = Some(Timestamp::now());
        match &report {
            Report::State(report) => board.report_state(report),
            Report::Usage(report) => board.report_usage(report),
        }
    }
}
