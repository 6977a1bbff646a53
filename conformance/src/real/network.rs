//! A private network for one run: a namespace for each host, all routed through a hub namespace
//! where nftables drops packets and a delay line holds them back. Nothing leads out of it.

use super::delay_line::{self, Order, Route, Shape};
use super::process::{self, Process};
use crate::recording::{Backoff, RETRANSMIT_CAP_MS};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::Duration;

const HUB_ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 77, 255, 254);

fn command_in(namespace: &str, program: &str) -> Command {
    let mut command = Command::new("ip");
    command.args(["netns", "exec", namespace]).arg(program);
    command
}

pub fn hosts_file(directory: &Path) -> PathBuf {
    directory.join("hosts")
}

pub fn check_privileges() -> Result<()> {
    let trial = Namespace::create().and_then(|trial| {
        process::run(command_in(&trial.0, "nft").args(["list", "ruleset"]), "")?;
        trial.cap_retransmit_wait()
    });
    trial.context("recording needs root, iproute2, nftables and Linux 6.15 or later")
}

struct Namespace(String);

impl Namespace {
    fn create() -> Result<Self> {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("highwater-{}-{}", std::process::id(), COUNT.fetch_add(1, SeqCst));
        process::run(Command::new("ip").args(["netns", "add", &name]), "")?;
        Ok(Self(name))
    }

    fn ip(&self, commands: &str) -> Result<()> {
        process::run(Command::new("ip").args(["-n", &self.0, "-batch", "-"]), commands)
    }

    /// Left alone, TCP's back-off would delay recovery from a cut by up to two minutes. The retry
    /// counts are raised so that connections still outlast the cut.
    fn cap_retransmit_wait(&self) -> Result<()> {
        self.shell(&format!(
            "cd /proc/sys/net/ipv4 && echo {RETRANSMIT_CAP_MS} > tcp_rto_max_ms \
             && echo 255 > tcp_retries2 && echo 100 > tcp_orphan_retries && echo 127 > tcp_syn_retries"
        ))
    }

    fn shell(&self, line: &str) -> Result<()> {
        process::run(command_in(&self.0, "sh").args(["-c", line]), "")
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        if let Err(error) = process::run(Command::new("ip").args(["netns", "del", &self.0]), "") {
            eprintln!("{error:#}");
        }
    }
}

/// A machine on the network.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Host(usize);

impl Host {
    fn address(self) -> Ipv4Addr {
        Ipv4Addr::from_bits(Ipv4Addr::new(10, 77, 0, 1).to_bits() + self.0 as u32)
    }
}

pub struct Network {
    delay_line: Option<Process>,
    hub: Namespace,
    hosts: Vec<(String, Namespace)>,
    directory: PathBuf,
    /// The first host cannot use connections that it opens to the second.
    cuts: BTreeSet<(Host, Host)>,
    slow: BTreeMap<(Host, Host), Duration>,
    latency: Duration,
    /// The bytes a second of each link that the `cluster` line narrows.
    bandwidths: BTreeMap<Host, u64>,
    limits: BTreeMap<Host, u64>,
    backoff: Backoff,
    isolated: Vec<Host>,
    off: BTreeSet<Host>,
}

impl Network {
    pub fn new(directory: &Path, backoff: Backoff) -> Result<Self> {
        let hub = Namespace::create()?;
        hub.shell("cd /proc/sys/net/ipv4 && echo 1 > ip_forward && echo 0 | tee conf/*/rp_filter")?;
        hub.ip(&format!("link set lo up\naddr add {HUB_ADDRESS}/32 dev lo\n"))?;
        Ok(Self {
            delay_line: None,
            hub,
            hosts: Vec::new(),
            directory: directory.into(),
            cuts: BTreeSet::new(),
            slow: BTreeMap::new(),
            latency: Duration::ZERO,
            bandwidths: BTreeMap::new(),
            limits: BTreeMap::new(),
            backoff,
            isolated: Vec::new(),
            off: BTreeSet::new(),
        })
    }

    /// The hub reaches every host, whatever is cut.
    pub fn hub(&self) -> &str {
        &self.hub.0
    }

    pub fn namespace(&self, host: Host) -> &str {
        &self.hosts[host.0].1.0
    }

    pub fn hosts(&self) -> Vec<Host> {
        (0..self.hosts.len()).map(Host).collect()
    }

    pub fn add(&mut self, name: &str) -> Result<Host> {
        let host = Host(self.hosts.len());
        self.hosts.push((name.into(), self.connect(host)?));
        let machine = std::fs::read_to_string("/proc/sys/kernel/hostname")?;
        let mut names = format!("127.0.0.1 localhost {machine}");
        for (index, (name, _)) in self.hosts.iter().enumerate() {
            names += &format!("{} {name}\n", Host(index).address());
        }
        // A running JVM must never read half of the file.
        let draft = self.directory.join("hosts.new");
        std::fs::write(&draft, names)?;
        std::fs::rename(draft, hosts_file(&self.directory))?;
        Ok(host)
    }

    fn connect(&self, host: Host) -> Result<Namespace> {
        let (namespace, link, address) = (Namespace::create()?, host.0, host.address());
        self.hub.ip(&format!(
            "link add v{link} type veth peer name eth0 netns {}\n\
             link set v{link} up\nroute add {address}/32 dev v{link}\n",
            namespace.0
        ))?;
        namespace.ip(&format!(
            "link set lo up\nlink set eth0 up\naddr add {address}/32 dev eth0\n\
             route add default via {HUB_ADDRESS} dev eth0 onlink\n"
        ))?;
        if self.backoff == Backoff::Capped {
            namespace.cap_retransmit_wait()?;
        }
        Ok(namespace)
    }

