//! `kafka-features.sh`

use highwater_engine::actions::Route;
use highwater_engine::collections::SortedMap;
use highwater_engine::metadata::{ELR_VERSION, FEATURES, KRAFT_VERSION, METADATA_VERSION};
use highwater_engine::protocol::{AdminRequest, Request, Response};

use super::flags::Accepted::*;
use super::{Console, EarlyReturn, Flags, Outcome, Tool, report_cause};
use crate::Warning;

pub(super) static TOOL: Tool = Tool {
    name: "kafka-features",
    flags: &[
        Subcommand("describe"),
        Subcommand("upgrade"),
        Subcommand("downgrade"),
        Subcommand("disable"),
        Subcommand("version-mapping"),
        NotModelled("feature-dependencies"),
        Valued("--feature"),
        Valued("--node-id"),
        Switch("--unsafe"),
        Switch("--dry-run"),
        Valued("--bootstrap-controller"),
        Valued("--metadata"),
        Valued("--release-version"),
    ],
    run,
    report: report_cause,
};

/// The names of `metadata.version`'s levels, from 7.
const METADATA_VERSIONS: &[&str] = &[
    "3.3-IV3", "3.4-IV0", "3.5-IV0", "3.5-IV1", "3.5-IV2", "3.6-IV0", "3.6-IV1", "3.6-IV2",
    "3.7-IV0", "3.7-IV1", "3.7-IV2", "3.7-IV3", "3.7-IV4", "3.8-IV0", "3.9-IV0", "4.0-IV0",
    "4.0-IV1", "4.0-IV2", "4.0-IV3", "4.1-IV0", "4.1-IV1", "4.2-IV0", "4.2-IV1", "4.3-IV0",
];

/// The `metadata.version` from which each feature is on in a new cluster.
const ON_FROM: [(&str, i16); 6] = [
    (KRAFT_VERSION, 21),
    ("transaction.version", 24),
    ("group.version", 22),
    (ELR_VERSION, 26),
    ("share.version", 28),
    ("streams.version", 29),
];

/// `4.1` and `4.1.2` stand for the last level of 4.1.
fn metadata_level(version: &str) -> Outcome<i16> {
    let release = version.match_indices('.').nth(1).map_or(version, |(at, _)| &version[..at]);
    let fits =
        |(name, _): &(&str, i16)| *name == release || name.split('-').next() == Some(release);
    let level =
        METADATA_VERSIONS.iter().copied().zip(7..).filter(fits).last().map(|(_, level)| level);
    level.ok_or_else(|| {
        let known = METADATA_VERSIONS.join(", ");
        EarlyReturn::Exit(format!(
            "Unknown metadata.version '{version}'. Supported metadata.version are: {known}, 4.4-IV0"
        ))
    })
}

fn levels_of_release(version: &str) -> Outcome<Vec<(&'static str, i16)>> {
    let level = metadata_level(version)?;
    let mut levels = vec![(METADATA_VERSION, level)];
    for (name, first) in ON_FROM {
        let feature = FEATURES.iter().find(|feature| feature.name == name && level >= first);
        levels.push((name, feature.map_or(0, |feature| feature.max)));
    }
    Ok(levels)
}

fn print_mapping(console: &mut Console, flags: &Flags) -> Outcome {
    let version =
        flags.value("release-version").or(METADATA_VERSIONS.last().copied()).unwrap_or("");
    for (name, level) in levels_of_release(version)? {
        let named = if name == METADATA_VERSION { format!(" ({version})") } else { String::new() };
        console.print(&format!("{name}={level}{named}"));
    }
    Ok(())
}

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    match flags.subcommand {
        Some("describe") => describe(console, flags),
        Some("version-mapping") => print_mapping(console, flags),
        Some(operation) => update(console, flags, operation),
        None => {
            Err(EarlyReturn::exit("Command line error: too few arguments. Type --help for help."))
        }
    }
}

