//! Reads standard input on a thread of its own, since that blocks. The thread ends with the process.

use std::io::{self, BufRead, IsTerminal, Read};
use std::thread;
use std::time::Duration;

use highwater_syntax::limits::TEXT_BYTES;
use tokio::sync::mpsc;

/// How often a server in the background looks whether it has been brought to the foreground.
const BACKGROUND_POLL: Duration = Duration::from_millis(200);

pub(crate) fn lines() -> mpsc::Receiver<String> {
    let (sender, receiver) = mpsc::channel(1);
    thread::spawn(move || {
        // Reading its terminal would stop a process that was started with `&`, brokers and all. With
        // this signal blocked, the read fails instead.
        #[cfg(unix)]
        let _ = nix::sys::signal::SigSet::from(nix::sys::signal::SIGTTIN).thread_block();
        loop {
            match read_line() {
                Ok(Some(line)) if sender.blocking_send(line.clone()).is_ok() => {}
                Err(_) if io::stdin().is_terminal() => thread::sleep(BACKGROUND_POLL),
                _ => return,
            }
        }
    });
    receiver
}

/// Keeps a line only to just past the limit, for the parser to refuse. None at the end of the input.
fn read_line() -> io::Result<Option<String>> {
    let (mut stdin, mut line) = (io::stdin().lock(), Vec::new());
    stdin.by_ref().take(TEXT_BYTES.max + 1).read_until(b'\n', &mut line)?;
    if line.len() as u64 > TEXT_BYTES.max && !line.ends_with(b"\n") {
        stdin.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into()))
}
