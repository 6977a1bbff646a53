//! A server's listeners, and the security protocol of each.

use std::net::IpAddr;

use super::{Checked, config_exception, illegal_argument};
use crate::inventory::Settings;

pub(crate) const LISTENERS: &str = "listeners";
pub(crate) const ADVERTISED: &str = "advertised.listeners";
pub(crate) const CONTROLLER_NAMES: &str = "controller.listener.names";
pub(crate) const MAP: &str = "listener.security.protocol.map";
pub(crate) const INTER_BROKER_NAME: &str = "inter.broker.listener.name";
const INTER_BROKER_PROTOCOL: &str = "security.inter.broker.protocol";
const PROTOCOLS: [&str; 4] = ["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"];

#[derive(Clone)]
pub(crate) struct Endpoint {
    /// In capitals, as Kafka makes it.
    pub name: String,
    pub host: String,
    port: i32,
}

pub(crate) struct Listeners<'a> {
    settings: &'a Settings,
    protocols: Vec<(String, String)>,
    pub bound: Vec<Endpoint>,
    pub advertised: Vec<Endpoint>,
    /// As written: Kafka does not put these in capitals before it compares them.
    pub controller_names: Vec<&'a str>,
}

impl<'a> Listeners<'a> {
    pub(crate) fn read(settings: &'a Settings) -> Checked<Self> {
        let written = if settings.get(LISTENERS).is_some() {
            settings.list(LISTENERS)
        } else {
            vec!["PLAINTEXT://:9092"]
        };
        let controller_names = settings.list(CONTROLLER_NAMES);
        let protocols = protocols(settings, &written, &controller_names)?;
        let mut listeners = Self {
            settings,
            protocols,
            bound: Vec::new(),
            advertised: Vec::new(),
            controller_names,
        };
        let is_advertised = settings.get(ADVERTISED).is_some();
        if is_advertised {
            listeners.advertised = listeners.endpoints(ADVERTISED, &settings.list(ADVERTISED))?;
        }
        listeners.bound = listeners.endpoints(LISTENERS, &written)?;
        check_ports(&listeners.bound)?;
        if !is_advertised {
            listeners.advertised = listeners.bound.clone();
        }
        Ok(listeners)
    }

    pub(crate) fn protocol(&self, listener: &str) -> Option<&str> {
        self.protocols.iter().rfind(|(name, _)| name == listener).map(|(_, protocol)| &**protocol)
    }

    pub(crate) fn is_controllers(&self, endpoint: &Endpoint) -> bool {
        self.controller_names.contains(&&*endpoint.name)
    }

    /// The name and protocol of the listener that brokers reach one another on.
    pub(crate) fn inter_broker(&self) -> Checked<(String, String)> {
        let protocol = self.settings.value(INTER_BROKER_PROTOCOL);
        let Some(name) = self.settings.value(INTER_BROKER_NAME).map(str::to_uppercase) else {
            let protocol = protocol.unwrap_or("PLAINTEXT");
            return Ok((protocol.into(), protocol.into()));
        };
        match (protocol, self.protocol(&name)) {
            (Some(_), _) => config_exception(
                INTER_BROKER_PROTOCOL,
                t!("inter.broker.listener.name is set too, and only one of the two may be."),
                t!("Remove this line."),
            ),
            (_, None) => {
                config_exception(INTER_BROKER_NAME, unmapped(&name), self.how_to_map(&name))
            }
            (_, Some(protocol)) => Ok((name, protocol.into())),
        }
    }

    pub(crate) fn how_to_map(&self, name: &str) -> String {
        if self.settings.get(MAP).is_some() {
            return t!(
                "Add {name}:PLAINTEXT, or its real protocol, to listener.security.protocol.map."
            );
        }
        // Setting the map ends every default, so the fix must name all the listeners.
        let written =
            [self.settings.list(LISTENERS), self.controller_names.clone(), vec![name]].concat();
        let mut entries = Vec::new();
        for name in written.iter().take(20).map(|listener| name_of(listener)) {
            let entry =
                format!("{name}:{}", if PROTOCOLS.contains(&&*name) { &name } else { "PLAINTEXT" });
            if !entries.contains(&entry) {
                entries.push(entry);
            }
        }
        t!("Set listener.security.protocol.map={}, or their real protocols.", entries.join(","))
    }

