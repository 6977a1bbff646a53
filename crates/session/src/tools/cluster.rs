//! `kafka-cluster.sh`

use highwater_engine::protocol::AdminRequest;

use super::flags::Accepted::*;
use super::{Console, EarlyReturn, Flags, Outcome, Tool, report_cause};
use crate::uuid::uuid_text;

pub(super) static TOOL: Tool = Tool {
    name: "kafka-cluster",
    flags: &[
        Subcommand("cluster-id"),
        Subcommand("unregister"),
        NotModelled("list-endpoints"),
        ValuedWithShort("--id", "-i"),
        ValuedWithShort("--bootstrap-server", "-b"),
        ValuedWithShort("--bootstrap-controller", "-C"),
        ValuedWithShort("--command-config", "-c"),
    ],
    run,
    report: report_cause,
};

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let line = match (flags.subcommand, flags.parsed("id")?) {
        (Some("cluster-id"), _) => {
            console.metadata()?;
            format!("Cluster ID: {}", uuid_text(console.world.cluster().cluster_id()))
        }
        (Some(_), Some(id)) => {
            console.admin(AdminRequest::UnregisterBroker(id))?;
            format!("Broker {id} is no longer registered.")
        }
        (Some(_), None) => {
            return Err(EarlyReturn::exit("kafka-cluster: error: argument --id/-i is required"));
        }
        (None, _) => return Err(EarlyReturn::exit("kafka-cluster: error: too few arguments")),
    };
    console.print(&line);
    Ok(())
}
