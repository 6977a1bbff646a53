//! Changes to dynamic configs and to feature levels (KIP-584).

use super::Controller;
use crate::config::{
    ConfigKind, Configs, MIN_ISR, is_dynamic, is_known, is_list, validate, validate_group,
};
use crate::errors::{ApiError, ErrorCode, ErrorDetail, FeatureProblem};
use crate::ids::Text;
use crate::kernel::Context;
use crate::metadata::{
    ConfigResource, ELR_VERSION, FEATURES, KRAFT_VERSION, METADATA_VERSION, MetadataRecord,
};
use crate::notes::Decision;
use crate::protocol::ConfigOp;

/// Configs with their new values. A value of `None` deletes the config.
type ConfigChanges = Vec<(Text, Option<Text>)>;

impl Controller {
    /// Works out and checks what IncrementalAlterConfigs asks for.
    pub(super) fn incremental_changes(
        &self,
        resource: &ConfigResource,
        ops: Vec<(Text, ConfigOp)>,
    ) -> Result<ConfigChanges, ApiError> {
        let (kind, current) = (resource.kind(), self.image.configs_of(resource));
        let change = |(name, op): (Text, ConfigOp)| {
            let value = match op {
                ConfigOp::Set(value) => Some(value),
                ConfigOp::Delete => None,
                ConfigOp::Append(items) => Some(edit_list(kind, &current, &name, &items, true)?),
                ConfigOp::Subtract(items) => Some(edit_list(kind, &current, &name, &items, false)?),
            };
            Ok((name, value))
        };
        let changes = ops.into_iter().map(change).collect::<Result<ConfigChanges, ApiError>>()?;
        self.check_config_changes(resource, &changes).map(|()| changes)
    }

    /// The same for AlterConfigs, which deletes each config that it does not name.
    pub(super) fn replacing_changes(
        &self,
        resource: &ConfigResource,
        configs: &Configs,
    ) -> Result<ConfigChanges, ApiError> {
        let current = self.image.configs_of(resource);
        let deleted = current.iter().filter(|(name, _)| configs.get(name).is_none());
        let set = configs.iter().map(|(name, value)| (name.into(), Some(value.into())));
        let changes: ConfigChanges =
            set.chain(deleted.map(|(name, _)| (name.into(), None))).collect();
        self.check_config_changes(resource, &changes).map(|()| changes)
    }

    /// Writes changes that have been checked.
    pub(super) fn alter_configs(
        &mut self,
        ctx: &mut Context,
        resource: ConfigResource,
        mut changes: ConfigChanges,
    ) {
        let topic = match &resource {
            ConfigResource::Topic(topic) => Some(topic.clone()),
            _ => None,
        };
        // For a topic, a value that does not change is left out of the log. For any other resource
        // it is written again.
        let current = self.image.configs_of(&resource);
        changes.retain(|(name, value)| topic.is_none() || current.get(name) != value.as_deref());
        for (name, value) in changes {
            let clears_elr = &*name == MIN_ISR && self.image.elr_enabled();
            let decision = Decision::ConfigChanged {
                resource: resource.clone(),
                name: name.clone(),
                value: value.clone(),
            };
            let cause = ctx.note(decision, &[]);
            self.write(MetadataRecord::Config { resource: resource.clone(), name, value }, cause);
            // An ELR member is known to hold every committed record only under the
            // `min.insync.replicas` that was in force when it left the ISR.
            if clears_elr {
                self.write(MetadataRecord::ClearElr(topic.clone()), None);
            }
        }
    }

    fn check_config_changes(
        &self,
        resource: &ConfigResource,
        changes: &[(Text, Option<Text>)],
    ) -> Result<(), ApiError> {
        let mut configs = self.image.configs_of(resource);
        for (name, value) in changes {
            match value {
                Some(value) => configs.set(name, value),
                None => drop(configs.remove(name)),
            }
        }
        let min_isr = changes
            .iter()
            .find(|(name, _)| &**name == MIN_ISR)
            .filter(|_| self.image.elr_enabled());
        let needs_restart = |name: &&Text| is_known(ConfigKind::Server, name) && !is_dynamic(name);
        let read_only: Vec<Text> =
            changes.iter().map(|(name, _)| name).filter(needs_restart).cloned().collect();
        let (kind, code) = match (resource, min_isr) {
            (ConfigResource::Topic(topic), _) if !self.image.topics.contains_key(topic) => {
                return Err(ErrorCode::UnknownTopicOrPartition
                    .with(ErrorDetail::UnknownTopic(topic.clone())));
            }
            (ConfigResource::Topic(_), _) => (ConfigKind::Topic, ErrorCode::InvalidConfig),
            (ConfigResource::Group(_), _) => {
                return validate_group(&self.spec.configs, &configs)
                    .map_err(|error| ErrorCode::InvalidConfig.with(ErrorDetail::Config(error)));
            }
            _ if !read_only.is_empty() => {
                return Err(ErrorCode::InvalidRequest.with(ErrorDetail::NotDynamic(read_only)));
            }
            (ConfigResource::Broker(_), Some(_)) => {
                return Err(ErrorCode::InvalidConfig.with(ErrorDetail::BrokerMinIsrWithElr));
            }
            (ConfigResource::Cluster, Some((_, None))) => {
                return Err(ErrorCode::InvalidConfig.with(ErrorDetail::ClusterMinIsrRemovalWithElr));
            }
            _ => (ConfigKind::Server, ErrorCode::InvalidRequest),
        };
        validate(kind, &configs).map_err(|error| code.with(ErrorDetail::Config(error)))
    }

