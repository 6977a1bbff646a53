//! Two options can state one fact, as `replicas=3` and `assignment=1:2:3` do. When a setting changes
//! one, the other is made to agree. Configs that Kafka refuses together are left for it to refuse.

use highwater_syntax::{self as syntax, Cluster, Command, limits};
use highwater_wording::phrases::id_list;

use super::{keep, rewrite};

/// Makes the line's other options agree with its option `name`, which has just been written.
pub(super) fn fit_line(words: &mut Vec<String>, name: &str) {
    let Some(value) = option(words, name).map(String::from) else { return };
    let contradicted = match (name, &*value) {
        ("brokers", _) => return fit_broker_ids(words, &value),
        ("combined", "true") => &["controller-racks="][..],
        ("commit", "async-retry") => &["enable.auto.commit="],
        ("commit", _) => &["retry-after=", "enable.auto.commit="],
        ("enable.auto.commit", "false") => &["commit=auto"],
        ("ack", "release" | "reject") => &["share.acknowledgement.mode="],
        ("share.acknowledgement.mode", "implicit") => &["ack=release", "ack=reject"],
        // Only `commit=async-retry` has such a delay, so other consumers stay as they were.
        ("retry-after", _) if option(words, "commit") != Some("async-retry") => &["retry-after="],
        _ => &[],
    };
    words.retain(|word| !contradicted.iter().any(|start| word.starts_with(start)));
}

fn fit_broker_ids(words: &mut Vec<String>, count: &str) {
    let Some(mut ids) = option(words, "broker-ids").and_then(|it| numbers(it, ',')) else { return };
    let Some(count) = within(count, limits::BROKERS) else { return };
    let highest = ids.iter().copied().max().unwrap_or(0);
    ids.extend((1..=count as i32).map(|step| highest.saturating_add(step)));
    set_option(words, "broker-ids", Some(id_list(&ids[..count])));
}

/// Makes each topic's `assignment` agree with its `partitions` and `replicas`, and with the brokers
/// that there are. Each partition keeps its leader, so that the script's faults hit the same roles.
pub(super) fn fit_assignments(script: &str) -> String {
    let mut brokers = Cluster::default().broker_ids;
    let mut fit = |words: &mut Vec<String>| match &*words[0].to_ascii_lowercase() {
        "cluster" => brokers = brokers_of(words).unwrap_or_default(),
        // An added broker may pick its own id, so from here on the brokers are not known.
        "add-broker" => brokers.clear(),
        "topic" => fit_assignment(words, &brokers),
        _ => {}
    };
    rewrite(script, &mut fit, keep)
}

fn brokers_of(cluster_line: &[String]) -> Option<Vec<i32>> {
    let words: Vec<_> = cluster_line.iter().map(|it| syntax::quote(it).to_string()).collect();
    match syntax::parse(&words.join(" ")).ok()?.pop()?.command {
        Command::Cluster(cluster) => Some(cluster.broker_ids),
        _ => None,
    }
}

/// Fits one `topic` line. An empty `brokers` means that they are not known.
fn fit_assignment(words: &mut Vec<String>, brokers: &[i32]) {
    let lists = |text: &str| text.split(',').map(|it| numbers(it, ':')).collect::<Option<Vec<_>>>();
    let Some(written) = option(words, "assignment").and_then(lists) else { return };
    let fitted = || {
        let partitions = match option(words, "partitions") {
            Some(count) => within(count, limits::PARTITIONS)?,
            None => written.len(),
        };
        let replicas = match option(words, "replicas") {
            Some(count) => within(count, limits::BROKERS)?,
            None if brokers.is_empty() => written[0].len(),
            None => written[0].len().min(brokers.len()),
        };
        let list = |index: usize| {
            // Further partitions repeat the written ones, each time led by the next replica.
            let mut ids = written[index % written.len()].clone();
            let turns = index / written.len() % ids.len();
            ids.rotate_left(turns);
            resized(ids, replicas, brokers)
        };
        (0..partitions).map(list).collect::<Option<Vec<_>>>()
    };
    match fitted() {
        Some(fitted) if fitted == written => {}
        Some(fitted) => {
            let lists: Vec<_> = fitted.iter().map(|ids| id_list(ids).replace(',', ":")).collect();
            set_option(words, "assignment", Some(lists.join(",")));
        }
        // The controller is left to place the replicas, or to say why it cannot.
        None => {
            set_option(words, "assignment", None);
            for (name, count) in [("partitions", written.len()), ("replicas", written[0].len())] {
                if option(words, name).is_none() {
                    words.push(format!("{name}={count}"));
                }
            }
        }
    }
}

/// Drops followers from the end, or adds the brokers that come after the last replica.
fn resized(mut ids: Vec<i32>, count: usize, brokers: &[i32]) -> Option<Vec<i32>> {
    ids.retain(|id| brokers.is_empty() || brokers.contains(id));
    let last = brokers.iter().position(|id| Some(id) == ids.last()).unwrap_or(0);
    for id in brokers.iter().cycle().skip(last).take(brokers.len()) {
        if !ids.contains(id) {
            ids.push(*id);
        }
    }
    ids.get(..count).map(<[i32]>::to_vec)
}

fn within(count: &str, limit: limits::Limit) -> Option<usize> {
    count.parse().ok().filter(|&count| count > 0 && limit.check(count as u64).is_ok())
}

fn numbers(text: &str, separator: char) -> Option<Vec<i32>> {
    text.split(separator).map(|id| id.parse().ok()).collect()
}

fn value_in<'a>(word: &'a str, name: &str) -> Option<&'a str> {
    word.strip_prefix(name)?.strip_prefix('=')
}

fn option<'a>(words: &'a [String], name: &str) -> Option<&'a str> {
    words.iter().find_map(|word| value_in(word, name))
}

/// Changes or removes an option that the line has.
fn set_option(words: &mut Vec<String>, name: &str, value: Option<String>) {
    let Some(at) = words.iter().position(|word| value_in(word, name).is_some()) else { return };
    match value {
        Some(value) => words[at] = format!("{name}={value}"),
        None => drop(words.remove(at)),
    }
}
