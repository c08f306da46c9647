//! `hook run`: runs one handler of a pack for any client, whichever modules are on.

mod notes;
mod process;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::notes::Notes;
use crate::agent::Agent;
use crate::agent::pack_hook::{
    self, AFTER_TOOL, BEFORE_TOOL, Call, Decision, Filter, Launcher, Payload, Profile, Quirk,
    Reply, Takes, Translator,
};
use crate::base::env::Env;
use crate::base::error::{Error, Result};
use crate::base::repo::Repo;
use crate::base::text;
use crate::pack::Hook;
use crate::pack::pin::{Pin, Verified};

/// The client has the same time-out, and must still be listening when it is told of one.
const TIME_TO_ANSWER: Duration = Duration::from_millis(250);
const MAX_NAME_BYTES: usize = 80;

/// What an entry asks for.
pub struct Request<'a> {
    pub pin: Pin<'a>,
    /// The handler's place among those of the pack, from 1.
    pub number: usize,
    /// The agent that the entry was written for.
    pub agent: Agent,
}

#[derive(Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// One call of an entry.
struct Run<'a> {
    request: &'a Request<'a>,
    caller: Agent,
    translator: &'static dyn Translator,
    profile: &'static Profile,
    call: Call,
    /// What the client has sent.
    input: &'a [u8],
    /// The directory in which the session has started.
    start: PathBuf,
    notes: Notes,
    env: &'a Env,
    started: Instant,
}

pub fn run(request: &Request, input: &[u8], env: &Env) -> Output {
    let started = Instant::now();
    let caller = request.agent.caller(input, env);
    let Some(translator) = caller.adapter().pack_hooks() else {
        return Output::default();
    };
    let call = translator.read(input, env);
    let is_readable = call.is_some();

    let run = Run {
        request,
        caller,
        translator,
        profile: translator.profile(),
        call: call.unwrap_or_default(),
        input,
        start: caller.project_dir(env).unwrap_or_else(|| env.cwd.clone()),
        notes: Notes::of(request.pin.name, env),
        env,
        started,
    };
    if !is_readable {
        return run.print(run.failure("did not run, since its input cannot be read"));
    }
    run.answer().unwrap_or_else(|cause| run.explain(&cause))
}

