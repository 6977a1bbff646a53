//! `kafka-delete-records.sh`

use highwater_engine::actions::Route;
use highwater_engine::collections::{SortedMap, SortedSet};
use highwater_engine::errors::ApiError;
use highwater_engine::protocol::{Request, Response};
use highwater_wording::phrases::{id_list, partition_name};

use super::flags::Accepted::*;
use super::{Console, EarlyReturn, Exception, Flags, Outcome, Tool, json, report_cause};

pub(super) static TOOL: Tool = Tool {
    name: "kafka-delete-records",
    flags: &[Valued("--offset-json-file")],
    run,
    report: report_cause,
};

fn run(console: &mut Console, flags: &Flags) -> Outcome {
    let document = json::parse(flags.required("offset-json-file")?)?;
    json::check_version(&document)?;
    if document.get("partitions").is_none() {
        return Err(Exception::of_tool("Missing partitions field".into()).into());
    }
    let (mut offsets, mut repeated) = (SortedMap::new(), SortedSet::new());
    for item in json::list(&document, "partitions")? {
        let partition = json::partition(item)?;
        if offsets.insert(partition.clone(), json::long(item, "offset")?).is_some() {
            repeated.insert(partition_name(&partition));
        }
    }
    if !repeated.is_empty() {
        let message =
            format!("Offset json file contains duplicate topic partitions: {}", id_list(&repeated));
        return Err(Exception::of_tool(message).into());
    }
    console.print("Executing records delete operation");
    let calls: Vec<_> = (offsets.into_iter())
        .map(|(partition, offset)| {
            (Route::Leader(partition.clone()), Request::DeleteRecords { partition, offset })
        })
        .collect();
    let responses = console.call_each(calls.clone())?;
    console.print("Records delete operation completed:");
    let mut logged = String::new();
    for ((_, request), response) in calls.iter().zip(responses) {
        let Request::DeleteRecords { partition, .. } = request else { continue };
        let result = match response {
            Response::DeleteRecords(result) => result.map_err(ApiError::from),
            Response::Error(error) => Err(error.clone()),
            _ => return Err(EarlyReturn::unexpected()),
        };
        if let Response::DeleteRecords(Err(code)) = response {
            logged += &format!(
                "ERROR [AdminClient clientId=adminclient-1] DeleteRecords request for topic partition {} failed due to an unexpected error {}\n",
                partition_name(partition),
                code.name()
            );
        }
        let outcome = match result {
            Ok(offset) => format!("low_watermark: {offset}"),
            Err(error) => format!("error: {}", Exception::from_call(request, &error)),
        };
        console.print(&format!("partition: {}\t{outcome}", partition_name(partition)));
    }
    console.text += &logged;
    Ok(())
}
