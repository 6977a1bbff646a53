//! The console producer and consumer: clients that a tool opens, with a keyboard and a screen.

use std::rc::Rc;

use highwater_engine::audit::Outcome;
use highwater_engine::client::consumer::MemberStatus;
use highwater_engine::client::producer::Send;
use highwater_engine::collections::Chunked;
use highwater_engine::sim::{Action, ClientCommand, Exit, HostId, HostSpec, NoteKind, Status};
use highwater_syntax::limits;

use super::jobs::Step;
use super::{Client, OutputKind, REACTION_MS, Session};
use crate::tools::{self, Opening, Role};
use crate::{Exception, RefusalReason, Warning};

#[derive(Clone, Debug)]
pub(super) struct Terminal {
    /// The line of the tool.
    line: u32,
    host: HostId,
    role: Rc<Role>,
    /// Only `^C` ends it.
    is_endless: bool,
    /// A producer's records, and the serial of the first.
    sent: Chunked<Send>,
    first_serial: usize,
    /// How many records it has printed, or seen the outcome of.
    count: usize,
    has_ended: bool,
}

/// What a command is doing, for a terminal that waits on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Done,
    Working,
    TakingLines,
    Printing,
}

impl Session {
    pub fn activity(&self, line: u32) -> Activity {
        let is_starting = self.jobs.iter().any(|job| job.line == line);
        match self
            .open_terminal(line)
            .filter(|it| it.is_endless && !is_starting)
            .map(|it| &*it.role)
        {
            Some(Role::Producer(_)) => Activity::TakingLines,
            Some(Role::Consumer(..)) => Activity::Printing,
            None if self.open_terminal(line).is_some()
                || is_starting
                || self.current_line() == Some(line) =>
            {
                Activity::Working
            }
            None => Activity::Done,
        }
    }

    /// The lines of the console producers and consumers that have not ended.
    pub fn open_consoles(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.terminals.iter().filter(|it| !it.has_ended).map(|it| it.line)
    }

    /// The line of the tool that `^C` would stop.
    pub fn interruptible_line(&self) -> Option<u32> {
        let calling = self.jobs.iter().filter(|job| job.is_cancellable()).map(|job| job.line);
        calling.max().max(self.open_consoles().next_back())
    }

    fn open_terminal(&self, line: u32) -> Option<&Terminal> {
        self.terminals.iter().find(|it| it.line == line && !it.has_ended)
    }

    /// A client whose tool has ended is used again, so that they do not pile up on the stage.
    pub(super) fn open_client(&mut self, line: u32, opening: Opening) -> Result<(), RefusalReason> {
        let Opening { kind, configs, role } = opening;
        let (stem, printing) = match role {
            Role::Producer(_) => ("console-producer", None),
            Role::Consumer(_, printing) => ("console-consumer", Some(printing)),
        };
        let is_free = |it: &Terminal| {
            let host = self.world.host(it.host);
            it.has_ended && host.is_down() && host.name.starts_with(stem)
        };
        let earlier = self.terminals.iter().position(is_free);
        let name = match earlier {
            Some(at) => self.world.host(self.terminals[at].host).name.clone(),
            None => {
                limits::CLIENTS.check(self.clients.len() as u64 + 1)?;
                let numbered = (2..).map(|number| format!("{stem}-{number}"));
                let mut names = std::iter::once(stem.into()).chain(numbered);
                names.find(|name| self.world.host_named(name).is_none()).unwrap_or_default().into()
            }
        };
        let mut client = Client { name, host: HostId::ADMIN, kind, placed_in: None, configs };
        let mut spec = self.host_spec(&client)?;
        if let HostSpec::Consumer(spec) = &mut spec {
            Rc::make_mut(spec).printing = printing;
        }
        let host = match earlier {
            Some(at) => {
                let host = self.terminals.remove(at).host;
                self.world.reopen_client(host, spec);
                host
            }
            None => self.world.add_client(client.name.clone(), spec).map_err(|reason| {
                RefusalReason::WrongState { name: client.name.to_string(), reason }
            })?,
        };
        client.host = host;
        self.clients.insert(client.name.clone(), Rc::new(client));
        self.terminals.push(Terminal {
            line,
            host,
            role: Rc::new(role),
            is_endless: printing.is_none_or(|it| it.left.or(it.timeout).is_none()),
            sent: Chunked::default(),
            first_serial: self.world.host(host).disk.records_made as usize,
            count: 0,
            has_ended: false,
        });
        Ok(())
    }

    /// Gives a line to the producer that was opened last.
    pub(super) fn type_line(&mut self, text: &str) -> Result<(), RefusalReason> {
        let takes_lines = |it: &Terminal| self.activity(it.line) == Activity::TakingLines;
        let at =
            self.terminals.iter().rposition(takes_lines).ok_or(RefusalReason::NoConsoleProducer)?;
        self.read_line(at, text);
        Ok(())
    }

