//! Ids of clusters, topics and directories, in the base64 form that Kafka prints.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use highwater_engine::ids::Uuid;

pub fn uuid_text(id: Uuid) -> String {
    URL_SAFE_NO_PAD.encode([id.0.to_be_bytes(), id.1.to_be_bytes()].as_flattened())
}

pub(crate) fn parse_uuid(text: &str) -> Option<Uuid> {
    let bits = u128::from_be_bytes(URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok()?);
    Some(Uuid((bits >> 64) as u64, bits as u64))
}
