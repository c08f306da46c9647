//! `workban token` manages a server's tokens.
//!
//! It works on the server's database file, not through the API. So it has to run on the server's
//! machine, and it works whether or not the server is running.

use jiff::Timestamp;

use super::Exit;
use super::serve::DataOption;
use super::ui::{self, BOLD, DIM, PLAIN, table};
use crate::base::env::Env;
use crate::base::error::Result;
use crate::base::text;
use crate::board::grant::Grant;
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
    Create {
        /// The name that the board shows for its holder
        user: String,
    },
    /// List the tokens
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Revoke a token, at once
    Revoke(Revoke),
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
        Command::Create { user } => {
            // The first token may be made before the server has ever run.
            let file = TeamFile::open(&directory)?;
            let token = file.create_token(user.trim(), &Grant::default(), Timestamp::now())?;
            ui::say(token);
        }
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

fn print_table(tokens: Vec<Token>) {
    let mut rows = Vec::new();
    for token in tokens {
        rows.push([
            (BOLD, token.id.to_string()),
            (PLAIN, token.user),
            (DIM, date(token.created_at)),
            (DIM, token.revoked_at.map(date).unwrap_or_default()),
        ]);
    }
    table::show([">ID", "USER", "CREATED", "REVOKED"], rows);
}

fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}
