//! `highwater serve`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use highwater_serve::Finding;

use crate::scene::Scene;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    scene: Scene,
    /// The first broker's port. The others take the next ones, and 0 takes any that are free
    #[arg(long, default_value_t = 19092)]
    port: u16,
    /// Also serve the playground that is built in this folder, attached to the cluster
    #[arg(long, value_name = "FOLDER")]
    site: Option<PathBuf>,
    /// Exit 1 if this has happened to a record
    #[arg(long, value_name = "FINDINGS", value_delimiter = ',', value_parser = finding())]
    fail_on: Vec<Finding>,
    /// Use this seed instead of the script's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Also tell what happens, in sentences
    #[arg(long, short)]
    events: bool,
}

fn finding() -> impl TypedValueParser<Value = Finding> {
    let named = |name: String| {
        Finding::ALL.into_iter().find(|it| it.name() == name).ok_or("no such finding")
    };
    PossibleValuesParser::new(Finding::ALL.map(Finding::name)).try_map(named)
}

pub fn run(Options { scene, port, site, fail_on, seed, events }: Options) -> io::Result<ExitCode> {
    let options = highwater_serve::Options {
        script: scene.read()?,
        seed,
        port,
        site,
        tells_events: events,
        fail_on,
    };
    Ok(ExitCode::from(highwater_serve::serve(&options)? as u8))
}
