// The package's `engine` entry, for browsers.
export { createEngine, ScriptError } from "./engine-core.js";
