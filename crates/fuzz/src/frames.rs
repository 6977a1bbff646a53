//! Sends a served cluster one frame of Kafka's wire protocol.

use highwater_serve::Sandbox;
use highwater_session::Session;
use highwater_session::served::Message;

/// Its one broker leads and coordinates everything, so that no request is turned away early.
pub const SCENE: &str = "cluster brokers=1 controllers=1 offsets.topic.replication.factor=1 \
        transaction.state.log.replication.factor=1 transaction.state.log.min.isr=1
    topic orders partitions=3 replicas=1
    producer till topic=orders transactional.id=till
    consumer app topics=orders
    wait until members app == 1";
/// Enough for the controller to commit a change, and for the broker to apply it.
const PATIENCE_MS: u64 = 200;

/// Returns whether the frame was answered.
pub fn check(scene: &Session, frame: &[u8]) -> bool {
    let sandbox = Sandbox::of(scene.clone()).with_page();
    let mut client = sandbox.connect("fuzzer", 1);
    let sent = client.send_frame(with_right_checksum(frame).into());
    let answer = sent.and_then(|()| client.receive_frame(PATIENCE_MS));
    drop(client);
    sandbox.wait(PATIENCE_MS);
    assert!(sandbox.session().violations().is_empty(), "the request broke an invariant");
    assert!(Message::decode(&sandbox.take_message()).is_some(), "a page could not follow");
    matches!(answer, Ok(Some(_)))
}

/// Corrects the checksum of the last thing that looks like a record batch. Otherwise no changed
/// batch would get as far as being decompressed and read.
fn with_right_checksum(frame: &[u8]) -> Vec<u8> {
    // A batch begins with its offset, which is 0, its length, an epoch and the format's number, 2.
    const LENGTH: usize = 8;
    const MAGIC: usize = 16;
    const CHECKED: usize = 21;
    let mut frame = frame.to_vec();
    let is_batch = |start: &[u8]| start[..LENGTH] == [0; LENGTH] && start[MAGIC] == 2;
    let Some(at) = frame.windows(CHECKED).rposition(is_batch) else { return frame };
    let length = u32::from_be_bytes(frame[at + LENGTH..][..4].try_into().expect("four bytes"));
    if let Some(checked) = frame.get(at + CHECKED..at + LENGTH + 4 + length as usize) {
        let checksum = crc_fast::crc32_iscsi(checked);
        frame[at + MAGIC + 1..at + CHECKED].copy_from_slice(&checksum.to_be_bytes());
    }
    frame
}
