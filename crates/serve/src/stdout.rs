//! Writes to standard output and standard error, each on a thread of its own.
//!
//! A test may leave either pipe unread, or close it, and neither must stop the brokers.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};
use std::sync::LazyLock;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use tokio::sync::oneshot;

enum Job {
    Write(String),
    /// Is dropped once all that came before it is written.
    Flush(oneshot::Sender<()>),
}

static STDOUT: LazyLock<Sender<Job>> = LazyLock::new(|| writer(stdout()));
static STDERR: LazyLock<Sender<Job>> = LazyLock::new(|| writer(stderr()));

fn writer(mut stream: impl Write + Send + 'static) -> Sender<Job> {
    let (sender, jobs) = channel();
    thread::spawn(move || {
        for job in jobs {
            match job {
                Job::Write(text) => _ = stream.write_all(text.as_bytes()),
                Job::Flush(done) => drop(done),
            }
        }
    });
    sender
}

pub(crate) fn say(line: impl Display) {
    _ = STDOUT.send(Job::Write(format!("{line}\n")));
}

pub(crate) fn warn(line: impl Display) {
    _ = STDERR.send(Job::Write(format!("highwater: {line}\n")));
}

pub(crate) async fn flush() {
    for stream in [&STDOUT, &STDERR] {
        let (done, is_done) = oneshot::channel();
        _ = stream.send(Job::Flush(done));
        _ = is_done.await;
    }
}
