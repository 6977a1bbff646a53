//! `kafka-configs.sh`, for the quotas of users and client ids.

use highwater_engine::actions::Route;
use highwater_engine::config::Configs;
use highwater_engine::metadata::{
    ClientQuotas, EntityName, Quota, QuotaChange, QuotaEntity, QuotaKey, QuotaValue,
};
use highwater_engine::protocol::{AdminRequest, Request, Response};
use highwater_syntax::quote;

use super::text::java_decimal;
use super::{Console, EarlyReturn, Flags, Outcome};
use crate::{RefusalReason, Warning};

const USERS: &str = "users";
const CLIENTS: &str = "clients";
const SCRAM_MECHANISMS: [&str; 2] = ["SCRAM-SHA-256", "SCRAM-SHA-512"];

/// The entities that the flags choose. The tool pairs each type with the name in the same place,
/// and an empty name is the default.
pub(super) struct Selection<'a> {
    types: Vec<&'a str>,
    names: Vec<&'a str>,
}

impl<'a> Selection<'a> {
    /// None unless the flags choose users, clients or both, and nothing else.
    pub(super) fn of(flags: &Flags<'a>, types: &[&'a str]) -> Option<Self> {
        let mut names: Vec<_> = flags.values_among(&["entity-name", "entity-default"]).collect();
        let specific = ["client", "user", "client-defaults", "user-defaults"];
        names.extend(specific.into_iter().filter_map(|flag| flags.value(flag)));
        let is_of_quotas = types.iter().all(|it| [USERS, CLIENTS].contains(it));
        (is_of_quotas && !types.is_empty()).then(|| Self { types: types.to_vec(), names })
    }

    fn name_of(&self, kind: &str) -> Option<EntityName> {
        Some(match *self.names.get(self.types.iter().position(|it| *it == kind)?)? {
            "" => EntityName::Default,
            name => EntityName::Named(name.into()),
        })
    }

    /// A type without a name matches every entity of that type.
    fn matches(&self, entity: &QuotaEntity) -> bool {
        [(USERS, &entity.user), (CLIENTS, &entity.client_id)].into_iter().all(|(kind, part)| {
            part.is_some() == self.types.contains(&kind)
                && self.name_of(kind).is_none_or(|name| Some(&name) == part.as_ref())
        })
    }

    pub(super) fn has_names(&self) -> bool {
        !self.names.is_empty()
    }
}

fn all_quotas<'a>(console: &mut Console<'a>) -> Outcome<&'a ClientQuotas> {
    match console.call(Route::AnyBroker, Request::DescribeClientQuotas)? {
        Response::DescribeClientQuotas(quotas) => Ok(quotas),
        _ => Err(EarlyReturn::unexpected()),
    }
}

pub(super) fn describe(console: &mut Console, selection: &Selection) -> Outcome {
    if selection.names.len() > selection.types.len() {
        return Err(EarlyReturn::exit("More entity names specified than entity types"));
    }
    let quotas = all_quotas(console)?.iter().filter(|quota| selection.matches(&quota.entity));
    for own in quotas.collect::<Vec<_>>().chunk_by(|one, next| one.entity == next.entity) {
        let QuotaEntity { user, client_id } = &own[0].entity;
        let part = |(kind, name): (&str, &Option<EntityName>)| {
            Some(match name.as_ref()? {
                EntityName::Named(name) => format!("{kind} '{name}'"),
                EntityName::Default => format!("the default {kind}"),
            })
        };
        let parts = [("user-principal", user), ("client-id", client_id)].into_iter();
        let whose = parts.filter_map(part).collect::<Vec<_>>().join(", ");
        let entry = |quota: &&Quota| {
            let value: f64 = quota.value.to_string().parse().unwrap_or_default();
            format!("{}={}", quota.key.name(), java_decimal(value))
        };
        let entries = own.iter().map(entry).collect::<Vec<_>>().join(", ");
        console.print(&format!("Quota configs for {whose} are {entries}"));
    }
    Ok(())
}

