//! What the console producer and consumer share. Each ends by asking the session to open a client.

use highwater_engine::config::{self, ConfigKind, Configs};
use highwater_engine::specs::Printing;
use highwater_syntax::ClientKind;

use super::{Console, EarlyReturn, Exception, Flags, Formatter, Outcome};
use crate::Warning;

/// The client that a tool asks the session to open.
pub(crate) struct ConsoleClient {
    pub kind: ClientKind,
    pub configs: Configs,
    pub role: ConsoleRole,
}

#[derive(Clone, Debug)]
pub(crate) enum ConsoleRole {
    /// With the properties of its reader.
    Producer(Configs),
    Consumer(Formatter, Printing),
}

impl Console<'_> {
    pub(super) fn open(&mut self, opening: ConsoleClient) -> Outcome {
        let kind = match opening.role {
            ConsoleRole::Producer(_) => ConfigKind::Producer,
            ConsoleRole::Consumer(..) => ConfigKind::Consumer,
        };
        config::validate(kind, &opening.configs).map_err(|error| Exception::from_config(&error))?;
        self.opening = Some(opening);
        Ok(())
    }
}

pub(super) fn report(console: &mut Console, _: &Flags, exception: &Exception) {
    console.print(&exception.to_string());
}

/// Which of a flag's two names was used. The old one gets a notice that begins with `opening`.
pub(super) fn renamed(
    console: &mut Console,
    flags: &Flags,
    opening: &str,
    old: &'static str,
    new: &'static str,
) -> Outcome<&'static str> {
    let Some(value) = flags.value(old) else { return Ok(new) };
    if flags.has(new) {
        // Kafka's two tools name them in opposite orders.
        let [one, other] = if opening == "Option" { [old, new] } else { [new, old] };
        return Err(EarlyReturn::Exit(format!(
            "Options --{one} and --{other} cannot be specified together."
        )));
    }
    console.print(&format!(
        "{opening} --{old} is deprecated and will be removed in a future version. Use --{new} instead."
    ));
    console.warnings.extend(old.ends_with(".config").then(|| Warning::FileNotRead(value.into())));
    Ok(old)
}

pub(super) fn properties(flags: &Flags, name: &'static str) -> Configs {
    let mut configs = Configs::new();
    for pair in flags.values(name) {
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        configs.set(key, value);
    }
    configs
}

pub(super) fn is_true(properties: &Configs, name: &str) -> bool {
    properties.get(name).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
}
