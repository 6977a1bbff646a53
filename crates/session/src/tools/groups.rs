//! What the tools for consumer groups and share groups have in common.

use highwater_engine::actions::Route;
use highwater_engine::collections::SortedMap;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{OFFSETS_TOPIC, Offset, Text, TopicPartition};
use highwater_engine::internal_topics::{GroupProtocol, Member};
use highwater_engine::protocol::{
    GroupAnswer, GroupCall, GroupDescription, GroupState, ListOffsetsPartition, OffsetSpec,
    Request, Response,
};
use highwater_wording::phrases::id_list;
use strum::IntoStaticStr;

use super::text::{column_widths, padded, titles};
use super::{Console, EarlyReturn, Exception, Flags, Outcome};

/// What the tools print where a value is missing.
pub(super) const MISSING: &str = "-";

pub(super) fn cell(value: Option<i64>) -> String {
    value.map_or(MISSING.into(), |value| value.to_string())
}

/// Which groups a tool is for.
#[derive(Clone, Copy, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Family {
    Consumer,
    Share,
}

impl Family {
    pub(super) fn word(self) -> &'static str {
        self.into()
    }

    fn title(self) -> &'static str {
        match self {
            Self::Consumer => "Consumer",
            Self::Share => "Share",
        }
    }

    fn includes(self, group: &GroupDescription) -> bool {
        (group.metadata.protocol == GroupProtocol::Share) == (self == Self::Share)
    }
}

impl<'a> Console<'a> {
    /// Asks the group's coordinator. Only a timeout is thrown.
    pub(super) fn ask_group(
        &mut self,
        group: &Text,
        call: GroupCall,
    ) -> Outcome<Result<&'a GroupAnswer, ErrorCode>> {
        match self.try_call(Route::Coordinator(OFFSETS_TOPIC, group.clone()), call.about(group))? {
            Ok(Response::Group(response)) => Ok(response.result.as_ref().map_err(|error| *error)),
            Ok(_) => Err(EarlyReturn::unexpected()),
            Err(error) => Ok(Err(error)),
        }
    }

    /// The same, for a change whose refusal is thrown too.
    pub(super) fn tell_group(&mut self, group: &Text, call: GroupCall) -> Outcome {
        let answer = self.ask_group(group, call)?;
        answer.map(drop).map_err(|error| Exception::from_api(&error.into()).into())
    }

    pub(super) fn find_group(&mut self, group: &Text) -> Outcome<Option<&'a GroupDescription>> {
        Ok(match self.ask_group(group, GroupCall::DescribeGroups)? {
            Ok(GroupAnswer::Description(description)) => Some(description),
            _ => None,
        })
    }

    pub(super) fn describe_group(
        &mut self,
        family: Family,
        id: &Text,
    ) -> Outcome<&'a GroupDescription> {
        let reason = match (self.ask_group(id, GroupCall::DescribeGroups)?, family) {
            (Ok(GroupAnswer::Description(group)), _) if family.includes(group) => return Ok(group),
            (Ok(_), _) => format!("is not a {} group", family.word()),
            // The admin client falls back on the classic protocol's request.
            (Err(ErrorCode::UnsupportedVersion), Family::Consumer) => {
                "is not a classic group".into()
            }
            (Err(error @ ErrorCode::UnsupportedVersion), Family::Share) => {
                self.print(&format!(
                    "ERROR [AdminClient clientId=adminclient-1] `DescribeShareGroups` request for group id {id} \
                     failed due to unexpected error {}",
                    error.name()
                ));
                return Err(Exception::from_api(&error.into()).into());
            }
            (Err(_), _) => "not found".into(),
        };
        Err(Exception::new(ErrorCode::GroupIdNotFound, format!("Group {id} {reason}.")).into())
    }

    /// Every broker lists the groups that it coordinates.
    pub(super) fn list_groups(&mut self, family: Family) -> Outcome<Vec<&'a GroupDescription>> {
        let brokers = self.metadata()?.brokers.iter();
        let calls = brokers.map(|(id, _)| (Route::Broker(*id), Request::ListGroups)).collect();
        let mut groups = SortedMap::new();
        for response in self.call_all(calls)? {
            let Response::ListGroups(listed) = response else {
                return Err(EarlyReturn::unexpected());
            };
            for group in listed.iter().filter(|group| family.includes(group)) {
                groups.insert(group.id.clone(), group);
            }
        }
        Ok(groups.values().copied().collect())
    }

    /// The groups that `--group` or `--all-groups` choose for `action`.
    pub(super) fn chosen_groups(
        &mut self,
        family: Family,
        flags: &Flags,
        action: &str,
    ) -> Outcome<Vec<Text>> {
        flags.forbid(&["group"], "all-groups")?;
        if flags.has("all-groups") {
            return Ok(self.list_groups(family)?.iter().map(|group| group.id.clone()).collect());
        }
        if !flags.has("group") {
            return Err(EarlyReturn::Exit(format!(
                "Option [{action}] takes one of these options: [all-groups], [group]"
            )));
        }
        Ok(flags.values("group").map(Text::from).collect())
    }

    pub(super) fn groups_to_describe(
        &mut self,
        family: Family,
        flags: &Flags,
    ) -> Outcome<Vec<Text>> {
        if flags.among(&["members", "offsets", "state"]).len() > 1 {
            return Err(EarlyReturn::exit(
                "Option [describe] takes at most one of these options: [members], [offsets], [state]",
            ));
        }
        self.chosen_groups(family, flags, "describe")
    }

    /// None for a partition that has no leader, or no such record.
    pub(super) fn list_offsets(
        &mut self,
        partitions: &[TopicPartition],
        spec: OffsetSpec,
    ) -> Outcome<Vec<Option<Offset>>> {
        let metadata = self.metadata()?;
        let is_led = |partition: &TopicPartition| {
            let state = super::console::partition_in(metadata, partition);
            state.and_then(|state| super::console::live_leader(metadata, state)).is_some()
        };
        let calls = partitions.iter().filter(|partition| is_led(partition)).map(|partition| {
            let query = ListOffsetsPartition::of_client(partition.clone(), spec);
            (Route::Leader(partition.clone()), Request::ListOffsets(vec![query]))
        });
        let mut responses = self.call_all(calls.collect())?.iter();
        let offset = |partition| match is_led(partition).then(|| responses.next())?? {
            Response::ListOffsets(answers) => answers.first()?.1.ok()?.offset,
            _ => None,
        };
        Ok(partitions.iter().map(offset).collect())
    }

    pub(super) fn print_error(&mut self, message: &str) {
        self.print(&format!("\nError: {message}"));
    }

    /// `least` gives each column's least width, or 0 for a last column that is not padded.
    pub(super) fn print_table(
        &mut self,
        header: &[&str],
        least: &[usize],
        mut rows: Vec<Vec<String>>,
    ) {
        rows.insert(0, titles(header));
        let widths = column_widths(&rows).into_iter().zip(least);
        let widths: Vec<_> =
            widths.map(|(widest, &least)| least.max(widest * least.min(1))).collect();
        self.print("");
        rows.iter().for_each(|row| self.print(&padded(row, &widths, " ")));
    }

    pub(super) fn warn_about_state(&mut self, family: Family, group: &GroupDescription) {
        let (title, id) = (family.title(), &group.id);
        match group.state {
            GroupState::Stable => {}
            GroupState::Empty => {
                self.print(&format!("\n{title} group '{id}' has no active members."))
            }
            _ => self.print(&format!("\nWarning: {title} group '{id}' is rebalancing.")),
        }
    }

    pub(super) fn host_of(&self, member: &Member) -> String {
        format!("/{}", self.world.host(member.host).name)
    }

    pub(super) fn coordinator_of(&self, group: &GroupDescription) -> String {
        let host = self.world.node(group.coordinator).map_or("", |host| &host.name);
        format!("{host}:9092  ({})", group.coordinator)
    }
}

