//! Prices a project's tokens, and adds them up by what a report is grouped by.

use std::collections::HashMap;

use rusqlite::named_params;

use super::bundles::{Bundle, Likeness, Selection, time_of_day};
use super::error::DbResult;
use super::prices::{Pricer, day_of};
use super::rows;
use super::transaction::Transaction;
use crate::board::grouping::{Dimension, Group, Grouping};
use crate::board::tally::{Sum, Tally};

/// Works out the sums of one project.
pub struct Accountant<'a> {
    transaction: Transaction<'a>,
    pricer: Pricer<'a>,
    /// The project's name in a report. A local board stores none.
    project: &'a str,
    by: &'a Grouping,
    /// The day, week and month of each day's number.
    dates: HashMap<i64, Group>,
    /// The client of each session.
    clients: HashMap<String, Option<String>>,
}

impl<'a> Accountant<'a> {
    pub fn new(
        transaction: Transaction<'a>,
        pricer: Pricer<'a>,
        project: &'a str,
        by: &'a Grouping,
    ) -> Self {
        Self {
            transaction,
            pricer,
            project,
            by,
            dates: HashMap::new(),
            clients: HashMap::new(),
        }
    }

    pub fn tally(&mut self, selection: &Selection) -> DbResult<Tally> {
        let mut untitled = Tally::default();
        let transaction = self.transaction;
        transaction.for_each_bundle(selection, |it| self.add(&mut untitled, it, selection))?;
        untitled.with_titles(|task| transaction.title_of(task))
    }

    fn add(&mut self, tally: &mut Tally, bundle: Bundle, selection: &Selection) -> DbResult<()> {
        let cost = self.pricer.cost(&bundle, &selection.time)?;
        let sum = Sum::of(&bundle.likeness.model, bundle.counts.tokens, cost);
        tally.add(self.group_of(bundle.likeness)?, &sum);
        Ok(())
    }

    fn group_of(&mut self, likeness: Likeness) -> DbResult<Group> {
        let by = self.by;
        let date = self.dates.entry(likeness.day).or_insert_with(|| {
            let date = day_of(time_of_day(likeness.day).start);
            Group::of_date(date).within(by)
        });

        let mut group = date.clone();
        group.task = likeness.task.filter(|_| by.has(Dimension::Task));
        group.model = by.has(Dimension::Model).then_some(likeness.model);
        group.person = likeness.user.filter(|_| by.has(Dimension::Person));
        group.project = by.has(Dimension::Project).then(|| self.project.to_owned());
        if by.has(Dimension::Client) {
            group.client = self.client_of(likeness.session)?;
        }
        Ok(group)
    }

    fn client_of(&mut self, session: String) -> DbResult<Option<String>> {
        if let Some(client) = self.clients.get(&session) {
            return Ok(client.clone());
        }
        let client = self.transaction.client_of_session(&session)?;
        self.clients.insert(session, client.clone());
        Ok(client)
    }
}

impl Transaction<'_> {
    fn title_of(&self, task: i64) -> DbResult<Option<String>> {
        let sql = "SELECT title FROM tasks WHERE project = :project AND number = :task";
        let params = named_params! { ":project": self.project, ":task": task };
        rows::query_first(self.connection, sql, params, |row| row.get(0))
    }

    /// Earlier releases stored the client only with a session's tasks.
    fn client_of_session(&self, session: &str) -> DbResult<Option<String>> {
        let sql = "
            SELECT coalesce(
                (SELECT client FROM sessions WHERE project = :project AND session = :session),
                (SELECT client FROM tasks WHERE project = :project AND session = :session)
            )";
        let params = named_params! { ":project": self.project, ":session": session };
        let client = rows::query_first(self.connection, sql, params, |row| row.get(0))?;
        Ok(client.flatten())
    }
}
