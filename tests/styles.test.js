import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

const FOLDER = new URL("../www/styles/", import.meta.url);

/** The class that each selector starts with, for the rules that are inside no other rule. */
function styledClasses(css) {
  const [open, classes] = [[], []];
  for (const [, prelude, brace] of css.replace(/\/\*[^]*?\*\//g, "").matchAll(/([^{};]*)([{};])/g)) {
    if (brace === "}") open.pop();
    if (brace !== "{") continue;
    if (open.every((outer) => outer.startsWith("@")) && !/^\s*(@|from|to|\d)/.test(prelude)) {
      const selectors = prelude.replace(/\([^]*?\)/g, "").split(",");
      classes.push(...selectors.map((selector) => /^\s*\.([\w-]+)/.exec(selector)?.[1] ?? selector.trim()));
    }
    open.push(prelude.trim());
  }
  return classes;
}

test("each sheet styles only classes that are named for it, so that no two components' classes collide", () => {
  const sheets = readdirSync(FOLDER).filter((file) => file !== "base.css");
  const strays = sheets.flatMap((file) => {
    const own = new RegExp(`^${file.replace(".css", "")}(-|$)`);
    const classes = styledClasses(readFileSync(new URL(file, FOLDER), "utf8"));
    assert.ok(classes.length > 0, `${file} was not read`);
    return classes.filter((name) => !own.test(name)).map((name) => `${file}: ${name}`);
  });
  assert.deepEqual(strays, []);
});