fn describe(console: &mut Console, flags: &Flags) -> Outcome {
    let route = flags.parsed("node-id")?.map_or(Route::AnyBroker, Route::Broker);
    let Response::DescribeFeatures(features) = console.call(route, Request::DescribeFeatures)?
    else {
        return Err(EarlyReturn::unexpected());
    };
    for (feature, level) in &features.levels {
        let [min, max, level] = [feature.min, feature.max, *level].map(|level| {
            let named = METADATA_VERSIONS.iter().copied().zip(7..).find(|(_, it)| *it == level);
            match named.filter(|_| feature.name == METADATA_VERSION) {
                Some((name, _)) => name.into(),
                None => level.to_string(),
            }
        });
        console.print(&format!(
            "Feature: {:40}  SupportedMinVersion: {min:15}  SupportedMaxVersion: {max:15}  \
             FinalizedVersionLevel: {level:15}  Epoch: {}",
            feature.name, features.epoch
        ));
    }
    Ok(())
}

fn update(console: &mut Console, flags: &Flags, operation: &str) -> Outcome {
    let disables = operation == "disable";
    let unreadable = |text| EarlyReturn::Exit(format!("Can't parse feature=level string {text}"));
    let read = |text| match str::split_once(text, '=') {
        _ if disables => Ok((text, 0)),
        Some((name, level)) => {
            Ok((name.trim(), level.trim().parse().map_err(|_| unreadable(text))?))
        }
        None => Err(unreadable(text)),
    };
    let mut updates = flags.values("feature").map(read).collect::<Outcome<Vec<(&str, i16)>>>()?;
    if let Some(version) = flags.value("release-version") {
        if !flags.among(&["feature", "metadata"]).is_empty() {
            return Err(EarlyReturn::exit(
                "Can not specify `release-version` with other feature flags.",
            ));
        }
        updates = levels_of_release(version)?;
        updates.retain(|(_, level)| *level > 0 || operation != "upgrade");
    } else if let Some(version) = flags.value("metadata") {
        console.print(" `metadata` flag is deprecated and may be removed in a future release.");
        updates.push((METADATA_VERSION, metadata_level(version)?));
    }
    // Kafka reports them by name.
    let updates: Vec<_> = updates.into_iter().collect::<SortedMap<_, _>>().into_iter().collect();
    if updates.is_empty() {
        return Err(EarlyReturn::Exit(format!(
            "You must specify at least one feature to {operation}"
        )));
    }
    let dry_run = flags.has("dry-run");
    let request = |&(name, level): &(&str, i16), validate_only| AdminRequest::UpdateFeature {
        name: name.into(),
        level,
        downgrade: operation != "upgrade",
        validate_only,
    };
    updates.iter().for_each(|update| console.intend(&request(update, dry_run)));
    // Kafka applies all of the updates or none, so each is tried before any is made.
    let mut result =
        console.admin_all(updates.iter().map(|update| request(update, true)).collect());
    if result.is_ok() && !dry_run {
        result = console.admin_all(updates.iter().map(|update| request(update, false)).collect());
    }
    let failure = match result {
        Ok(()) => None,
        Err(EarlyReturn::Thrown(exception)) => Some(exception.message),
        Err(halt) => return Err(halt),
    };
    for &(name, level) in &updates {
        let target = if disables { String::new() } else { format!(" to {level}") };
        console.print(&match &failure {
            Some(why) => format!(
                "{} not {operation} {name}{target}. {why}",
                if dry_run { "Can" } else { "Could" }
            ),
            None => {
                format!("{name} {} {operation}d{target}.", if dry_run { "can be" } else { "was" })
            }
        });
        let is_known = FEATURES.iter().any(|feature| feature.name == name);
        let is_new = console.world.metadata().feature_level(name) != level || flags.has("feature");
        if failure.is_none() && is_known && is_new && ![ELR_VERSION, KRAFT_VERSION].contains(&name)
        {
            console.warnings.push(Warning::NotModelled(name.into()));
        }
    }
    if failure.is_some() {
        console.print(&format!("{0} out of {0} operation(s) failed.", updates.len()));
    }
    Ok(())
}
