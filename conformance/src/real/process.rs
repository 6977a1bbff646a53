//! Child processes that end when their owner does.

use anyhow::{Context, Result, ensure};
use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, getsid};
use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

/// The niceness of a process whose timing is being recorded.
pub const URGENT: i8 = -12;

pub struct Process(Child);

impl Process {
    /// A command for [`Self::spawn`]. It gets a session of its own: Ctrl-C then reaches only the
    /// driver, and Linux shares the cores among processes instead of among their many threads.
    pub fn command(namespace: &str, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("setsid");
        // Unlike `ip netns exec`, this lets it see the disks that are mounted later.
        command.args(["nsenter", &format!("--net=/run/netns/{namespace}")]).arg(program);
        command
    }

    pub fn spawn(command: &mut Command) -> Result<Self> {
        let mut process =
            Self(command.stdin(Stdio::piped()).spawn().context("cannot run `setsid`")?);
        while process.exit_code()?.is_none() && getsid(Some(process.id()))? != process.id() {
            std::thread::sleep(Duration::from_millis(1));
        }
        process.set_niceness(URGENT);
        Ok(process)
    }

    fn id(&self) -> Pid {
        Pid::from_raw(self.0.id() as i32)
    }

    pub fn output(&mut self) -> Result<BufReader<ChildStdout>> {
        Ok(BufReader::new(self.0.stdout.take().context("standard output is not piped")?))
    }

    pub fn tell(&mut self, line: impl Display) -> Result<()> {
        let input = self.0.stdin.as_mut().context("standard input is closed")?;
        Ok(input.write_all(format!("{line}\n").as_bytes())?)
    }

    pub fn close_input(&mut self) {
        self.0.stdin = None;
    }

    /// Its exit code once it has ended; -1 if a signal ended it.
    pub fn exit_code(&mut self) -> Result<Option<i32>> {
        Ok(self.0.try_wait()?.map(|status| status.code().unwrap_or(-1)))
    }

    /// Only a hint: not every kernel schedules by session.
    pub fn set_niceness(&self, niceness: i8) {
        _ = std::fs::write(format!("/proc/{}/autogroup", self.id()), niceness.to_string());
    }

    pub fn signal(&mut self, signal: Signal) -> Result<()> {
        // Once it has been reaped, its id may be someone else's.
        if self.exit_code()?.is_none() {
            kill(self.id(), signal)?;
        }
        Ok(())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Runs a short command to its end, feeding it `input`.
pub fn run(command: &mut Command, input: &str) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn().with_context(|| format!("cannot start `{program}`"))?;
    child.stdin.take().context("standard input is closed")?.write_all(input.as_bytes())?;
    let done = child.wait_with_output()?;
    let said = [done.stdout, done.stderr].concat();
    ensure!(done.status.success(), "`{program}` failed: {}", String::from_utf8_lossy(&said).trim());
    Ok(())
}
