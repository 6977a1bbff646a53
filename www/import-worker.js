// Runs the importer's own wasm module, so that long work never holds the page up.
