//! Runs a script's cluster on the wall clock, until a signal comes.

use std::cell::RefCell;
use std::future::pending;
use std::io;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use highwater_session::rewrite::without_secrets;
use highwater_session::{Session, Verdict};
use highwater_syntax::Command;
use tokio::task::LocalSet;
use tokio::time::timeout;

use crate::clock::Clock;
use crate::cluster::{Cluster, SharedCluster, until};
use crate::console::Console;
use crate::ports::Ports;
use crate::printer::Printer;
use crate::report::{Finding, Report};
use crate::site::Site;
use crate::stdout::{flush, say, warn};

/// A wait on standard input ends no later than this after its time.
const LONGEST_SLEEP_MS: u64 = 10;

pub struct Options {
    /// One scene.
    pub script: String,
    pub seed: Option<u64>,
    /// The first broker's port. With 0, each takes any free one.
    pub port: u16,
    /// The built playground, to serve attached to the cluster.
    pub site: Option<PathBuf>,
    pub tells_events: bool,
    /// The findings that make the verdict a failure.
    pub fail_on: Vec<Finding>,
}

/// Serves until SIGINT or SIGTERM, and then prints the auditor's report.
pub fn serve(options: &Options) -> io::Result<Verdict> {
    let mut session = Session::served(&options.script, options.seed)
        .map_err(|it| io::Error::other(it.to_string()))?;
    session.run_to_start(u32::MAX);
    if let Some(refusal) = session.refusal() {
        return Err(io::Error::other(refusal.to_string()));
    }
    let clock = Clock::reading(session.now());
    let cluster = Rc::new(RefCell::new(Cluster::new(session, clock)));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, async {
        let verdict = run(cluster, options).await;
        // If nobody reads the report, another signal gives it up.
        tokio::select! {
            () = flush() => {}
            () = shutdown_signal()? => {}
        }
        verdict
    })
}

async fn run(cluster: SharedCluster, options: &Options) -> io::Result<Verdict> {
    // Before the address is printed, since a test may send a signal as soon as it has read that.
    let signal = shutdown_signal()?;
    let ports = Ports::new(cluster.clone(), options.port);
    let bootstrap_servers = ports.open()?;
    let site = options
        .site
        .as_deref()
        .map(|folder| Site::open(&cluster, folder, options, &bootstrap_servers));
    let mut site = site.transpose()?;
    say(format_args!("bootstrap.servers={bootstrap_servers}"));
    if let Some(site) = &site {
        say(format_args!("playground={}", site.address()));
    }
    warn(
        "this cluster is simulated. It keeps nothing on disk, and is no production broker. Ctrl-C stops it.",
    );

    let console = Console::new(cluster.clone());
    let mut printer = Printer::new(&cluster.borrow().session, options.tells_events);
    tokio::select! {
        biased;
        () = signal => {}
        () = follow_wall_clock(&cluster) => {}
        // Ends only if the run is out of memory, which is the last thing that it prints.
        () = until(&cluster, |session| {
            printer.print_news(session);
            session.out_of_memory().map(drop)
        }) => {}
        () = async { console.run().await; pending().await } => {}
        () = async { match &mut site { Some(site) => site.run().await, None => pending().await } } => {}
        error = ports.follow_new_brokers() => return Err(error),
    }

    cluster.borrow_mut().catch_up();
    if let Some(site) = site {
        site.close().await;
    }
    let session = &cluster.borrow().session;
    printer.print_news(session);
    say(Report(session));
    for note in session.violations().into_iter().filter_map(|id| session.world().notes().get(id)) {
        warn(highwater_wording::describe(session.world(), note).text);
    }
    let unfinished = unfinished_line(session).or(console.awaited());
    if let Some(line) = &unfinished {
        warn(format_args!("stopped before `{line}` was done"));
    }
    // A test whose fault never came has shown nothing.
    let is_test = !options.fail_on.is_empty();
    let is_found = options.fail_on.iter().any(|finding| finding.count(session.world()) > 0);
    let audit =
        if is_found || is_test && unfinished.is_some() { Verdict::Failed } else { Verdict::Passed };
    let verdicts = [session.verdict(), console.verdict(is_test), audit];
    Ok(verdicts.into_iter().find(|it| *it != Verdict::Passed).unwrap_or(Verdict::Passed))
}

/// The first line of the script that has yet to run or to hold. A plain `wait` does not count.
fn unfinished_line(session: &Session) -> Option<String> {
    let current = session.current_line()?;
    let mut rest = session.statements().iter().filter(|statement| statement.line >= current);
    rest.find(|statement| !matches!(statement.command, Command::Wait(_)))
        .map(|it| without_secrets(it.plain()))
}

/// Never returns.
async fn follow_wall_clock(cluster: &SharedCluster) {
    let on_input = cluster.borrow().on_input.clone();
    loop {
        let idle = {
            let mut cluster = cluster.borrow_mut();
            cluster.catch_up();
            cluster.session.next_step_at().saturating_sub(cluster.clock.now())
        };
        _ = timeout(Duration::from_millis(idle.min(LONGEST_SLEEP_MS)), on_input.notified()).await;
    }
}

#[cfg(unix)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn shutdown_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c};
    let (mut interrupt, mut terminate) = (ctrl_c()?, ctrl_break()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
