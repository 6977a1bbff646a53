//! Links the page into a wasm module, which exports all that the page's `api` does.
//!
//! The page's own crate is a library, for its tests. Cargo would not optimise it at link time if it
//! were a wasm module as well.

use highwater_web as _;