pub(super) fn alter(
    console: &mut Console,
    selection: &Selection,
    added: &Configs,
    deleted: &[&str],
) -> Outcome {
    if selection.names.len() != selection.types.len() {
        return Err(EarlyReturn::exit("An entity name must be specified for every entity type"));
    }
    let added_names: Vec<_> = added.iter().map(|(name, _)| name).collect();
    let added_keys = keys(selection, &added_names, ("added", "Set"))?;
    let deleted_keys = keys(selection, deleted, ("deleted", "ArrayBuffer"))?;
    let entity =
        QuotaEntity { user: selection.name_of(USERS), client_id: selection.name_of(CLIENTS) };
    let change = |key, value| QuotaChange { entity: entity.clone(), key, value };
    let mut changes = Vec::new();
    for (&key, (name, text)) in added_keys.iter().zip(added.iter()) {
        changes.push(change(key, Some(parse_value(name, text)?)));
    }
    changes.extend(deleted_keys.iter().map(|&key| change(key, None)));
    let unenforced = added_keys.iter().filter(|key| !key.is_byte_rate());
    console.warnings.extend(unenforced.map(|key| Warning::NotModelled(key.name().into())));

    let request = AdminRequest::AlterClientQuotas(changes);
    console.intend(&request);
    let current = all_quotas(console)?;
    let unset = deleted_keys.iter().filter(|&&key| current.get(&entity, key).is_none());
    let unset: Vec<_> = unset.map(|key| key.name()).collect();
    if !unset.is_empty() {
        return Err(EarlyReturn::Exit(format!("Invalid config(s): {}", unset.join(","))));
    }
    console.call(Route::AnyBroker, request.into())?;
    console.print(&match (selection.types[0], selection.names[0]) {
        (kind, "") => format!("Completed updating default config for {kind} in the cluster."),
        (kind, name) => {
            format!("Completed updating config for {} {name}.", kind.trim_end_matches('s'))
        }
    });
    Ok(())
}

/// The quotas that these names stand for. The refusal has a verb, and Scala's name for the list.
fn keys(
    selection: &Selection,
    names: &[&str],
    (verb, list): (&str, &str),
) -> Outcome<Vec<QuotaKey>> {
    let is_of_users = selection.types == [USERS];
    if let Some(scram) = names.iter().find(|name| is_of_users && SCRAM_MECHANISMS.contains(name)) {
        return Err(RefusalReason::NotModelled((*scram).into()).into());
    }
    let unknown: Vec<_> =
        names.iter().copied().filter(|it| QuotaKey::named(it).is_none()).collect();
    if unknown.is_empty() {
        return Ok(names.iter().copied().filter_map(QuotaKey::named).collect());
    }
    let (kinds, whose) =
        if is_of_users { ("quota and SCRAM credential", USERS) } else { ("quota", CLIENTS) };
    Err(EarlyReturn::Exit(format!(
        "Only {kinds} configs can be {verb} for '{whose}' using --bootstrap-server. Unexpected \
         config names: {list}({})",
        unknown.join(", ")
    )))
}

/// Java reads the value as a double, so `1e6` and `1024.0` will do.
fn parse_value(name: &str, text: &str) -> Outcome<QuotaValue> {
    let number = text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text).parse::<f64>();
    let number = number.ok().filter(|number| number.is_finite()).ok_or_else(|| {
        EarlyReturn::Exit(format!("Cannot parse quota configuration value for {name}: {text}"))
    })?;
    let fraction = (number.fract() * QuotaValue::ONE as f64).round() as i128;
    let millionths = (number as i128).saturating_mul(QuotaValue::ONE).saturating_add(fraction);
    Ok(QuotaValue { millionths })
}

/// The line that changes an entity's quotas in the background, as with `--delete-config NAME`.
pub fn alter_quota_line(entity: &QuotaEntity, change: &str) -> String {
    let flags = |kind: &str, name: &Option<EntityName>| match name {
        None => String::new(),
        Some(EntityName::Default) => format!(" --entity-type {kind} --entity-default"),
        Some(EntityName::Named(name)) => {
            format!(" --entity-type {kind} --entity-name {}", quote(name))
        }
    };
    let (user, client) = (flags("users", &entity.user), flags("clients", &entity.client_id));
    format!("kafka-configs.sh --alter{user}{client} {change} &")
}
