//! What to say of a served run, and of the connection to its server.

use highwater_syntax::View;

use super::{Cause, Connection, Liveness};
use crate::store::{Action, Caption, Store, Tone, hints};

impl Connection {
    /// Why there is no more of the run, or none at all.
    pub fn trouble(&self) -> Option<String> {
        Some(match self {
            Connection::Opening | Connection::Open => return None,
            Connection::Failed(Cause::Told(cause)) => cause.clone(),
            Connection::Failed(Cause::Untold) => t!(
                "The server has refused this address's token, or is not running. Each run of highwater serve prints a new address: open the latest one."
            ),
            Connection::Failed(Cause::Unreadable) | Connection::Closed(Cause::Unreadable) => t!(
                "This page cannot follow what the server sends. Give --site a playground of the same version as the highwater command."
            ),
            Connection::Closed(Cause::Told(cause)) => {
                t!("{cause} You can still rewind this run and ask why, until you reload.")
            }
            Connection::Closed(Cause::Untold) => t!(
                "The connection to the server is lost. You can still rewind this run and ask why. If the server still runs, reload to attach again."
            ),
        })
    }
}

impl Store {
    /// None unless a served run is on the stage.
    pub(in crate::store) fn served_caption(&self) -> Option<Caption> {
        let (liveness, session) = (self.liveness()?, self.session());
        if let Some(stop) = session.out_of_memory() {
            return Some(Caption::new(Tone::Bad, &stop.reason.to_string()));
        }
        let is_at_end = Some(session.now()) >= self.timeline().live_edge();
        if let Some(trouble) = self.attachment.as_ref()?.connection.trouble().filter(|_| is_at_end)
        {
            return Some(Caption::new(Tone::Warn, &trouble));
        }
        if liveness == Liveness::CatchingUp {
            let text = t!("Playing through all that has happened on the server so far.");
            return Some(Caption::new(Tone::Plain, &text));
        }
        if let Some(text) = session.caption() {
            return Some(Caption::new(Tone::Plain, text));
        }
        let mut caption = hints::gravest(self.stage(), &self.options, || self.advice(liveness));
        // Real time cannot be skipped.
        caption
            .next_move
            .take_if(|it| it.action == Action::SkipLongWork || liveness != Liveness::Live);
        Some(caption)
    }

    fn advice(&self, liveness: Liveness) -> Option<String> {
        let stage = self.stage();
        match liveness {
            Liveness::Ended => return Some(t!("This run has ended. Click anything to ask why.")),
            Liveness::LookingBack { .. } => {
                return Some(t!(
                    "Only the picture has stopped following. The cluster and your applications go on."
                ));
            }
            Liveness::Live | Liveness::CatchingUp => {}
        }
        if self.session().world().hosts().all(|host| host.outside().is_none()) {
            return Some(t!(
                "No application has connected yet. Start yours with the bootstrap.servers above, and it appears here under its client.id."
            ));
        }
        match stage.view {
            View::Quorum | View::Metrics => Some(hints::hint(stage, &self.options).text),
            View::Groups => Some(t!(
                "Try it: start a second copy of your consumer with another client.id, or stop one. Watch the partitions move."
            )),
            View::Logs | View::Cluster => hints::aftermath(stage).or_else(|| {
                let (leader, partition) =
                    stage.columns.iter().find_map(|it| Some((it.leader?, &it.name)))?;
                Some(t!(
                    "Try it: kill broker {leader}, the leader of {partition}. Watch what your application does."
                ))
            }),
        }
    }
}
