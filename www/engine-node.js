/// <reference types="node" />
// Node's fetch cannot read a file, so the wasm is handed over.
import { readFile } from "node:fs/promises";
import { loadWasm, wasmAddress } from "./wasm.js";

await loadWasm(new Uint8Array(await readFile(wasmAddress())));

export { createEngine, ScriptError } from "./engine-core.js";
