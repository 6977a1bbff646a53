//! Containers that are cheap to clone, iterate in one order everywhere, and compile small.

mod chunked;
mod numbered;
mod offset_runs;
mod sorted;

use std::rc::Rc;

pub use chunked::Chunked;
pub use numbered::Numbered;
pub use offset_runs::OffsetRuns;
pub use sorted::{SortedMap, SortedSet};

/// Adds to a chunk that never holds more than `limit`. A copy's room would otherwise double past
/// that.
fn push_within<T: Clone>(chunk: &mut Rc<Vec<T>>, item: T, limit: usize) {
    let items = Rc::make_mut(chunk);
    if items.len() == items.capacity() {
        items.reserve_exact(items.len().min(limit - items.len()));
    }
    items.push(item);
}
