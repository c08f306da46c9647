//! A board on a team's server. Each method of [`Board`] is one request to the HTTP API.

mod connection;
pub mod logins;
mod retry;
mod token_variable;
mod transfer;
mod unconfirmed;
mod writes;

use std::time::Duration;

use serde::Serialize;

use self::connection::{Connection, NO_QUERY};
use self::logins::{Login, ServerFiles};
use super::Board;
use super::api::{
    Acting, Claim, Empty, ImportedPrices, Known, Named, PageQuery, PriceQuery, Prices, TrackedTasks,
};
use super::model::{
    Actor, Briefing, Change, Event, HandOver, HandedOver, NewTask, Page, PriceList, Quotes,
    Standing, StateReport, Task, TaskFilter, TrackedTask, TrackerImport, UsageFilter, UsagePage,
    UsageReport,
};
use super::model::{SessionFilter, SessionPage};
use super::spool::Export;
use crate::base::config::prices::PriceTable;
use crate::base::error::Result;
use crate::base::state_dir::StateDir;

/// Asks the server whom `token` belongs to, and stores the login if the server accepts it.
///
/// That works with an outdated server too, so that reports are kept until it is upgraded.
pub fn log_in(files: &ServerFiles, token: &str, timeout: Duration) -> Result<Login> {
    let connection = Connection::new(files.clone(), token, timeout)?.accepting_any_version();
    let user: Named = connection.get(&["user"], NO_QUERY)?;

    let login = Login {
        server: files.origin.to_string(),
        user: user.name,
        token: token.to_owned(),
    };
    files.save_login(&login)?;
    Ok(login)
}

pub struct RemoteBoard {
    connection: Connection,
    project: String,
    /// Where the keys of unconfirmed writes are kept, if anywhere.
    state_dir: Option<StateDir>,
}

impl RemoteBoard {
    /// Fails if the user has not logged in, so that nothing is ever sent to such a server.
    pub fn open(files: ServerFiles, project: &str, timeout: Duration) -> Result<Self> {
        let token = files.token()?;
        Ok(Self {
            connection: Connection::new(files, &token, timeout)?,
            project: project.to_owned(),
            state_dir: None,
        })
    }

    /// Lets a command that failed be run again without making a second task or comment.
    pub fn keeping_keys_in(self, state_dir: StateDir) -> Self {
        Self {
            state_dir: Some(state_dir),
            ..self
        }
    }

    /// Sends a write that adds a task or a comment.
    ///
    /// Other writes keep no key between commands. They do no harm twice, or, as with a claim, the
    /// same command may well be meant anew, and the earlier result would then be wrong.
    fn add(&self, route: &[&str], body: &impl Serialize) -> Result<Task> {
        match &self.state_dir {
            Some(state_dir) => self.connection.post_addition(route, body, state_dir),
            None => self.connection.post(route, body),
        }
    }

    /// Adds the project to the server's list. It is no error if the project is there already.
    pub fn create_project(&self) -> Result<()> {
        let project = Named {
            name: self.project.clone(),
        };
        let Empty {} = self.connection.post(&["projects"], &project)?;
        Ok(())
    }

    /// The path segments of a route within this project.
    fn route<'a>(&'a self, segments: &[&'a str]) -> Vec<&'a str> {
        let mut route = vec!["projects", &self.project];
        route.extend(segments);
        route
    }
}

fn with_actor<T>(request: T, actor: &Actor) -> Acting<T> {
    Acting {
        request,
        actor: actor.clone(),
    }
}

impl Board for RemoteBoard {
    fn create(&self, new: &NewTask, actor: &Actor) -> Result<Task> {
        let route = self.route(&["tasks"]);
        self.add(&route, &with_actor(new, actor))
    }

    fn task(&self, number: i64) -> Result<Task> {
        let number = number.to_string();
        let route = self.route(&["tasks", &number]);
        self.connection.get(&route, NO_QUERY)
    }

