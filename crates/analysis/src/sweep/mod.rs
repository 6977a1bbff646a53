//! One script run under several settings and seeds, a bounded number of steps at a time.

mod settling;
mod table;
mod trial;

pub use settling::LONGEST_SETTLING_MS;
pub use table::{COLUMNS, Cell, LATENCY_NOTE};
pub use trial::Measure;

use std::fmt;

use highwater_engine::collections::SortedMap;
use highwater_engine::time::Millis;
use highwater_session::rewrite::{Setting, SettingError};
use highwater_session::{Refusal, Session};

use trial::{MEASURES, Trial};

pub const MOST_ROWS: usize = 256;
pub const MOST_SEEDS: u32 = 10_000;

#[derive(Debug)]
pub enum SweepError {
    Script(Refusal),
    Setting(SettingError),
    VariedTwice(String),
    TooManyRows,
    SeedsOutOfRange,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub total: u64,
    /// The runs in which it was not zero.
    pub runs: u32,
    pub worst: u64,
    pub worst_seed: u64,
}

/// One combination of settings, over the runs so far.
#[derive(Default)]
pub struct Row {
    /// `acks=1 min.insync.replicas=2`
    pub label: String,
    pub runs: u32,
    /// How many runs a refused line ended early, and the first such refusal with its seed.
    pub refused: Option<(u32, Refusal, u64)>,
    script: String,
    /// By seed, the lines that let the run settle.
    endings: SortedMap<u64, String>,
    tallies: [Tally; MEASURES],
    /// How many acknowledgements took each time.
    latencies: SortedMap<Millis, u64>,
}

impl Row {
    pub fn tally(&self, measure: Measure) -> Tally {
        self.tallies[measure as usize]
    }

    /// The time within which this share of all acknowledgements came.
    pub fn latency(&self, percent: u64) -> Option<Millis> {
        let mut wanted = (self.tally(Measure::Acknowledged).total * percent).div_ceil(100);
        let reaches = |(_, count): &(&Millis, &u64)| {
            wanted = wanted.saturating_sub(**count);
            wanted == 0
        };
        self.latencies.iter().find(reaches).map(|(latency, _)| *latency)
    }

    /// The script of one of the row's runs, up to where it had settled.
    pub fn script(&self, seed: u64) -> String {
        let setting = Setting { owner: None, name: "seed".into(), value: seed.to_string() };
        let ending = self.endings.get(&seed).map_or("", String::as_str);
        setting.apply(&self.script).unwrap_or_default() + ending
    }

    fn keep_first_refusal(&mut self, seed: u64, trial: &Result<Trial, Refusal>) {
        if self.refused.is_none() {
            let refusal = trial.as_ref().map_or_else(|it| Some(it.clone()), Trial::refusal);
            self.refused = refusal.map(|refusal| (0, refusal, seed));
        }
    }

    fn add(&mut self, seed: u64, Measured { was_refused, ending, values, latencies }: Measured) {
        if let Some((runs, ..)) = self.refused.as_mut().filter(|_| was_refused) {
            *runs += 1;
        }
        self.endings.insert(seed, ending);
        for (latency, count) in latencies {
            *self.latencies.get_or_default(latency) += count;
        }
        for (tally, value) in self.tallies.iter_mut().zip(values) {
            tally.total += value;
            tally.runs += u32::from(value > 0);
            if self.runs == 0 || value > tally.worst {
                (tally.worst, tally.worst_seed) = (value, seed);
            }
        }
        self.runs += 1;
    }
}

/// What a run adds to its row. It can leave the thread that made it.
#[derive(Default)]
pub struct Measured {
    was_refused: bool,
    ending: String,
    values: [u64; MEASURES],
    latencies: SortedMap<Millis, u64>,
}

impl Measured {
    fn of(trial: Result<Trial, Refusal>) -> Self {
        match trial {
            Ok(trial) => {
                let mut latencies = SortedMap::new();
                let values = trial.measure(&mut latencies);
                Self {
                    was_refused: trial.refusal().is_some(),
                    ending: trial.ending(),
                    values,
                    latencies,
                }
            }
            Err(_) => Self { was_refused: true, ..Self::default() },
        }
    }
}

/// The runs of a sweep, for whoever makes them on several threads. See [`Sweep::record`].
pub struct Runs {
    scripts: Vec<String>,
    first_seed: u64,
}

impl Runs {
    /// Makes the whole of the run with this number, counted from 0.
    pub fn measure(&self, number: u32) -> Measured {
        let (row, seed) = place(number, self.scripts.len(), self.first_seed);
        Measured::of(whole_run(&self.scripts[row], seed))
    }
}

fn whole_run(script: &str, seed: u64) -> Result<Trial, Refusal> {
    let mut trial = Trial::new(script, seed)?;
    while !trial.work(u32::MAX) {}
    Ok(trial)
}

