//! The requests that a broker answers from its own copy of the metadata, which may be stale.

use std::rc::Rc;

use super::Broker;
use crate::errors::ErrorCode;
use crate::ids::{Text, is_internal_topic, is_legal_topic_name};
use crate::kernel::Context;
use crate::metadata::{ConfigResource, FEATURES, KRAFT_VERSION, MetadataImage, TopicImage};
use crate::protocol::{
    ConfigLayers, FeaturesDescription, MetadataRequest, MetadataResponse, NewTopic, Response,
};
use crate::roles::coordinator::find_coordinator;

impl Broker {
    /// Answers a Metadata request. A missing topic may be created, but is reported as unknown until
    /// the metadata log brings it.
    pub(super) fn describe_topics(
        &mut self,
        ctx: &Context,
        image: &MetadataImage,
        request: MetadataRequest,
    ) -> Response {
        let may_create = request.allow_auto_topic_creation && self.spec.settings.auto_create_topics;
        let names = request.topics.unwrap_or_else(|| image.topics.keys().cloned().collect());
        let topics = names
            .into_iter()
            .map(|name| (name.clone(), self.describe_topic(ctx, image, name, may_create)))
            .collect();
        let unfenced = image.brokers.iter().filter(|(_, registration)| !registration.fenced);
        let brokers =
            unfenced.map(|(&broker, registration)| (broker, registration.rack.clone())).collect();
        Response::Metadata(MetadataResponse { brokers, topics })
    }

    fn describe_topic(
        &mut self,
        ctx: &Context,
        image: &MetadataImage,
        name: Text,
        may_create: bool,
    ) -> Result<Rc<TopicImage>, ErrorCode> {
        if let Some(topic) = image.topics.get(&name) {
            return Ok(topic.clone());
        }
        if !is_legal_topic_name(&name) {
            return Err(ErrorCode::InvalidTopic);
        }
        if may_create && !is_internal_topic(&name) {
            self.forwarding.auto_create(ctx, NewTopic { name, ..NewTopic::default() });
        }
        Err(ErrorCode::UnknownTopicOrPartition)
    }

    /// Answers FindCoordinator, and asks for the internal topic to be created if it is missing.
    pub(super) fn find_coordinator(
        &mut self,
        ctx: &Context,
        image: &MetadataImage,
        topic: &str,
        key: &str,
    ) -> Response {
        match find_coordinator(image, &self.spec.configs, topic, key) {
            Ok(Some(coordinator)) => return Response::FindCoordinator(coordinator),
            Ok(None) => {}
            Err(missing) => self.forwarding.auto_create(ctx, missing),
        }
        ErrorCode::CoordinatorNotAvailable.into()
    }

    pub(super) fn describe_configs(
        &self,
        image: &MetadataImage,
        resource: &ConfigResource,
    ) -> Response {
        if matches!(resource, ConfigResource::Topic(topic) if !image.topics.contains_key(topic)) {
            return ErrorCode::UnknownTopicOrPartition.into();
        }
        let (own, cluster) =
            (image.configs_of(resource), image.configs_of(&ConfigResource::Cluster));
        Response::DescribeConfigs(Box::new(ConfigLayers {
            own,
            cluster,
            server: self.spec.configs.clone(),
        }))
    }
}

pub(super) fn describe_cluster(image: &MetadataImage) -> Response {
    Response::DescribeCluster(image.brokers.iter().map(|(&id, it)| (id, it.clone())).collect())
}

pub(super) fn list_config_resources(image: &MetadataImage) -> Response {
    let groups = image.configs.iter().filter(|(resource, configs)| {
        matches!(resource, ConfigResource::Group(_)) && !configs.is_empty()
    });
    let groups = groups.map(|(resource, _)| resource.clone());
    let brokers = image.brokers.keys().copied().map(ConfigResource::Broker);
    let topics = image.topics.keys().cloned().map(ConfigResource::Topic);
    Response::ListConfigResources(groups.chain(brokers).chain(topics).collect())
}

pub(super) fn describe_features(ctx: &Context, image: &MetadataImage) -> Response {
    let level = |name| {
        if name == KRAFT_VERSION {
            ctx.disk.raft.kraft_version()
        } else {
            image.feature_level(name)
        }
    };
    let levels = FEATURES.iter().map(|feature| (feature, level(feature.name))).collect();
    Response::DescribeFeatures(FeaturesDescription { epoch: image.end_offset - 1, levels })
}
