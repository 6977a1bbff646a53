//! A node's log directory, which can be made full or slow.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use highwater_syntax::DiskFault;
use nix::sys::statvfs::statvfs;

use super::process;

/// What a script needs of its disks. Without either, each is a plain directory.
#[derive(Clone, Default)]
pub struct DiskKind {
    /// The size of a tmpfs.
    pub capacity: Option<u64>,
    /// The library of `slow_disk.c`.
    pub slowing: Option<PathBuf>,
}

pub struct Disk {
    pub path: PathBuf,
    kind: DiskKind,
}

/// Compiles `slow_disk.c` into a run's directory.
pub fn build_slowing(directory: &Path) -> Result<PathBuf> {
    let library = directory.join("slow_disk.so");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-Wall", "-Werror", "-x", "c", "-", "-o"]).arg(&library);
    process::run(&mut compiler, include_str!("slow_disk.c"))
        .context("recording a slow disk needs a C compiler")?;
    Ok(library)
}

impl Disk {
    pub fn create(path: PathBuf, kind: DiskKind) -> Result<Self> {
        fs::create_dir(&path)?;
        if let Some(capacity) = kind.capacity {
            let mut mount = Command::new("mount");
            mount.args(["-t", "tmpfs", "-o", &format!("size={capacity}"), "highwater"]);
            process::run(mount.arg(&path), "")?;
        }
        Ok(Self { path, kind })
    }

    pub fn can_fill(&self) -> bool {
        self.kind.capacity.is_some()
    }

    /// Lets [`DiskFault::Slow`] reach the server that this command starts.
    pub fn attach(&self, command: &mut Command) {
        if let Some(library) = &self.kind.slowing {
            command.env("LD_PRELOAD", library);
            command.env("SLOW_DISK", &self.path).env("SLOW_DISK_DELAY", self.delay_file());
        }
    }

    pub fn apply(&mut self, fault: DiskFault) -> Result<()> {
        match fault {
            DiskFault::Fill => {
                // A tmpfs cannot shrink below its contents, which may grow as they are measured.
                self.shrink().or_else(|_| self.shrink())
            }
            DiskFault::Slow(millis) => Ok(fs::write(self.delay_file(), millis.to_string())?),
            DiskFault::Resize(bytes) => {
                self.kind.capacity = Some(bytes);
                self.resize(bytes)
            }
            DiskFault::Heal => {
                self.apply(DiskFault::Slow(0))?;
                self.kind.capacity.map_or(Ok(()), |capacity| self.resize(capacity))
            }
        }
    }

    /// Makes it as good as new.
    pub fn erase(&mut self) -> Result<()> {
        for entry in fs::read_dir(&self.path)? {
            let path = entry?.path();
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }?;
        }
        self.apply(DiskFault::Heal)
    }

    fn shrink(&self) -> Result<()> {
        let space = statvfs(&self.path)?;
        self.resize((space.blocks() - space.blocks_free()) * space.fragment_size())
    }

    fn resize(&self, bytes: u64) -> Result<()> {
        let options = format!("remount,size={bytes}");
        process::run(Command::new("mount").args(["-o", &options]).arg(&self.path), "")
    }

    fn delay_file(&self) -> PathBuf {
        self.path.with_extension("delay")
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        if self.can_fill()
            && let Err(error) = process::run(Command::new("umount").arg("-l").arg(&self.path), "")
        {
            eprintln!("{error:#}");
        }
    }
}
