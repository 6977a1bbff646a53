// The course keeps its words apart from the interface's, and they are checked here.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";

const at = (path) => new URL(`../../${path}`, import.meta.url);
const read = (path) => readFileSync(at(path), "utf8");
const contents = JSON.parse(read("lessons/course.json"));
const scripts = [
  ...contents.chapters.flatMap(({ lessons }) => lessons),
  ...contents.challenges.map(({ name }) => `challenges/${name}`),
  ...contents.drills.map((name) => `drills/${name}`),
];
const JAPANESE = /[ぁ-ヿ一-鿿]/;

/** What a learner reads: the title, and everything in double quotes on a line that tells or asks. */
function textsOf(path) {
  const script = read(path).replace(/\\\r?\n/g, "");
  const told = script
    .match(/^(say|ask|scene|cause|decoy|goal|forfeit|drill) .*/gm)
    .flatMap((line) => [...line.matchAll(/"([^"]*)"/g)].map(([, text]) => text));
  return [/^# (.*)/.exec(script)[1], ...told];
}

const courseTexts = [
  ...contents.chapters.map(({ title }) => title),
  ...contents.challenges.flatMap(({ rules, goals, forfeits = [] }) => [
    rules,
    ...[...goals, ...forfeits].map(({ text }) => text),
  ]),
];
/** A figure shows no title. */
const articleTexts = readdirSync(at("www/examples"))
  .filter((file) => /^article-.*\.hw$/.test(file))
  .flatMap((file) => textsOf(`www/examples/${file}`).slice(1));
const configsIn = (text) => (text.match(/\b[a-z]{2,}(\.[a-z]{2,})+\b/g) ?? []).filter((name) => !name.endsWith(".sh"));
const linesIn = (text) => text.match(/\[.+?\]/g) ?? [];

for (const [name, path, texts] of [
  ["course", "lessons/ja/course.json", courseTexts],
  ...scripts.map((name) => [name, `lessons/ja/${name}.json`, textsOf(`lessons/${name}.hw`)]),
  ["the example talk", "www/examples/talk.ja.json", textsOf("www/examples/talk.hw")],
  ["the example article", "www/examples/article.ja.json", articleTexts],
]) {
  test(`${name} has its Japanese`, () => {
    const translation = JSON.parse(read(path));
    assert.deepEqual(Object.keys(translation).sort(), [...new Set(texts)].sort());
    for (const [english, japanese] of Object.entries(translation)) {
      if (english.includes(" ")) assert.match(japanese, JAPANESE);
      assert.deepEqual(
        configsIn(english).filter((config) => !japanese.includes(config)),
        [],
        japanese,
      );
      assert.deepEqual(linesIn(japanese), linesIn(english));
    }
  });
}