/// `orders:0,1;payments:0`
pub(super) fn assignment_text(partitions: &[TopicPartition]) -> String {
    let topic = |alike: &[TopicPartition]| {
        let indexes: Vec<_> = alike.iter().map(|partition| partition.partition).collect();
        format!("{}:{}", alike[0].topic, id_list(&indexes))
    };
    let topics: Vec<_> =
        partitions.chunk_by(|one, next| one.topic == next.topic).map(topic).collect();
    if topics.is_empty() { MISSING.into() } else { topics.join(";") }
}

pub(super) fn list(console: &mut Console, family: Family, flags: &Flags) -> Outcome {
    let fits = |flag, value: &str| {
        let wanted = flags.value(flag).unwrap_or("");
        wanted.is_empty() || wanted.split(',').any(|one| one.trim().eq_ignore_ascii_case(value))
    };
    let mut rows = vec![titles(&["GROUP", "TYPE", "STATE"])];
    for group in console.list_groups(family)? {
        let (protocol, state) = (group.metadata.protocol.name(), group.state.name());
        if fits("type", protocol) && fits("state", state) {
            rows.push(vec![group.id.to_string(), protocol.into(), state.into()]);
        }
    }
    let widest = column_widths(&rows)[0].max(15);
    let has_columns = flags.has("type") || flags.has("state");
    for mut row in rows.into_iter().skip(usize::from(!has_columns)) {
        for (column, flag) in [(2, "state"), (1, "type")] {
            if !flags.has(flag) {
                row.remove(column);
            }
        }
        let widths = if family == Family::Share { [widest, 0, 0] } else { [widest + 10, 20, 20] };
        let widths = widths.map(|width| width * usize::from(has_columns));
        console.print(&padded(&row, &widths, " "));
    }
    Ok(())
}

pub(super) fn delete(console: &mut Console, family: Family, flags: &Flags) -> Outcome {
    let (word, mut deleted, mut failures) = (family.word(), Vec::new(), Vec::new());
    for group in console.chosen_groups(family, flags, "delete")? {
        match delete_one(console, family, &group)? {
            None => deleted.push(format!("'{group}'")),
            Some(why) => {
                failures.push(format!("* Group '{group}' could not be deleted due to: {why}"))
            }
        }
    }
    let deleted = deleted.join(", ");
    if failures.is_empty() {
        console.print(&format!("Deletion of requested {word} groups ({deleted}) was successful."));
        return Ok(());
    }
    console.print_error(&format!("Deletion of some {word} groups failed:"));
    console.print(&failures.join("\n"));
    if !deleted.is_empty() {
        console.print(&format!("\nThese {word} groups were deleted successfully: {deleted}"));
    }
    Ok(())
}

/// Returns why the group was not deleted. The share groups' tool checks before it asks.
fn delete_one(console: &mut Console, family: Family, id: &Text) -> Outcome<Option<Exception>> {
    if family == Family::Share {
        let Some(group) = console.find_group(id)?.filter(|group| family.includes(group)) else {
            return Ok(Some(Exception::illegal_argument(format!(
                "Group '{id}' is not a share group."
            ))));
        };
        if group.state != GroupState::Empty {
            let message = format!("Share group '{id}' is not EMPTY.");
            return Ok(Some(Exception::new(ErrorCode::NonEmptyGroup, message)));
        }
    }
    let refusal = console.ask_group(id, GroupCall::DeleteGroups)?.err();
    Ok(refusal.map(|error| Exception::from_api(&error.into())))
}