/// A run's row and seed. Every row gets a seed before any gets the next, so that a sweep that is
/// cancelled still compares like with like.
fn place(run: u32, rows: usize, first_seed: u64) -> (usize, u64) {
    (run as usize % rows, first_seed.wrapping_add(u64::from(run) / rows as u64))
}

pub struct Sweep {
    rows: Vec<Row>,
    first_seed: u64,
    seeds: u32,
    done: u32,
    trial: Option<Trial>,
}

impl Sweep {
    /// Each of `varied` is like `acks=0,1,all`. Seeds count up from the script's own.
    pub fn new(script: &str, varied: &[&str], seeds: u32) -> Result<Self, SweepError> {
        let mut rows = vec![Row { script: script.into(), ..Row::default() }];
        // The sweep itself varies the seed.
        let mut seen = vec![(None, "seed".to_string())];
        for text in varied {
            let Setting { owner, name, value } = Setting::parse(text)?;
            if seen.contains(&(owner.clone(), name.clone())) {
                return Err(SweepError::VariedTwice(name));
            }
            let values = value.split(',').map(str::trim).filter(|value| !value.is_empty());
            match rows.len() * values.clone().count() {
                0 => return Err(SettingError::Malformed(text.to_string()).into()),
                1..=MOST_ROWS => {}
                _ => return Err(SweepError::TooManyRows),
            }
            for row in std::mem::take(&mut rows) {
                for value in values.clone() {
                    let (owner, name) = (owner.clone(), name.clone());
                    let setting = Setting { owner, name, value: value.into() };
                    let label = format!("{} {setting}", row.label).trim_start().into();
                    rows.push(Row { label, script: setting.apply(&row.script)?, ..Row::default() });
                }
            }
            seen.push((owner, name));
        }
        Self::of_rows(script, rows, seeds)
    }

    /// A row for each of `settings` that changes the script.
    pub(crate) fn of_single_changes(
        script: &str,
        settings: &[&str],
        seeds: u32,
    ) -> Result<Self, SweepError> {
        let row = |label: &str| {
            let changed = Setting::parse(label).ok()?.apply(script).ok()?;
            (changed != script).then(|| Row {
                label: label.into(),
                script: changed,
                ..Row::default()
            })
        };
        Self::of_rows(script, settings.iter().copied().filter_map(row).collect(), seeds)
    }

    fn of_rows(script: &str, rows: Vec<Row>, seeds: u32) -> Result<Self, SweepError> {
        if !(1..=MOST_SEEDS).contains(&seeds) {
            return Err(SweepError::SeedsOutOfRange);
        }
        let session = Session::new(script, None).map_err(SweepError::Script)?;
        Ok(Self { rows, first_seed: session.world().cluster().seed, seeds, done: 0, trial: None })
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// Runs done, and runs in all.
    pub fn progress(&self) -> (u32, u32) {
        (self.done, self.rows.len() as u32 * self.seeds)
    }

    /// Goes on with the current run. Returns whether all runs are done.
    pub fn work(&mut self, max_steps: u32) -> bool {
        let (done, total) = self.progress();
        if done == total {
            return true;
        }
        let (row, seed) = place(done, self.rows.len(), self.first_seed);
        let script = &self.rows[row].script;
        let mut trial = self.trial.take().map_or_else(|| Trial::new(script, seed), Ok);
        if trial.as_mut().is_ok_and(|trial| !trial.work(max_steps)) {
            self.trial = trial.ok();
        } else {
            self.rows[row].keep_first_refusal(seed, &trial);
            self.record(Measured::of(trial));
        }
        self.done == total
    }

    pub fn runs(&self) -> Runs {
        let scripts = self.rows.iter().map(|row| row.script.clone()).collect();
        Runs { scripts, first_seed: self.first_seed }
    }

    /// Takes in the next run.
    pub fn record(&mut self, measured: Measured) {
        let (row, seed) = place(self.done, self.rows.len(), self.first_seed);
        let row = &mut self.rows[row];
        if measured.was_refused && row.refused.is_none() {
            // A refusal cannot be sent between threads, so a row's first refused run is repeated
            // here to get it.
            row.keep_first_refusal(seed, &whole_run(&row.script, seed));
        }
        row.add(seed, measured);
        self.done += 1;
    }
}

impl From<SettingError> for SweepError {
    fn from(error: SettingError) -> Self {
        Self::Setting(error)
    }
}

impl fmt::Display for SweepError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Script(refusal) => refusal.fmt(f),
            Self::Setting(error) => error.fmt(f),
            Self::VariedTwice(name) => f.write_str(&t!("The sweep already varies {name}.")),
            Self::TooManyRows => {
                f.write_str(&t!("A sweep takes at most {MOST_ROWS} combinations."))
            }
            Self::SeedsOutOfRange => {
                f.write_str(&t!("A sweep takes from 1 to {MOST_SEEDS} seeds."))
            }
        }
    }
}
