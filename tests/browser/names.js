const NUMBERS = String.raw`(\d+(?:(?:, | and | or | to )\d+\b(?! (?:s|ms|records?)\b))*)`;

/** The partitions, nodes and clients that a caption names, each with a selector for its drawing. */
export function namedIn(caption, scriptSoFar) {
  const scene = scriptSoFar.split(/^scene /m).at(-1);
  const declared = (verbs) => [...scene.matchAll(new RegExp(`^(?:${verbs}) (\\S+)`, "gm"))].map((it) => it[1]);
  const numbered = (noun, letter) => {
    const found = caption.matchAll(new RegExp(`\\b(?:${noun}s? |${letter})${NUMBERS}\\b`, "gi"));
    return [...found].flatMap((it) => it[1].match(/\d+/g));
  };
  const words = caption.match(/[\w-]+/g) ?? [];
  const isPartition = (word) => declared("topic").includes(word.replace(/-\d+$/, "")) && /-\d+$/.test(word);
  const isClient = (word) => declared("producer|consumer|share-consumer|processor").includes(word);
  const broker = (id) => `[data-node="b${id}"]`;
  // c1 is node 101, unless it is a broker too.
  const controller = (id) => `[data-controller="c${id % 100}"], [data-controller="b${id}"]`;
  return [
    ...numbered("broker", "b").map((id) => ({ words: `broker ${id}`, selector: broker(id) })),
    ...numbered("controller", "c").map((id) => ({ words: `controller ${id}`, selector: controller(id) })),
    ...numbered("node", "n").map((id) => ({ words: `node ${id}`, selector: `${broker(id)}, ${controller(id)}` })),
    ...numbered("partition", "p").map((id) => ({ words: `partition ${id}`, selector: `[data-partition$="-${id}"]` })),
    ...words.filter(isPartition).map((name) => ({ words: name, selector: `[data-partition="${name}"]` })),
    ...words.filter(isClient).map((name) => ({ words: name, selector: `[data-node="${name}"]` })),
  ];
}
