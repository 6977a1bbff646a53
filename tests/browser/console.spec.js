// The console's keys and layout, and the script editor. tests/store/console.rs has their logic.
import { expect, runNatively, test } from "./playground.js";

const SCENE = "cluster group.initial.rebalance.delay.ms=0\ntopic events";
const screen = (page) => page.getByRole("log", { name: "Console output" });
const prompt = (page) => page.getByLabel("Script line or Kafka command");
const selection = (field) => field.evaluate((it) => it.value.slice(it.selectionStart, it.selectionEnd));

test("typed lines reach a streaming consumer, which Ctrl+C stops after a step back", async ({
  playground: it,
  page,
}) => {
  await it.open(SCENE);
  await it.type("kafka-console-consumer.sh --topic events --from-beginning --formatter-property print.offset=true");
  await it.type("kafka-console-producer.sh --topic events");
  await expect(page.locator(".console")).toContainText("Each line is a record");
  await it.type("it's <b>one</b>");
  await expect(screen(page)).toContainText("Offset:0\tit's <b>one</b>");
  await it.click("Stop tool");
  await expect(prompt(page)).toBeFocused();
  await expect(page.locator(".console")).toContainText("kafka-console-consumer.sh is running");

  await it.type("wait 1s\nprint brokers cluster");
  await expect(screen(page)).toContainText("brokers cluster = 3");
  await it.click("Pause", "Step back");
  await prompt(page).press("Control+c");
  await expect(screen(page)).toContainText("Processed a total of 1 messages");
  await expect(it.button("Stop tool")).toBeHidden();
  expect(runNatively(await it.script())).toContain("Processed a total of 1 messages");
});

test("Tab completes and then moves on, Up recalls, and Shift+Enter adds a line", async ({ playground: it, page }) => {
  await it.openAtEnd(SCENE);
  await it.type("kil b1");
  await expect(screen(page).getByRole("alert")).toContainText("`kill`");

  await prompt(page).fill("kafka-top --list");
  for (let left = " --list".length; left > 0; left--) await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("Tab");
  await page.keyboard.type("--help");
  await expect(prompt(page)).toHaveValue("kafka-topics.sh --help --list");

  await prompt(page).fill("kill b");
  await page.keyboard.press("Tab");
  await expect(page.locator(".console-advice")).toHaveText("b1 b2 b3");
  await page.keyboard.press("Tab");
  await expect(it.button("Run")).toBeFocused();

  await prompt(page).press("ArrowUp");
  await page.keyboard.press("Shift+Enter");
  await expect(prompt(page)).toHaveValue("kil b1\n");
});

test("the prompt stays in view under long output, and closing the drawer loses nothing", async ({
  playground: it,
  page,
}) => {
  await it.openAtEnd(SCENE);
  await it.type("kafka-configs.sh --topic events --describe --all\nprint brokers cluster");
  const last = screen(page).getByText("brokers cluster = 3");
  await expect(last).toBeInViewport();
  await expect(prompt(page)).toBeInViewport({ ratio: 1 });

  await prompt(page).fill("half typed");
  await it.click("Close the drawer", "Console");
  await expect(prompt(page)).toHaveValue("half typed");
  await expect(last).toBeInViewport();
});

test("the script follows the run until it is edited, and a refused line is selected", async ({
  playground: it,
  page,
}) => {
  await it.openAtEnd(SCENE);
  await it.click("Console", "Script");
  const script = page.getByRole("textbox", { name: "Script", exact: true });
  await it.click("Kill broker 1");
  await expect(script).toHaveValue(/kill b1/);

  await script.fill("# 日本語 😀\ntopik mine\nwait 1s");
  await it.click("Start broker 1");
  await script.press("Control+Enter");
  await expect(page.getByRole("alert")).toContainText("line 2");
  expect(await selection(script)).toBe("topik mine");
  await page.keyboard.type("topic mine");
  await it.click("Run from the start");
  await expect(page.locator('[data-partition="mine-0"]').first()).toBeVisible();
  await expect(page.getByRole("alert")).toBeHidden();

  await script.fill("topic other");
  await it.click("Discard edits");
  await expect(script).toHaveValue(/topic mine/);
});