    /// Writes a new cluster's first records, which set each feature to its highest level.
    /// `kraft.version` is left out, because the Raft client keeps it.
    pub(super) fn bootstrap_features(&mut self) {
        if self.image.features.is_empty() {
            for feature in FEATURES.iter().filter(|feature| feature.name != KRAFT_VERSION) {
                self.write(
                    MetadataRecord::FeatureLevel { name: feature.name, level: feature.max },
                    None,
                );
            }
            self.pin_min_isr();
        }
    }

    /// Sets a cluster-wide `min.insync.replicas` if there is none, and removes each broker's own.
    /// The ELR is safe only if the controller and every broker use the same value.
    fn pin_min_isr(&mut self) {
        if self.image.configs_of(&ConfigResource::Cluster).get(MIN_ISR).is_none() {
            let value = Some(self.spec.configs.effective(ConfigKind::Server, MIN_ISR).into());
            self.write(
                MetadataRecord::Config {
                    resource: ConfigResource::Cluster,
                    name: MIN_ISR.into(),
                    value,
                },
                None,
            );
        }
        let overrides = self.image.configs.iter().filter(|(resource, configs)| {
            matches!(resource, ConfigResource::Broker(_)) && configs.get(MIN_ISR).is_some()
        });
        for resource in overrides.map(|(resource, _)| resource.clone()).collect::<Vec<_>>() {
            self.write(
                MetadataRecord::Config { resource, name: MIN_ISR.into(), value: None },
                None,
            );
        }
    }

    /// Checks that a feature may move to `level`. Returns its name, or `None` if there is nothing
    /// to change.
    pub(super) fn check_feature_update(
        &self,
        ctx: &Context,
        name: &Text,
        level: i16,
        downgrade: bool,
    ) -> Result<Option<&'static str>, ApiError> {
        let feature = FEATURES.iter().find(|feature| feature.name == &**name);
        let (min, max) = feature.map_or((0, 0), |feature| (feature.min, feature.max));
        let current = if &**name == KRAFT_VERSION {
            ctx.disk.raft.kraft_version()
        } else {
            self.image.feature_level(name)
        };
        let problem = if !(min..=max).contains(&level) {
            FeatureProblem::Unsupported { min, max }
        } else if level < current && !downgrade {
            FeatureProblem::DowngradeNotRequested
        } else if level > current && downgrade {
            FeatureProblem::DowngradeToNewer
        } else if level < current && [KRAFT_VERSION, METADATA_VERSION].contains(&&**name) {
            FeatureProblem::CannotDowngrade
        } else {
            return Ok(feature.map(|feature| feature.name).filter(|_| level != current));
        };
        Err(ErrorCode::InvalidUpdateVersion.with(ErrorDetail::Feature {
            name: name.clone(),
            level,
            problem,
        }))
    }

    pub(super) fn set_feature(&mut self, ctx: &mut Context, name: &'static str, level: i16) {
        let cause = ctx.note(Decision::FeatureChanged { name, level }, &[]);
        self.write(MetadataRecord::FeatureLevel { name, level }, cause);
        if name == ELR_VERSION && level > 0 {
            self.pin_min_isr();
        }
    }
}

/// A list's value with these items added or taken out. One that is not set starts from Kafka's
/// default, whatever the brokers' own is.
fn edit_list(
    kind: ConfigKind,
    current: &Configs,
    name: &Text,
    items: &str,
    appending: bool,
) -> Result<Text, ApiError> {
    if !is_list(kind, name) {
        return Err(ErrorCode::InvalidConfig
            .with(ErrorDetail::NotAList { config: name.clone(), appending }));
    }
    let mut list: Vec<&str> =
        current.effective(kind, name).split(',').filter(|it| !it.is_empty()).collect();
    for item in items.split(',') {
        if !appending {
            list.retain(|it| *it != item);
        } else if !list.contains(&item) {
            list.push(item);
        }
    }
    Ok(list.join(",").into())
}
