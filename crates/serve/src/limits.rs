//! What the server takes at most, so that no client can exhaust the machine.

use highwater_session::MEMORY_LIMIT_BYTES;

const MIB: usize = 1024 * 1024;

/// Over all brokers.
pub const CONNECTIONS: usize = 2_000;
pub const PRODUCE_REQUEST_BYTES: usize = 32 * MIB;
/// Other requests grow many times over when they are decoded.
pub const OTHER_REQUEST_BYTES: usize = MIB;
/// The records of one Produce request, after decompression.
pub const DECOMPRESSED_BYTES: usize = 64 * MIB;
pub const RECORDS_PER_REQUEST: usize = 250_000;
/// A connection is not read while this many of its requests are unanswered.
pub const PIPELINED_REQUESTS: usize = 1_000;
/// A request about many topics or groups asks the broker once for each. This many such parts may be
/// unanswered on one connection.
pub const UNANSWERED_PARTS: usize = 10_000;
/// The bytes of real clients' records, counted once however many replicas hold them.
pub const STORED_BYTES: usize = 1024 * MIB;
/// Records are refused once the model takes this much, which leaves it room to go on.
pub const MODEL_BYTES: u64 = MEMORY_LIMIT_BYTES / 5 * 4;
/// The inputs that are kept for a page to follow.
pub const JOURNAL_BYTES: usize = 256 * MIB;
/// How much of a value the model is given. Real consumers get the whole of it.
pub const MODELLED_VALUE_BYTES: usize = 200;
