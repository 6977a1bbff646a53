import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

const DOCS = new URL("../docs/", import.meta.url);

test("the manual has each picture that it shows, and shows each that it has", () => {
  const pages = readdirSync(DOCS).filter((file) => file.endsWith(".md"));
  const text = pages.map((page) => readFileSync(new URL(page, DOCS), "utf8")).join();
  const shown = new Set([...text.matchAll(/!\[[^\]]+\]\(pictures\/([^)]+)\)/g)].map(([, file]) => file));
  assert.deepEqual([...shown].sort(), readdirSync(new URL("pictures/", DOCS)).sort());
});