impl Run<'_> {
    fn answer(&self) -> Result<Output> {
        let pack = self.open_pack()?;
        let hook = pack.hook(self.request.number)?;
        if hook.event != self.call.event {
            return Ok(self.print(self.deferred_reply(&hook)));
        }

        let filter = Filter::of(&hook).map_err(Error::refused)?;
        let project = self.project(&pack);
        let home = self.env.home().unwrap_or_default();
        // A client's project may be a subdirectory, or the main checkout of the agent's worktree.
        // Its paths keep their links, so the root is found in the same spelling.
        let apply = |payload: &Payload| {
            let mut above = Path::new(payload.string("cwd")).ancestors();
            filter.apply(payload, &project, &home).or_else(|| {
                let root = above.find(|it| it.join(".git").exists())?;
                filter.apply(payload, root, &home)
            })
        };
        let meant: Vec<Payload> = self.call.payloads.iter().filter_map(apply).collect();
        if meant.is_empty() || self.is_extra_copy() {
            return Ok(Output::default());
        }

        let launcher = Launcher::new(&pack, project, self.env)?;
        let mut replies = Vec::new();
        for payload in &meant {
            match self.run_script(&hook, payload, &launcher, &pack.folder) {
                Ok(Answer::Verbatim(output)) => return Ok(output),
                Ok(Answer::Read(reply)) => replies.push(reply),
                Err(cause) => replies.push(self.failure(&cause)),
            }
        }
        // A script's leave for one file of a patch is none for a file that it has not seen.
        if meant.len() < self.call.payloads.len() {
            replies.push(Reply::default());
        }
        Ok(self.print(replies.into_iter().reduce(Reply::join).unwrap_or_default()))
    }

    fn open_pack(&self) -> Result<Verified> {
        let pin = self.request.pin;
        pin.open(&self.start, self.env).or_else(|cause| {
            // The entry is then for the main checkout's pack. Its digest keeps `.git` from choosing.
            let repo = Repo::around(&self.start).next();
            match repo.as_ref().and_then(|repo| repo.common_dir.parent()) {
                Some(main) if self.profile.has(Quirk::ReadsMainCheckout) => {
                    pin.open(main, self.env).or(Err(cause))
                }
                _ => Err(cause),
            }
        })
    }

    fn project(&self, pack: &Verified) -> PathBuf {
        if self.profile.is_native && self.caller.project_dir(self.env).is_some() {
            return self.start.clone();
        }
        pack.project(&self.start)
    }

    /// Whether the client has called another entry of this handler for the same event.
    fn is_extra_copy(&self) -> bool {
        let Request { pin, number, agent } = *self.request;
        let twin = Pin {
            is_global: !pin.is_global,
            ..pin
        };
        if !self.profile.has(Quirk::ReadsForeignEntries)
            && twin.find(&self.start, self.env).is_none()
        {
            return false;
        }
        let event = format!("{} {number} {}", pin.digest, self.call.key(self.input));
        !self
            .notes
            .claim(&event, &format!("{} {}", agent.name(), pin.is_global))
    }

    fn run_script(
        &self,
        hook: &Hook,
        payload: &Payload,
        launcher: &Launcher,
        folder: &Path,
    ) -> Result<Answer, String> {
        let is_native = self.profile.is_native;
        let mut command = launcher.hook(hook);
        let cwd = self.env.cwd.join(payload.string("cwd"));
        command.current_dir(if cwd.is_dir() { &cwd } else { &self.env.cwd });
        let stdin = if is_native {
            self.input.to_vec()
        } else {
            payload.to_json()
        };

        if pack_hook::is_async(hook) && !is_native {
            process::start(command, &stdin)?;
            return Ok(Answer::Read(Reply::default()));
        }

        let limit = Duration::from_secs(pack_hook::seconds_for(hook));
        let deadline = self.started + limit.saturating_sub(TIME_TO_ANSWER);
        let ended = process::run(command, stdin, deadline)?;
        if let Some(cause) = ended.failure(&folder.to_string_lossy()) {
            return Err(cause);
        }
        Ok(if is_native && !ended.blocks() {
            Answer::Verbatim(Output {
                stdout: ended.stdout,
                stderr: ended.stderr,
            })
        } else {
            Answer::Read(Reply::read(&ended, &self.call.event, payload))
        })
    }

    /// Says that the handler has failed: to the user each time, and to the agent once.
    fn failure(&self, cause: &str) -> Reply {
        let text = format!("{} {cause}. That blocks nothing.", self.title());
        let mut reply = Reply::default();
        reply.tell_user(&text);
        if self.reaches_agent() && self.is_news(&text) {
            reply.tell_agent(&text);
        }
        reply
    }

    /// Says once in a session why nothing of the pack runs.
    fn explain(&self, cause: &Error) -> Output {
        let text = format!(
            "workban runs no hook of the pack `{}`, because {}. The user has to {}.",
            self.pack_name(),
            cause.message,
            cause
                .hints
                .first()
                .map_or("mend that, and run `workban sync`", String::as_str),
        );
        // The entry that is called after the tool says it then.
        let is_early = self.defers_context();
        let mut reply = Reply::default();
        if !is_early && !self.call.payloads.is_empty() && self.is_news(&text) {
            reply.tell_user(&text);
            if self.reaches_agent() {
                reply.tell_agent(&text);
            }
        }
        self.print(reply)
    }

    fn reaches_agent(&self) -> bool {
        self.profile.takes(&self.call.event, Takes::Context) || self.defers_context()
    }

    fn defers_context(&self) -> bool {
        self.profile.has(Quirk::DefersContext) && self.call.event == BEFORE_TOOL
    }

    /// What only the user has been told is still news to the agent.
    fn is_news(&self, text: &str) -> bool {
        let listener = (self.caller, &self.call.session, self.reaches_agent());
        self.notes.is_news(&format!("{listener:?} {text}"))
    }

    /// Returns what the handler has said before the tool call that has now run.
    fn deferred_reply(&self, hook: &Hook) -> Reply {
        let mut reply = Reply::default();
        let is_after_call = self.call.event.starts_with(AFTER_TOOL);
        if self.profile.has(Quirk::DefersContext) && hook.event == BEFORE_TOOL && is_after_call {
            for text in self.notes.take_deferred(&self.deferral_key()) {
                reply.tell_agent(&text);
            }
        }
        reply
    }

    fn deferral_key(&self) -> String {
        format!("{} {}", self.call.session, self.request.number)
    }

    fn print(&self, mut reply: Reply) -> Output {
        let takes = |answer| self.profile.takes(&self.call.event, answer);
        reply.fit(&self.call, self.profile, &self.title());

        if !takes(Takes::Context) && !reply.context.is_empty() {
            let context = std::mem::take(&mut reply.context);
            if reply.decision == Decision::Block {
                reply.reason = format!("{}\n{context}", reply.reason);
            } else if !(self.defers_context() && self.notes.defer(&self.deferral_key(), &context)) {
                reply.tell_user(&context);
            }
        }

        let mut output = Output::default();
        if !takes(Takes::Message) {
            output.stderr = std::mem::take(&mut reply.message);
        }
        let answer = self.translator.write(&reply, &self.call);
        if !answer.is_empty() {
            output.stdout = format!("{}\n", serde_json::Value::Object(answer)).into_bytes();
        }
        output
    }

    fn title(&self) -> String {
        format!(
            "Hook {} of the pack `{}`",
            self.request.number,
            self.pack_name()
        )
    }

    fn pack_name(&self) -> String {
        text::one_line(self.request.pin.name, MAX_NAME_BYTES)
    }
}

enum Answer {
    /// What the script has printed, for a client that reads it as it is.
    Verbatim(Output),
    Read(Reply),
}
