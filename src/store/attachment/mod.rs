//! The page attached to `highwater serve`, whose run it follows with its own engine.
//!
//! The run is the server's. So a click changes nothing here: it waits in an outbox, goes to the
//! server as text, and comes back as one of the run's inputs. `hooks::use_attachment` holds the socket.

mod caption;
mod following;

pub use following::Liveness;

use highwater_session::served::Message;
use highwater_session::timeline::Timeline;

use self::following::Traffic;
use super::talk::TalkAction;
use super::{Action, Detour, Dialog, Form, Playback, Player, Refused, Run, Store, link};

/// The field of the address's fragment that holds the token.
const TOKEN_FIELD: &str = "attach";

/// None of it is saved. The address bar keeps the token, so that a reload attaches again.
pub struct Attachment {
    token: String,
    pub connection: Connection,
    /// Empty until the server has said where its brokers listen.
    pub bootstrap_servers: String,
    /// The server is still sending what happened before the page attached.
    has_backlog: bool,
    traffic: Traffic,
    /// Script lines that have yet to be sent.
    outbox: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Connection {
    Opening,
    /// It closed before there was a run to follow.
    Failed(Cause),
    Open,
    /// No more of the run will come. What has come can still be read.
    Closed(Cause),
}

/// Why the connection is over.
#[derive(Clone, Debug, PartialEq)]
pub enum Cause {
    /// The server's own words.
    Told(String),
    /// A browser does not say whether the server refused the connection, or has gone.
    Untold,
    /// The server has sent something that this page cannot follow.
    Unreadable,
}

/// The token in an address's fragment.
pub(super) fn token_in(fragment: &str) -> Option<String> {
    link::fields(fragment).remove(TOKEN_FIELD)
}

fn encoded(name: &str, value: &str) -> String {
    form_urlencoded::Serializer::new(String::new()).append_pair(name, value).finish()
}

impl Attachment {
    /// The fragment, with its `#`.
    pub(super) fn address(&self) -> String {
        format!("#{}", encoded(TOKEN_FIELD, &self.token))
    }

    /// Where the socket is on the page's own host, for as long as there should be one.
    pub fn socket_path(&self) -> Option<String> {
        matches!(self.connection, Connection::Opening | Connection::Open)
            .then(|| format!("/attach?{}", encoded("token", &self.token)))
    }
}

impl Store {
    pub fn is_attached(&self) -> bool {
        self.attachment.is_some()
    }

    /// Whether the page is meant to show a server's run, and has none to show.
    pub fn lacks_served_run(&self) -> bool {
        self.is_attached() && self.detour() != Some(&Detour::Served)
    }

    /// Takes in one of the socket's frames. Returns whether there is anything to draw at once: more
    /// of the run is drawn by the frames that play it.
    pub fn receive(&mut self, frame: &[u8]) -> bool {
        let Some(attachment) = &mut self.attachment else { return false };
        match (&attachment.connection, Message::decode(frame)) {
            (Connection::Failed(_) | Connection::Closed(_), _) => return false,
            (
                Connection::Opening,
                Some(Message::Begin { script, seed, bootstrap_servers, digest }),
            ) => match Timeline::follow(&script, seed) {
                Ok(timeline) if timeline.session().world().digest() == digest => {
                    self.begin_following(timeline, bootstrap_servers)
                }
                _ => self.close_connection(Cause::Unreadable),
            },
            (Connection::Open, Some(Message::Inputs { inputs, until })) => {
                attachment.has_backlog &= !inputs.is_empty();
                self.run.player.timeline.receive(inputs, until);
                return false;
            }
            (Connection::Open, Some(Message::Refused(cause))) => {
                if !self.refuse_sent_command(&cause) {
                    self.ui.notice = Some(cause);
                }
            }
            (_, Some(Message::Ended(cause))) => self.close_connection(Cause::Told(cause)),
            _ => self.close_connection(Cause::Unreadable),
        }
        true
    }

