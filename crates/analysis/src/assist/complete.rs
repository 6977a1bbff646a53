//! What Tab offers: the words that fit where the cursor is.

use highwater_engine::config::ConfigKind;
use highwater_engine::metrics::Metric;
use highwater_session::Session;
use highwater_session::tools::{self, FlagValue};
use highwater_syntax::lookahead::{self, Wanted};
use highwater_syntax::{
    ACTIVE_CONTROLLER, Alert, Expected, Fact, Keyword, Role, SubjectKind, VERBS, tool_name,
};

use super::names::{self, strings};
use super::scripts;

/// A list's item, an option's value and what follows a role are completed by themselves.
const SEPARATORS: [char; 5] = ['=', ',', ':', '/', '@'];

#[derive(Debug, PartialEq)]
pub struct Completion {
    /// The text up to the cursor, with as much added as all the choices agree on.
    pub text: String,
    /// In order.
    pub choices: Vec<String>,
}

/// Completes the last word of `text`. A line may also begin with one of `own_commands`, which may be
/// followed by the name of a command.
pub fn complete(session: &Session, text: &str, own_commands: &[&str]) -> Completion {
    let Some((words, unfinished)) = lookahead::last_words(text) else {
        return Completion { text: text.into(), choices: Vec::new() };
    };
    let typed = unfinished.rsplit(SEPARATORS).next().unwrap_or_default();
    let place =
        Place { session, words: &words, lead: &unfinished[..unfinished.len() - typed.len()] };
    let mut choices = place.candidates(own_commands);
    choices.retain(|choice| choice.starts_with(typed));
    choices.sort();
    choices.dedup();
    let finished = match &choices[..] {
        [] => typed.into(),
        [only] if only.ends_with(SEPARATORS) => only.clone(),
        [only] => format!("{only} "),
        [first, .., last] => common_start(first, last),
    };
    Completion { text: [&text[..text.len() - typed.len()], &finished].concat(), choices }
}

fn common_start(one: &str, other: &str) -> String {
    one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect()
}

struct Place<'a> {
    session: &'a Session,
    /// The command's whole words so far.
    words: &'a [String],
    /// What comes before the part that is being completed, in its own word.
    lead: &'a str,
}

