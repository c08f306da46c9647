//! `workban token` manages a server's tokens.
//!
//! It works on the server's database file, not through the API. So it has to run on the server's
//! machine, and it works whether or not the server is running.

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use super::Exit;
use super::serve::DataOption;
use super::ui::{self, BOLD, DIM, PLAIN, table};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::{config, text};
use crate::board::grant::Grant;
use crate::board::limits;
use crate::board::sqlite::{TeamFile, Token, TokenChoice};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    data: DataOption,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print a new token; only its hash is stored
    Create(Create),
    /// List the tokens, with their limits and their last use
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token, at once
    Revoke(Revoke),
}

#[derive(clap::Args)]
struct Create {
    /// The name that the board shows for its holder
    user: String,
    /// Limit it to this project; repeat for more [default: all projects]
    #[arg(long = "project", value_name = "NAME", value_parser = config::project_name)]
    projects: Vec<String>,
    /// Let it change nothing
    #[arg(long)]
    read_only: bool,
    /// End it after this long, such as 12h, 90d or 1y [default: never]
    #[arg(long, value_name = "DURATION", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| end_after(text, Timestamp::now()))]
    expires: Option<Timestamp>,
}

impl Create {
    fn grant(&self) -> Grant {
        let is_limited = !self.projects.is_empty();
        Grant {
            projects: is_limited.then(|| self.projects.iter().cloned().collect()),
            read_only: self.read_only,
            expires_at: self.expires,
        }
    }
}

fn end_after(duration: &str, now: Timestamp) -> Result<Timestamp, &'static str> {
    let span = duration.trim().parse::<Span>().ok();
    let span = span
        .filter(Span::is_positive)
        .ok_or("a duration is a number above 0 with its unit, such as 12h, 90d or 1y")?;
    match now.to_zoned_datetime(TimeZone::UTC).checked_add(span) {
        Ok(end) => Ok(end.timestamp()),
        Err(_) => Err("that is too long; without `--expires`, a token never ends"),
    }
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Revoke {
    /// Its id, or a user for all of theirs
    #[arg(value_name = "ID|USER")]
    which: Option<String>,
    /// The token with this id, where a user has the same number as a name
    #[arg(long)]
    id: Option<i64>,
    /// All tokens of this user
    #[arg(long)]
    user: Option<String>,
}

impl Revoke {
    fn choice(&self, file: &TeamFile) -> Result<TokenChoice> {
        if let Some(id) = self.id {
            return Ok(TokenChoice::Id(id));
        }
        if let Some(user) = &self.user {
            return Ok(TokenChoice::User(user.clone()));
        }
        file.choose_tokens(self.which.as_deref().unwrap_or_default())
    }
}

pub fn run(args: &Args, env: &Env) -> Result<Exit> {
    let directory = args.data.directory(env)?;

    match &args.command {
        Command::Create(new) => create(new, &args.data, env)?,
        Command::List { json } => {
            let tokens = TeamFile::open_existing(&directory)?.tokens()?;
            if *json {
                ui::say_json(&tokens);
            } else {
                print_table(tokens);
            }
        }
        Command::Revoke(revoke) => {
            let file = TeamFile::open_existing(&directory)?;
            let revoked = file.revoke_tokens(&revoke.choice(&file)?, Timestamp::now())?;
            ui::say(format_args!("Revoked {}", text::count(revoked, "token")));
        }
    }
    Ok(Exit::Fine)
}

fn create(new: &Create, data: &DataOption, env: &Env) -> Result<()> {
    // The first token may be made before the server has ever run, but a refused one creates nothing.
    let user = new.user.trim();
    limits::check_user_name(user)?;
    let file = data.open_or_create(env)?;

    let grant = new.grant();
    let known = file.projects()?;
    ui::say(file.create_token(user, &grant, Timestamp::now())?);

    for project in grant.projects.iter().flatten() {
        if !known.contains(project) {
            ui::warning(format_args!(
                "the server has no project {project} yet; the token holds for that exact name"
            ));
        }
    }
    Ok(())
}

fn print_table(tokens: Vec<Token>) {
    let mut rows = Vec::new();
    for token in tokens {
        let grant = &token.grant;
        let projects = match &grant.projects {
            Some(names) => names.iter().cloned().collect::<Vec<_>>().join(", "),
            None => "(all)".to_owned(),
        };
        let access = if grant.read_only {
            "read-only"
        } else {
            "read-write"
        };
        let expiry = match grant.expires_at {
            Some(end) if grant.has_expired(Timestamp::now()) => format!("{} (expired)", date(end)),
            Some(end) => date(end),
            None => "never".to_owned(),
        };

        rows.push([
            (BOLD, token.id.to_string()),
            (PLAIN, token.user),
            (PLAIN, projects),
            (PLAIN, access.to_owned()),
            (DIM, date(token.created_at)),
            (PLAIN, expiry),
            (DIM, token.used_at.map_or("never".to_owned(), date)),
            (DIM, token.revoked_at.map(date).unwrap_or_default()),
        ]);
    }
    let header = [
        ">ID",
        "USER",
        "PROJECTS",
        "ACCESS",
        "CREATED",
        "EXPIRES",
        "LAST USED",
        "REVOKED",
    ];
    table::show(header, rows);
}

fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_counts_from_now() {
        let now = "2026-12-25T10:00:00Z".parse().unwrap();
        for (duration, end) in [
            ("90d", "2027-03-25T10:00:00Z"),
            ("12h", "2026-12-25T22:00:00Z"),
            ("2 weeks", "2027-01-08T10:00:00Z"),
            ("1y", "2027-12-25T10:00:00Z"),
        ] {
            assert_eq!(end_after(duration, now).unwrap().to_string(), end);
        }
        for duration in ["", "90", "0d", "-1d", "1d ago", "soon", "19000y"] {
            assert!(end_after(duration, now).is_err(), "{duration}");
        }
    }
}