    fn endpoints(&self, setting: &'static str, written: &[&str]) -> Checked<Vec<Endpoint>> {
        let mut endpoints: Vec<Endpoint> = Vec::new();
        for (index, text) in
            written.iter().enumerate().filter(|(at, text)| !written[..*at].contains(text))
        {
            let Some(endpoint) = endpoint(text) else {
                let message = t!("Listener number {} is not an address.", index + 1);
                return illegal_argument(
                    setting,
                    message,
                    t!("Write each as NAME://host:port, with commas between them."),
                );
            };
            let name = &endpoint.name;
            if self.protocol(name).is_none() {
                let blamed = if self.settings.get(MAP).is_some() { MAP } else { setting };
                return illegal_argument(blamed, unmapped(name), self.how_to_map(name));
            }
            if endpoints.iter().any(|earlier| earlier.name == *name) {
                return illegal_argument(
                    setting,
                    t!("Two listeners are named {name}."),
                    t!("Give each its own name."),
                );
            }
            endpoints.push(endpoint);
        }
        Ok(endpoints)
    }
}

pub(crate) fn unmapped(name: &str) -> String {
    t!("The listener {name} has no security protocol.")
}

fn name_of(listener: &str) -> String {
    listener.split(':').next().unwrap_or("").to_uppercase()
}

fn protocols(
    settings: &Settings,
    listeners: &[&str],
    controller_names: &[&str],
) -> Checked<Vec<(String, String)>> {
    if settings.get(MAP).is_none() {
        let is_secured = |name: &str| PROTOCOLS[1..].contains(&name);
        let uses_security = controller_names.iter().any(|name| is_secured(name))
            || listeners.iter().any(|listener| is_secured(&name_of(listener)));
        let assumed =
            controller_names.iter().filter(|_| !uses_security).map(|&name| (name, "PLAINTEXT"));
        let pairs = PROTOCOLS.map(|name| (name, name)).into_iter().chain(assumed);
        return Ok(pairs.map(|(name, protocol)| (name.into(), protocol.into())).collect());
    }
    let pair = |entry: &str| {
        let Some((name, protocol)) = entry.rsplit_once(':') else {
            return illegal_argument(
                MAP,
                t!("An entry has no protocol."),
                t!("Write each as NAME:PROTOCOL."),
            );
        };
        let (name, protocol) = (name.trim().to_uppercase(), protocol.trim().to_uppercase());
        if !PROTOCOLS.contains(&&*protocol) {
            let message =
                t!("The listener {name} is mapped to something that is not a security protocol.");
            return config_exception(
                MAP,
                message,
                t!("Use PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL."),
            );
        }
        Ok((name, protocol))
    };
    settings.list(MAP).into_iter().map(pair).collect()
}

/// `host:port`, where an IPv6 host may be in brackets.
pub(crate) fn address(text: &str) -> Option<(&str, i32)> {
    let (host, port) = text.rsplit_once(':')?;
    let host = host.strip_prefix('[').unwrap_or(host);
    let host = host.strip_suffix(']').unwrap_or(host);
    let is_host = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-%._:".contains(&byte));
    Some((host, port.parse().ok().filter(|_| is_host && !port.starts_with('+'))?))
}

fn endpoint(text: &str) -> Option<Endpoint> {
    let (name, rest) = text.rsplit_once("://")?;
    let (host, port) = address(rest)?;
    Some(Endpoint { name: name.to_uppercase(), host: host.into(), port })
}

/// Two may share a port only if one is on an IPv4 address and the other on an IPv6 one.
fn check_ports(endpoints: &[Endpoint]) -> Checked {
    let is_v4 = |endpoint: &Endpoint| endpoint.host.parse::<IpAddr>().ok().map(|it| it.is_ipv4());
    for (index, endpoint) in endpoints.iter().enumerate().filter(|(_, it)| it.port != 0) {
        let clashes = |other: &Endpoint| {
            other.port == endpoint.port
                && is_v4(other).zip(is_v4(endpoint)).is_none_or(|(a, b)| a == b)
        };
        if endpoints[..index].iter().any(clashes) {
            return illegal_argument(
                LISTENERS,
                t!("Two listeners have port {}.", endpoint.port),
                t!("Give each its own port."),
            );
        }
    }
    Ok(())
}
