// The English templates in the source, and their translations in locales/.
import { readFileSync, readdirSync } from "node:fs";

const ROOT = new URL("../../", import.meta.url);
const TEMPLATE = /\b(?:t!|phrase|translate)\(\s*"((?:[^"\\]|\\[^])*)"/g;

function* files(folder, extension) {
  for (const name of readdirSync(new URL(folder, ROOT), { recursive: true }).sort()) {
    if (name.endsWith(extension)) yield [folder + name, readFileSync(new URL(folder + name, ROOT), "utf8")];
  }
}

function unescaped(literal) {
  const joined = literal
    .replace(/\\\n\s*/g, "")
    .replace(/\\u\{(\w+)\}/g, (_, code) => String.fromCodePoint(parseInt(code, 16)));
  return JSON.parse(`"${joined.replaceAll("\\'", "'").replaceAll("\n", "\\n")}"`);
}

/** Each template, and the first file that has it. */
export function templates() {
  const found = new Map();
  const crates = ["wording", "syntax", "session", "analysis", "import"].map((name) => `crates/${name}/src/`);
  for (const folder of [...crates, "src/"]) {
    for (const [path, text] of files(folder, ".rs")) {
      const code = text.split(/#\[cfg\(test\)\]\s*mod \w+ \{/)[0].replace(/^\s*(\/\/|\/?\*\s).*/gm, "");
      const literals = [...code.matchAll(TEMPLATE)].map(([, literal]) => literal).filter(Boolean);
      for (const template of literals.map(unescaped)) if (!found.has(template)) found.set(template, path);
    }
  }
  return found;
}

export function translations() {
  return [...files("locales/ja/", ".json")].flatMap(([path, text]) =>
    Object.entries(JSON.parse(text)).map(([english, japanese]) => ({ english, japanese, path })),
  );
}

/** The places that show a value, with `{}` numbered, and those that only choose a plural. */
export function places(template) {
  let unnumbered = 0;
  const all = [...template.replaceAll("{{", "").matchAll(/\{(\w*)(\|[^}]*)?\}/g)];
  const names = (list) => [...new Set(list.map(([, name]) => name || String(unnumbered++)))].sort();
  return { values: names(all.filter(([, , forms]) => !forms)), plurals: names(all.filter(([, , forms]) => forms)) };
}