impl Place<'_> {
    fn candidates(&self, own_commands: &[&str]) -> Vec<String> {
        let is_among =
            |commands: &[&str], word: &str| commands.iter().any(|it| it.eq_ignore_ascii_case(word));
        let commands = || strings(VERBS).into_iter().chain(scripts()).collect();
        match self.words {
            [] => [commands(), strings(own_commands)].concat(),
            [first] if is_among(own_commands, first) => commands(),
            [first, ..] if is_among(VERBS, first) => lookahead::wanted_after(self.words)
                .into_iter()
                .flat_map(|it| self.such_as(it))
                .collect(),
            // A prompt, a pipe or `docker exec` may come before a tool.
            _ => self.in_tool().unwrap_or_else(|| scripts().collect()),
        }
    }

    fn such_as(&self, wanted: Wanted) -> Vec<String> {
        let option = self.lead.split_once('=').map(|(option, _)| option);
        match (wanted, option) {
            (Wanted::Option(name), None) => vec![format!("{name}=")],
            (Wanted::Option(name), Some(option)) if name == option => self.option_values(name),
            (Wanted::Config, None) => names::settings(&self.config_kinds()),
            (Wanted::Config, Some(config)) => {
                names::config_values(self.session, &self.config_kinds(), config)
            }
            (_, Some(_)) => Vec::new(),
            (Wanted::Word(expected), _) => self.words_for(expected),
            (Wanted::Subject(kind), _) => self.subjects(kind),
            (Wanted::Keyword(keyword), _) => strings([keyword]),
            (Wanted::Topic, _) => names::topics(self.session),
            (Wanted::Client, _) => names::clients(self.session),
        }
    }

    fn config_kinds(&self) -> Vec<ConfigKind> {
        lookahead::command_of(self.words)
            .map_or_else(Vec::new, |it| names::configured_by(self.session, &it))
    }

    fn option_values(&self, option: &str) -> Vec<String> {
        match option {
            // The parser takes any text for these.
            "topic" | "topics" | "from" | "to" => names::topics(self.session),
            "focus" => [names::topics(self.session), names::partitions(self.session)].concat(),
            "spotlight" => {
                let kinds =
                    [names::nodes, names::clients, names::groups, names::topics, names::partitions];
                kinds.iter().flat_map(|names| names(self.session)).collect()
            }
            "graphs" => strings(Metric::ALL.iter().map(|metric| metric.name())),
            "colour" => strings(["epochs", "keys", "key:"]),
            "zone" | "rack" => names::zones(self.session),
            "unset" => names::configs(&self.config_kinds()),
            _ => lookahead::value_of(self.words, option)
                .map_or_else(Vec::new, |it| self.words_for(it)),
        }
    }

    fn words_for(&self, expected: Expected) -> Vec<String> {
        match expected {
            Expected::OneOf(choices) => strings(choices),
            Expected::Partition => names::partitions(self.session),
            Expected::Fact => strings(Fact::WORDS),
            Expected::Target => self.targets(),
            _ => Vec::new(),
        }
    }

    fn targets(&self) -> Vec<String> {
        let session = self.session;
        let role = self.lead.rsplit([',', '@']).next().and_then(|item| item.strip_suffix(':'));
        match role.map(|word| Role::ALL.iter().find(|role| role.word() == word)) {
            Some(Some(Role::Leader | Role::Follower)) => names::partitions(session),
            Some(Some(Role::Coordinator)) => names::groups(session),
            Some(Some(Role::TxnCoordinator)) => names::transactional_ids(session),
            Some(Some(Role::Rack)) => names::racks(session),
            Some(Some(Role::Zone)) => names::zones(session),
            Some(None) => Vec::new(),
            None => {
                let roles = Role::WORDS.iter().map(|role| format!("{role}:")).collect();
                [
                    names::nodes(session),
                    names::clients(session),
                    names::applications(session),
                    strings([ACTIVE_CONTROLLER]),
                    roles,
                ]
                .concat()
            }
        }
    }

    fn subjects(&self, kind: SubjectKind) -> Vec<String> {
        let session = self.session;
        let (topics, clients) = (names::topics(session), names::clients(session));
        let before_slash = |owners: Vec<String>| owners.into_iter().map(|it| it + "/").collect();
        match (kind, self.lead.strip_suffix('/')) {
            (SubjectKind::Replica | SubjectKind::Key, None) if self.lead.contains('@') => {
                names::nodes(session)
            }
            (SubjectKind::Partition | SubjectKind::Replica, None) => names::partitions(session),
            (SubjectKind::Key, None) => before_slash(names::partitions(session)),
            (SubjectKind::Name, None) => {
                [topics, clients, names::applications(session), names::groups(session)].concat()
            }
            (SubjectKind::Broker, None) => names::nodes(session),
            (SubjectKind::Cluster, None) => strings(["cluster"]),
            (SubjectKind::ReaderPartition, None) => {
                before_slash([names::groups(session), clients].concat())
            }
            (SubjectKind::ReaderPartition, Some(_)) => names::partitions(session),
            (SubjectKind::Metric, None) => before_slash([names::nodes(session), clients].concat()),
            (SubjectKind::Metric, Some(process)) => names::metrics(session, process),
            (SubjectKind::Alert, None) => strings(Alert::WORDS),
            (SubjectKind::Config, None) => {
                before_slash([topics, clients, strings(["cluster"])].concat())
            }
            (SubjectKind::Config, Some(owner)) => names::configs(&names::config_kinds_of(
                session,
                Some(owner).filter(|it| *it != "cluster"),
            )),
            (_, Some(_)) => Vec::new(),
        }
    }

    /// None if the line names no tool yet.
    fn in_tool(&self) -> Option<Vec<String>> {
        let known = |word: &str| tool_name(word).filter(|name| tools::names().any(|it| it == name));
        let (at, tool) =
            self.words.iter().enumerate().find_map(|(at, word)| Some((at, known(word)?)))?;
        let mut args = self.words[at + 1..].to_vec();
        let lead = match self.lead.split_once('=').filter(|_| self.lead.starts_with('-')) {
            Some((flag, lead)) => {
                args.push(flag.into());
                lead
            }
            None => self.lead,
        };
        let config = lead.rsplit(',').next().and_then(|item| item.strip_suffix('='));
        Some(match (tools::value_after(&tool, &args), config) {
            (None, _) => strings(tools::flags_of(&tool)),
            (Some(FlagValue::Configs(kind)), Some(config)) => {
                names::config_values(self.session, &[kind], config)
            }
            (Some(FlagValue::Other), _) | (Some(_), Some(_)) => Vec::new(),
            (Some(FlagValue::Configs(kind)), _) => names::settings(&[kind]),
            (Some(FlagValue::ConfigNames(kind)), _) => names::configs(&[kind]),
            (Some(FlagValue::Topic), _) => names::topics(self.session),
            (Some(FlagValue::ClientId), _) => names::client_ids(self.session),
            (Some(FlagValue::Deserializer), _) => names::deserializers(),
            (Some(FlagValue::Group), _) => names::groups(self.session),
            (Some(FlagValue::OneOf(choices)), _) => strings(choices),
        })
    }
}