    /// Gives the producer on `line` all of its input.
    pub(super) fn pipe(&mut self, line: u32, text: &str) {
        let Some(at) = self.terminals.iter().position(|it| it.line == line) else { return };
        for text in text.split('\n') {
            if self.terminals[at].is_endless {
                self.read_line(at, text);
            }
        }
        self.close_terminal(at);
    }

    fn read_line(&mut self, at: usize, text: &str) {
        let terminal = &mut self.terminals[at];
        let Role::Producer(reader) = &*terminal.role else { return };
        match tools::read_record(reader, text, terminal.sent.len() + 1) {
            Ok(send) => {
                terminal.sent.push(send.clone());
                _ = self.world.apply(Action::Command(terminal.host, ClientCommand::Send(send)));
            }
            Err(exception) => {
                let line = terminal.line;
                self.print(line, OutputKind::Tool(format!("{exception}\n")));
                self.close_terminal(at);
            }
        }
    }

    fn close_terminal(&mut self, at: usize) {
        self.terminals[at].is_endless = false;
        _ = self.world.apply(Action::Stop(self.terminals[at].host));
    }

    /// Ends the tool that started last. What it has already asked of the cluster still happens.
    pub(super) fn interrupt(&mut self, line: u32) -> Vec<Step> {
        let open = self.terminals.iter().rposition(|it| !it.has_ended);
        let opened_on = open.map_or(0, |at| self.terminals[at].line);
        let tool = self.jobs.iter().rposition(|job| job.line > opened_on && job.is_cancellable());
        match (tool, open) {
            (Some(at), _) => drop(self.jobs.remove(at)),
            (None, Some(at)) => {
                self.close_terminal(at);
                return vec![Step::AwaitTerminal(opened_on), Step::Pause(REACTION_MS)];
            }
            (None, None) => self.warn(line, vec![Warning::NothingToInterrupt]),
        }
        Vec::new()
    }

    /// Whether the tool has ended, or has started up and will go on until it is interrupted.
    pub(super) fn has_terminal_settled(&self, line: u32) -> bool {
        let Some(terminal) = self.open_terminal(line) else { return true };
        let is_reading = self.world.host(terminal.host).consumer().is_none_or(|application| {
            let consumer = &application.consumer;
            let is_spare = consumer.status == MemberStatus::Stable;
            (is_spare || !consumer.positions.is_empty())
                && consumer.positions.values().all(|position| position.known_offset().is_some())
        });
        terminal.is_endless && is_reading
    }

    /// Prints what the tools have to say.
    pub(super) fn advance_terminals(&mut self) {
        for at in 0..self.terminals.len() {
            if self.terminals[at].has_ended {
                continue;
            }
            let mut terminal = self.terminals[at].clone();
            terminal.has_ended = self.world.host(terminal.host).is_down();
            let text = match &*terminal.role.clone() {
                Role::Producer(_) => self.failed_sends(&mut terminal),
                Role::Consumer(format, _) => {
                    let records = self.world.take_printed(terminal.host);
                    terminal.count += records.len();
                    let printed = records.iter().map(|it| tools::format_record(format, it));
                    self.text_within_limit(printed.chain(self.farewell(&terminal)))
                }
            };
            if !text.is_empty() {
                self.print(terminal.line, OutputKind::Tool(text));
            }
            self.terminals[at] = terminal;
        }
    }

    fn failed_sends(&self, terminal: &mut Terminal) -> String {
        let mut text = String::new();
        let Some(ledger) = self.world.auditor().client(terminal.host) else { return text };
        let serials = (terminal.first_serial + terminal.count) as u32..;
        let fates = serials.map_while(|serial| ledger.records.get(serial));
        for (fate, send) in fates.zip(terminal.sent.iter_from(terminal.count)) {
            match fate.outcome {
                Outcome::Pending => break,
                Outcome::Failed { cause, .. } => {
                    if let Some(note) = cause.and_then(|id| self.world.notes().get(id))
                        && let NoteKind::Producer(failure) = &note.kind
                    {
                        text.extend(tools::failure_text(send, failure, note.at - fate.sent_at));
                    }
                }
                Outcome::Acknowledged { .. } => {}
            }
            terminal.count += 1;
        }
        text
    }

    fn farewell(&self, terminal: &Terminal) -> Option<String> {
        let error = match self.world.host(terminal.host).status {
            Status::Down(Exit::Stopped) => String::new(),
            Status::Down(Exit::PollThrew) => {
                let (error, _) = self.world.auditor().client(terminal.host)?.last_error?;
                let class = Exception::from_client(error).qualified_class();
                format!("ERROR Error processing message, terminating consumer process: \n{class}\n")
            }
            _ => return None,
        };
        Some(format!("{error}Processed a total of {} messages\n", terminal.count))
    }
}