    // The filter needs only the actor's user, which the server takes from the token.
    fn list(&self, filter: &TaskFilter, _actor: &Actor) -> Result<Page<Task>> {
        self.connection.get(&self.route(&["tasks"]), filter)
    }

    fn history(&self, number: i64, after: i64) -> Result<Page<Event>> {
        let number = number.to_string();
        let route = self.route(&["tasks", &number, "history"]);
        self.connection.get(&route, &PageQuery { after })
    }

    fn change(&self, number: i64, change: &Change, actor: &Actor) -> Result<Task> {
        let number = number.to_string();
        let route = self.route(&["tasks", &number, "changes"]);
        let body = with_actor(change, actor);
        match change {
            Change::Comment { .. } => self.add(&route, &body),
            _ => self.connection.post(&route, &body),
        }
    }

    fn claim(&self, number: Option<i64>, actor: &Actor) -> Result<Task> {
        let body = with_actor(Claim { number }, actor);
        self.connection.post(&self.route(&["claims"]), &body)
    }

    fn hand_over(&self, request: &HandOver, actor: &Actor) -> Result<HandedOver> {
        let body = with_actor(request, actor);
        self.connection.post(&self.route(&["reassignments"]), &body)
    }

    fn knows_user(&self, name: &str, _actor: &Actor) -> Result<bool> {
        let name = name.to_owned();
        let route = self.route(&["known-user"]);
        let Known { known } = self.connection.get(&route, &Named { name })?;
        Ok(known)
    }

    fn add_tracked(
        &self,
        tasks: &[TrackedTask],
        update: bool,
        actor: &Actor,
    ) -> Result<TrackerImport> {
        let tasks = tasks.to_vec();
        let body = with_actor(TrackedTasks { tasks, update }, actor);
        self.connection
            .post_bulk(&self.route(&["tracked-tasks"]), &body)
    }

    fn standing(&self, actor: &Actor) -> Result<Standing> {
        self.connection.get(&self.route(&["standing"]), actor)
    }

    fn briefing(&self, actor: &Actor) -> Result<Briefing> {
        self.connection.get(&self.route(&["briefing"]), actor)
    }

    fn sessions(&self, filter: &SessionFilter, _actor: &Actor) -> Result<SessionPage> {
        if filter.all_projects {
            return self.connection.get(&["sessions"], filter);
        }
        self.connection.get(&self.route(&["sessions"]), filter)
    }

    fn report_state(&self, report: &StateReport) -> Result<()> {
        let Empty {} = self.connection.post(&self.route(&["states"]), report)?;
        Ok(())
    }

    fn report_usage(&self, report: &UsageReport) -> Result<()> {
        let Empty {} = self.connection.post(&self.route(&["usage"]), report)?;
        Ok(())
    }

    fn usage(&self, filter: &UsageFilter) -> Result<UsagePage> {
        if filter.all_projects {
            return self.connection.get(&["usage"], filter);
        }
        self.connection.get(&self.route(&["usage"]), filter)
    }

    fn set_own_prices(&self, prices: &PriceTable) -> Result<()> {
        let Empty {} = self
            .connection
            .post(&self.route(&["prices"]), &Prices { prices })?;
        Ok(())
    }

    fn import_prices(&self, prices: &PriceList) -> Result<usize> {
        let ImportedPrices { changed } = self.connection.post(&["prices"], &Prices { prices })?;
        Ok(changed)
    }

    fn prices(&self, model: Option<&str>) -> Result<Quotes> {
        let model = model.map(str::to_owned);
        self.connection
            .get(&self.route(&["prices"]), &PriceQuery { model })
    }

    fn export(&self) -> Result<Export> {
        self.connection.download_export(&self.route(&["export"]))
    }

    fn import(&self, export: Export) -> Result<i64> {
        let imported = self.connection.upload_export(&self.project, export)?;
        Ok(imported.tasks)
    }
}
