//! Reads the processes' MBeans: the driver's end of `Beans.java`.

use std::io::BufRead;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result};
use highwater_engine::metrics::{Metric, MetricKind, Reporter};
use serde::Deserialize;
use serde_json::{Value, json};

use super::process::Process;
use crate::recording::MetricValues;

#[derive(Deserialize)]
struct Answer {
    metrics: std::collections::BTreeMap<String, f64>,
}

/// The answers of one JVM.
pub struct Beans(Receiver<Answer>);

impl Beans {
    /// Reads the process's output from now on, and passes on whatever is no answer.
    pub fn listen(
        process: &mut Process,
        mut other: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self> {
        let (sender, answers) = mpsc::channel();
        let lines = process.output()?.lines().map_while(Result::ok);
        std::thread::spawn(move || {
            for line in lines {
                match serde_json::from_str(&line) {
                    Ok(answer) => _ = sender.send(answer),
                    Err(_) => other(&line),
                }
            }
        });
        Ok(Self(answers))
    }

    /// Every modelled metric that the process has now. A mean is rounded down.
    pub fn read(&self, process: &mut Process) -> Result<MetricValues> {
        process.tell(json!({"metrics": Value::from_iter(Metric::ALL.iter().map(whereabouts))}))?;
        let answer = self.0.recv_timeout(Duration::from_secs(10)).context("JMX does not answer")?;
        Ok(answer.metrics.into_iter().map(|(name, value)| (name, value as i64)).collect())
    }
}

/// A server's Yammer metrics have an MBean each. The others are attributes of one MBean.
fn whereabouts(metric: &Metric) -> Value {
    let (name, mbean) = (metric.name(), metric.mbean());
    let yammer = |attribute| (format!("{mbean},name={name}"), attribute);
    let (mbean, attribute) = match (metric.reporter(), metric.kind()) {
        (Reporter::Node, _) => (mbean.into(), name),
        (Reporter::Producer | Reporter::Consumer, _) => (format!("{mbean},client-id=*"), name),
        (_, MetricKind::Gauge) => yammer("Value"),
        (_, MetricKind::Count) => yammer("Count"),
        (_, MetricKind::Timing) => yammer("Mean"),
    };
    json!({"name": name, "mbean": mbean, "attribute": attribute})
}
