//! Carries one conversation over TCP.

use std::io::ErrorKind;
use std::time::Duration;

use bytes::Bytes;
use futures::stream::FuturesOrdered;
use futures::{FutureExt, SinkExt, StreamExt};
use highwater_engine::ids::NodeId;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec};

use crate::call::{Hangup, Result};
use crate::cluster::SharedCluster;
use crate::conversation::Conversation;
use crate::limits::{PIPELINED_REQUESTS, PRODUCE_REQUEST_BYTES};

/// The default of `connections.max.idle.ms`. After the first request, the broker sees to that.
const FIRST_REQUEST_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) async fn run(cluster: SharedCluster, broker: NodeId, stream: TcpStream) {
    if let Err(Hangup::BadRequest(reason)) = converse(cluster.clone(), broker, stream).await {
        cluster.borrow_mut().complaints.make(format!("closed a connection: {reason}"));
    }
}

async fn converse(cluster: SharedCluster, broker: NodeId, mut stream: TcpStream) -> Result<()> {
    _ = stream.set_nodelay(true);
    if timeout(FIRST_REQUEST_TIMEOUT, stream.peek(&mut [0])).await.is_err() {
        return Ok(());
    }
    let frames = |most| LengthDelimitedCodec::builder().max_frame_length(most).new_codec();
    let (reader, writer) = stream.split();
    let mut requests = FramedRead::new(reader, frames(PRODUCE_REQUEST_BYTES));
    let mut responses = FramedWrite::new(writer, frames(i32::MAX as usize));
    let mut conversation = Conversation::new(cluster.clone(), broker);
    let (mut replies, mut unanswered_bytes) = (FuturesOrdered::new(), 0);
    loop {
        let has_room =
            replies.len() < PIPELINED_REQUESTS && unanswered_bytes < PRODUCE_REQUEST_BYTES;
        tokio::select! {
            // What a broker answered before it died still reaches the client.
            biased;
            Some((reply, bytes)) = replies.next() => {
                unanswered_bytes -= bytes;
                let reply: Result<Option<Bytes>> = reply;
                if let Some(frame) = reply? && responses.send(frame).await.is_err() {
                    return Ok(());
                }
            }
            // An unanswered request learns of the end by itself, in its turn.
            () = conversation.closed(), if replies.is_empty() => return Ok(()),
            frame = requests.next(), if has_room => match frame {
                Some(Ok(frame)) => {
                    let bytes = frame.len();
                    unanswered_bytes += bytes;
                    cluster.borrow_mut().catch_up();
                    let reply = conversation.on_frame(frame.freeze())?;
                    replies.push_back(reply.map(move |reply| (reply, bytes)));
                }
                Some(Err(error)) if error.kind() == ErrorKind::InvalidData => {
                    return Err(Hangup::BadRequest(format!(
                        "a request is over {PRODUCE_REQUEST_BYTES} bytes, or is not Kafka's plaintext protocol"
                    )));
                }
                _ => return Ok(()),
            },
        }
    }
}
