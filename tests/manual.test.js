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

test("the manual's worked tests are the ones that run", () => {
  const page = readFileSync(new URL("testing-applications.md", DOCS), "utf8");
  const files = { python: "python/test_orders.py", java: "java/src/test/java/example/OrdersTest.java" };
  for (const [language, file] of Object.entries(files)) {
    const source = readFileSync(new URL(`clients/${file}`, import.meta.url), "utf8");
    assert.ok(page.includes(["```" + language, source + "```"].join("\n")), `the page differs from ${file}`);
  }
});
