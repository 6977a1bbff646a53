import assert from "node:assert/strict";
import { test } from "node:test";
import { places, templates, translations } from "./templates.js";

const [wanted, given] = [templates(), translations()];
const lines = (entries) => entries.map(({ path, english }) => `${path}: ${english}`);

test("every template has a translation", () => {
  const translated = new Set(given.filter(({ japanese }) => japanese.trim()).map(({ english }) => english));
  assert.ok(
    wanted.has("Broker {0}") && wanted.has("Close") && wanted.has("{who} starts up."),
    "the source was not read",
  );
  assert.deepEqual(
    lines([...wanted].map(([english, path]) => ({ english, path })).filter(({ english }) => !translated.has(english))),
    [],
  );
});

test("every translation is used, and is given once", () => {
  const seen = new Set();
  assert.deepEqual(
    lines(given.filter(({ english }) => !wanted.has(english) || seen.size === seen.add(english).size)),
    [],
  );
});

test("a translation has its template's places", () => {
  const differs = ({ english, japanese }) => {
    const [from, to] = [places(english), places(japanese)];
    const known = [...from.values, ...from.plurals];
    return (
      from.values.some((name) => !to.values.includes(name)) ||
      [...to.values, ...to.plurals].some((name) => !known.includes(name))
    );
  };
  assert.deepEqual(lines(given.filter(differs)), []);
});

test("a translation keeps the names of configs", () => {
  const configs = (text) => text.match(/\b[a-z]{2,}(\.[a-z]{2,})+\b/g) ?? [];
  assert.deepEqual(
    lines(given.filter(({ english, japanese }) => configs(english).some((name) => !japanese.includes(name)))),
    [],
  );
});
