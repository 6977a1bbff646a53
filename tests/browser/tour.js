// One eventful run, and every panel over it, for checks that apply to all of them.
import { translations } from "../strings/templates.js";
import { endOf, expect, linkTo } from "./playground.js";

export const EVENTFUL = `cluster latency=20ms racks=a,b,c
topic orders assignment=1:2:3,2:3:1 min.insync.replicas=2
producer shop topic=orders acks=1 rate=4/s
consumer bill1 topics=orders group.id=billing auto.offset.reset=earliest
share-consumer pack1 topics=orders group.id=packing
wait 12s
cut b1 b2,b3
send shop 5 partition=0
wait 2s
kill b1
wait 12s
kill bill1
kill b3
wait 2s
`;

export const FEATUREFUL = `cluster brokers=2 controllers=1 racks=a,b replica.selector.class=org.apache.kafka.common.replica.RackAwareReplicaSelector
topic orders assignment=1:2 cleanup.policy=compact segment.ms=1000 min.cleanable.dirty.ratio=0
topic receipts replicas=2
show keys
producer shop topic=orders keys=ann,bob rate=1/s
producer till topic=orders keys=ann transactional.id=till
consumer bill1 topics=orders group.id=billing client.rack=b isolation.level=read_committed auto.offset.reset=earliest
processor job from=orders to=receipts sink=plain auto.offset.reset=earliest
wait 40s
begin till
send till 1
wait 1s
abort till
begin till
send till 1
wait 2s
`;

const japanese = new Map(translations().map((it) => [it.english, it.japanese]));
const say = (language, english) => (language === "ja" ? japanese.get(english) : english);

/** The buttons that open each panel, the panel, and what in it shows that it has been filled. */
const PANELS = [
  [["Scenarios"], "dialog", ".scenarios"],
  [["Your cluster"], ".menu-list:popover-open", ".menu-item"],
  [["More"], ".menu-list:popover-open", ".menu-item"],
  [["Your cluster", "New cluster…"], "dialog", "form"],
  [["Your cluster", "Consumer…"], "dialog", "form"],
  [["Share", "Link or file"], "dialog", ".copy"],
  [["Share", "Embed"], "dialog", "kafka-playground [data-view]"],
  [["Share", "Talk"], "dialog", "form"],
  [["Your cluster", "Import", "Try an example"], "dialog", "[data-verdict]"],
  [["Your cluster", "Export"], "dialog", "select"],
  [["Your cluster", "Failure report"], "dialog", "tbody tr"],
  [["More", "Compare"], "dialog", "form"],
  [["More", "Compare", "Compare rebalance pauses"], "dialog", ".pauses-protocol"],
  [["More", "Sweep"], "dialog", "form"],
  [["More", "Legend"], "dialog", ".legend"],
  [["More", "Log lines"], ".drawer", ".log-lines-row"],
  [["More", "Requests"], ".drawer", ".requests-card"],
  [["More", "Script"], ".drawer", "textarea"],
  [["Console"], ".drawer", "textarea"],
];

/** What to click on the stage for each kind of side panel, and what shows that it has been filled. */
const SIDE_PANELS = [
  ['[data-node="b2"] button >> nth=0', ".inspector-offers"],
  ['[data-node="shop"] button >> nth=0', ".setting"],
  ['[data-group="billing"] button >> nth=0', ".setting"],
  ['[data-controller="c1"]', ".inspector-offers"],
  ['[data-counter="lost"] button', ".why-cause"],
];

export function speak(it, language) {
  return it.page.addInitScript((language) => localStorage.setItem("highwater language", language), language);
}

export async function openEventful(it, language) {
  await speak(it, language);
  await it.openAtEnd(EVENTFUL);
}

/** Puts the eventful run beside itself with acks=all. */
export async function compare(it) {
  await it.page.goto(`./${linkTo(EVENTFUL, endOf(EVENTFUL))}&compare=acks%3Dall`);
  await expect(it.page.locator(".compare [aria-busy=false]")).toHaveCount(2);
}

/** Calls `check` with each panel's name and its selector, while it is open. Esc must close it. */
export async function eachPanel(it, language, check) {
  const { page } = it;
  const visit = async (name, selector, ready) => {
    const panel = page.locator(selector).first();
    await expect(panel.locator(ready).first(), name).toBeVisible();
    await check(name, selector);
    await page.keyboard.press("Escape");
    await expect(panel, name).toBeHidden();
  };
  for (const [clicks, selector, ready] of PANELS) {
    for (const name of clicks) await it.button(say(language, name)).first().click();
    await visit(clicks.at(-1), selector, ready);
  }
  for (const [thing, ready] of SIDE_PANELS) {
    await page.locator(thing).click();
    await visit(thing, ".side", ready);
  }
}

const COURSE = [
  ["#lesson=acks-1-loses&step=2", ".page-main", ".narration-choices"],
  ["#lesson=poll-interval&step=free", ".page-main", ".course-suggestion"],
  ["#challenge=restart-every-broker", ".page-main", ".course-goals"],
  ["#course", "dialog", ".contents-chapters"],
];

/** Calls `check` with each kind of the course's pages, and its selector. */
export async function eachCoursePage(it, language, check) {
  const { page } = it;
  await speak(it, language);
  await it.open();
  for (const [fragment, selector, ready] of COURSE) {
    await page.evaluate((fragment) => (location.hash = fragment), fragment);
    if (ready === ".narration-choices") await it.button(say(language, "Next")).click();
    await expect(page.locator(ready).first()).toBeVisible();
    const pause = it.button(say(language, "Pause"));
    if (await pause.isVisible()) await pause.dispatchEvent("click");
    await check(fragment, selector);
  }
}
