//! `WORKBAN_TOKEN`, which stands in for a login to the one server in `WORKBAN_SERVER`.

use crate::base::config::Origin;
use crate::base::env::{Env, SERVER_VARIABLE, TOKEN_VARIABLE};
use crate::base::text;

/// What the environment has for one server.
#[derive(Clone)]
pub enum TokenVariable {
    Unset,
    /// It is set, but must not go to this server, for this reason.
    Withheld(String),
    /// Its text, which has yet to be checked.
    Given(String),
}

impl TokenVariable {
    pub fn for_server(origin: &Origin, env: &Env) -> Self {
        let Some(token) = env.var_os(TOKEN_VARIABLE) else {
            return Self::Unset;
        };
        match reason_to_withhold(origin, env) {
            Some(reason) => Self::Withheld(reason),
            None => Self::Given(token.to_string_lossy().into_owned()),
        }
    }
}

/// No reason repeats a value that is no origin, since the two variables may have been swapped.
fn reason_to_withhold(origin: &Origin, env: &Env) -> Option<String> {
    let Some(server) = env.var(SERVER_VARIABLE) else {
        return Some(format!(
            "{TOKEN_VARIABLE} is sent nowhere until {SERVER_VARIABLE} names its server"
        ));
    };
    match server.trim_start_matches(text::BOM).parse::<Origin>() {
        Err(cause) => Some(format!("{SERVER_VARIABLE} is not valid: {cause}")),
        Ok(server) if server != *origin => Some(format!(
            "{TOKEN_VARIABLE} is sent only to {server}, which {SERVER_VARIABLE} names"
        )),
        Ok(server) if server.is_open_to_the_network() => Some(format!(
            "{TOKEN_VARIABLE} is not sent over plain HTTP to another machine; use https://, or \
             pipe it into `workban login --token-stdin --allow-http` on a network that you trust"
        )),
        Ok(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lookup(named_by_repo: &str, server: &str) -> TokenVariable {
        let variables = [(TOKEN_VARIABLE, "wb_1"), (SERVER_VARIABLE, server)];
        let variables = variables.map(|(name, value)| (name.into(), value.into()));
        let env = Env::new("/".into(), variables.to_vec());
        TokenVariable::for_server(&named_by_repo.parse().unwrap(), &env)
    }

    #[test]
    fn any_spelling_of_the_origin_gets_the_token() {
        for server in ["https://board.example", "HTTPS://Board.Example:443/\r\n"] {
            let found = lookup("https://board.example", server);
            assert!(matches!(found, TokenVariable::Given(token) if token == "wb_1"));
        }
    }

    #[test]
    fn no_other_origin_gets_it() {
        const OWN: &str = "https://board.example";
        for (named_by_repo, server, expected) in [
            ("https://board.example:8443", OWN, "only to"),
            ("https://board.example.test", OWN, "only to"),
            ("http://board.example", OWN, "only to"),
            ("http://localhost:1", "http://127.0.0.1:1", "only to"),
            ("http://board.example", "http://board.example", "plain HTTP"),
            (OWN, "", "sent nowhere"),
            (OWN, "wb_1", "not valid"),
        ] {
            let TokenVariable::Withheld(reason) = lookup(named_by_repo, server) else {
                panic!("{named_by_repo} gets the token for {server}");
            };
            assert!(reason.contains(expected) && !reason.contains("wb_1"));
        }
    }
}