    pub fn cut(&mut self, from: &[Host], to: &[Host], one_way: bool) -> Result<()> {
        if to == self.hosts() {
            self.isolated.extend(from);
        }
        self.cuts.extend(pairs(from, to));
        if !one_way {
            self.cuts.extend(pairs(to, from));
        }
        self.apply_cuts()
    }

    pub fn slow(&mut self, from: &[Host], to: &[Host], delay: Duration) -> Result<()> {
        self.slow.extend(pairs(from, to).chain(pairs(to, from)).map(|pair| (pair, delay)));
        self.apply_shape()
    }

    pub fn set_latency(&mut self, latency: Duration) -> Result<()> {
        self.latency = latency;
        self.apply_shape()
    }

    pub fn set_bandwidth(&mut self, host: Host, bytes_per_second: u64) -> Result<()> {
        self.bandwidths.insert(host, bytes_per_second);
        self.apply_shape()
    }

    pub fn limit(&mut self, hosts: &[Host], bytes_per_second: u64) -> Result<()> {
        self.limits.extend(hosts.iter().map(|&host| (host, bytes_per_second)));
        self.apply_shape()
    }

    pub fn hold(&mut self, from: &[Host], to: &[Host], api_key: i16) -> Result<()> {
        self.order(&Order::Hold { routes: pairs(from, to).map(route).collect(), api_key })
    }

    pub fn release(&mut self, from: &[Host], to: &[Host]) -> Result<()> {
        self.order(&Order::Release(pairs(from, to).map(route).collect()))
    }

    /// Healing all of one host's links leaves another host as isolated as it was.
    pub fn heal(&mut self, from: &[Host], to: &[Host]) -> Result<()> {
        let everyone = self.hosts();
        self.isolated.retain(|host| !from.contains(host) && (to == everyone || !to.contains(host)));
        for pair in pairs(from, to).chain(pairs(to, from)) {
            self.cuts.remove(&pair);
            self.slow.remove(&pair);
        }
        if to == everyone {
            self.limits.retain(|host, _| !from.contains(host));
        }
        self.cuts.extend(pairs(&self.isolated, &everyone).chain(pairs(&everyone, &self.isolated)));
        self.apply_cuts()?;
        self.apply_shape()
    }

    pub fn reaches(&self, from: Host, to: Host) -> bool {
        !self.cuts.contains(&(from, to)) && !self.off.contains(&to)
    }

    pub fn power_off(&mut self, host: Host) -> Result<()> {
        self.off.insert(host);
        self.apply_cuts()
    }

    /// A machine that lost power comes back with a new namespace: it remembers no connection.
    pub fn power_on(&mut self, host: Host) -> Result<()> {
        if self.off.remove(&host) {
            self.hub.ip(&format!("link del v{}\n", host.0))?;
            self.hosts[host.0].1 = self.connect(host)?;
            self.apply_cuts()?;
        }
        Ok(())
    }

    fn apply_cuts(&self) -> Result<()> {
        let mut rules = String::new();
        for address in self.off.iter().map(|host| host.address()) {
            rules += &format!("ip saddr {address} drop\nip daddr {address} drop\n");
        }
        for (from, to) in self.cuts.iter().map(|(from, to)| (from.address(), to.address())) {
            rules += &format!("ip saddr {from} ip daddr {to} tcp dport 9092-9093 drop\n");
            rules += &format!("ip saddr {to} ip daddr {from} tcp sport 9092-9093 drop\n");
        }
        let chain = format!("chain cuts {{\ntype filter hook forward priority 0;\n{rules}}}");
        let ruleset = format!("flush ruleset\ntable ip faults {{\n{chain}\n}}\n");
        process::run(command_in(self.hub(), "nft").args(["-f", "-"]), &ruleset)
    }

    fn apply_shape(&mut self) -> Result<()> {
        let slow = self.slow.iter().map(|(&pair, &delay)| (route(pair), delay));
        let mut shape = Shape { latency: self.latency, slow: slow.collect(), ..Shape::default() };
        for (host, &speed) in self.bandwidths.iter().chain(&self.limits) {
            let narrowest = shape.speeds.entry(host.address()).or_insert(speed);
            *narrowest = speed.min(*narrowest);
        }
        if self.delay_line.is_none() && shape == Shape::default() {
            return Ok(());
        }
        self.order(&Order::Shape(shape))
    }

    fn order(&mut self, order: &Order) -> Result<()> {
        let delay_line = self.delay_line.take().map_or_else(|| self.start_delay_line(), Ok)?;
        self.delay_line.insert(delay_line).tell(serde_json::to_string(order)?)
    }

    /// From here on, every packet between two hosts passes through the delay line.
    fn start_delay_line(&self) -> Result<Process> {
        let mut command = Process::command(self.hub(), std::env::current_exe()?);
        let mut process =
            Process::spawn(command.args(["--record", "--delay-line"]).stdout(Stdio::piped()))?;
        process.output()?.lines().next().context("the delay line did not start")??;
        let device = delay_line::DEVICE;
        self.hub.ip(&format!(
            "link set {device} txqueuelen 10000\n\
             route add default dev {device} table 7\nrule add priority 3 lookup 7\n\
             rule add priority 1 iif lo lookup main\nrule add priority 2 iif {device} lookup main\n"
        ))?;
        Ok(process)
    }
}

fn route((from, to): (Host, Host)) -> Route {
    (from.address(), to.address())
}

fn pairs<'a>(from: &'a [Host], to: &'a [Host]) -> impl Iterator<Item = (Host, Host)> + 'a {
    from.iter().flat_map(|&a| to.iter().map(move |&b| (a, b))).filter(|(a, b)| a != b)
}