    /// The first cause stands, since the socket closes after the server has said why.
    pub fn close_connection(&mut self, cause: Cause) {
        let Some(Attachment { connection, .. }) = &mut self.attachment else { return };
        match connection {
            Connection::Opening => *connection = Connection::Failed(cause),
            Connection::Open => *connection = Connection::Closed(cause),
            Connection::Failed(_) | Connection::Closed(_) => return,
        }
        self.refuse_sent_command(&no_server());
    }

    /// The script lines to send, oldest first.
    pub fn take_outbox(&mut self) -> Vec<String> {
        self.attachment.as_mut().map(|it| std::mem::take(&mut it.outbox)).unwrap_or_default()
    }

    pub(super) fn attach(&mut self, token: String) {
        self.detach();
        _ = self.reduce_talk(TalkAction::StopPresenting);
        self.course.wanted = None;
        (self.ui.dialog, self.ui.notice) = (None, None);
        self.attachment = Some(Attachment {
            token,
            connection: Connection::Opening,
            bootstrap_servers: String::new(),
            has_backlog: true,
            traffic: Traffic::default(),
            outbox: Vec::new(),
        });
    }

    /// Brings the user's own run back.
    pub(super) fn detach(&mut self) {
        if self.attachment.take().is_some() && self.detour() == Some(&Detour::Served) {
            self.end_detour();
            self.console = Default::default();
        }
    }

    fn begin_following(&mut self, timeline: Timeline, bootstrap_servers: String) {
        let Some(attachment) = &mut self.attachment else { return };
        (attachment.connection, attachment.bootstrap_servers) =
            (Connection::Open, bootstrap_servers);
        self.leave_detour();
        self.console = Default::default();
        self.set_own_run_aside(Detour::Served, Run::of(Player::of(timeline, self.clock.clone())));
        self.run.player.go_live();
    }

    /// Whether an action makes sense here. A served run cannot be forked, run again or handed on,
    /// since its script alone does not bring back what its applications did.
    pub(super) fn check_against_attachment(&self, action: &Action) -> Result<(), Refused> {
        let needs_own_run = match action {
            Action::SetDialog(Some(dialog)) => match dialog {
                Dialog::Form(form) => *form == Form::NewCluster,
                dialog => *dialog != Dialog::Legend,
            },
            Action::Playback(playback) => matches!(
                playback,
                Playback::ReplayTo(_)
                    | Playback::OpenScene(_)
                    | Playback::Finish
                    | Playback::Undo
                    | Playback::Redo
                    | Playback::Speed(_)
            ),
            Action::Talk(action) => !matches!(action, TalkAction::SetPlaying(_)),
            Action::Open(_)
            | Action::OpenAsOwn(_)
            | Action::StartDetour(..)
            | Action::EndDetour
            | Action::KeepDetour
            | Action::SkipLongWork
            | Action::Compare(_)
            | Action::EditScript(_)
            | Action::Demo(_)
            | Action::Analysis(_)
            | Action::Report(_)
            | Action::Drill(_) => true,
            _ => false,
        };
        if needs_own_run && self.is_attached() {
            Err(t!("That needs a run of your own. Detach from the server first."))?;
        }
        Ok(())
    }

    /// Sends script lines to the server, which runs them in the present whatever is in view.
    pub(super) fn send(&mut self, lines: &str) -> Result<(), Refused> {
        let knows_the_present = self.knows_the_present();
        let player = &mut self.run.player;
        let Some(Attachment { connection: Connection::Open, outbox, .. }) = &mut self.attachment
        else {
            return Err(no_server().into());
        };
        // A copy of the present refuses at once, where the user has acted. A page that is still
        // catching up has no such copy, and leaves it to the server.
        if knows_the_present {
            let present = player.timeline.head();
            if let Some(failure) = present.foresee_tool_failure(lines) {
                return Err(failure.into());
            }
            present.clone().act(lines).map_err(|refusal| refusal.sentence())?;
        }
        outbox.push(lines.into());
        player.go_live();
        Ok(())
    }
}

fn no_server() -> String {
    t!("This page no longer follows the server, so nothing more can happen here.")
}
