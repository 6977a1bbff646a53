//! Programs that only carry a command to where Kafka is: `docker exec`, `kubectl exec`, `sudo`.

use super::pipeline::tool_name;
use super::variables::assignment;

/// The flags of Docker and kubectl that take the next word as their value.
const VALUE_FLAGS: &[&str] = &[
    "-c",
    "-e",
    "-f",
    "-h",
    "-H",
    "-l",
    "-m",
    "-n",
    "-p",
    "-u",
    "-v",
    "-w",
    "--add-host",
    "--container",
    "--context",
    "--entrypoint",
    "--env",
    "--env-file",
    "--file",
    "--host",
    "--image",
    "--index",
    "--kubeconfig",
    "--link",
    "--mount",
    "--name",
    "--namespace",
    "--net",
    "--network",
    "--platform",
    "--profile",
    "--project-name",
    "--user",
    "--volume",
    "--workdir",
];

/// Skips flags, and says what is left.
fn after_flags<'a>(mut words: &'a [&'a str], value_flags: &[&str]) -> &'a [&'a str] {
    while let [flag, rest @ ..] = words
        && flag.starts_with('-')
    {
        let takes_value = value_flags.contains(flag);
        words = rest.get(usize::from(takes_value)..).unwrap_or_default();
    }
    words
}

/// The command inside any wrappers.
pub(super) fn unwrap<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    while let Some(inner) = unwrap_once(words) {
        words = inner;
    }
    words
}

fn unwrap_once<'a>(words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let (program, rest) = words.split_first()?;
    match *program {
        "sudo" | "env" | "time" | "exec" | "nohup" | "winpty" => {
            Some(after_flags(rest, &["-g", "-u"]))
        }
        "ssh" => after_flags(rest, &["-F", "-i", "-J", "-l", "-o", "-p"]).get(1..),
        "sh" | "bash" => {
            Some(rest).filter(|it| it.first().is_some_and(|it| tool_name(it).is_some()))
        }
        "docker" | "docker-compose" | "podman" | "podman-compose" | "nerdctl" | "kubectl"
        | "oc" => {
            let mut rest = after_flags(rest, VALUE_FLAGS);
            if let ["compose" | "container", after @ ..] = rest {
                rest = after_flags(after, VALUE_FLAGS);
            }
            let ["exec" | "run" | "rsh", rest @ ..] = rest else { return None };
            let inner = match rest.iter().take(100).position(|word| *word == "--") {
                Some(at) => &rest[at + 1..],
                // The container's name, or the image's, stands among the flags.
                None => after_flags(after_flags(rest, VALUE_FLAGS).get(1..)?, VALUE_FLAGS),
            };
            Some(inner).filter(|it| !it.is_empty())
        }
        _ => assignment(program).map(|_| rest),
    }
}
