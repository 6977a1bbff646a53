// The frame around the stage.
import { expect, test } from "./playground.js";

const background = (page) => page.locator(".header");

test("pause stops the clock, and step moves it", async ({ playground: it }) => {
  await it.openAtEnd("topic orders\nwait 1s\n");
  const tenths = async () => Number((await it.clock.textContent()).replace(/\D/g, ""));
  const before = await tenths();
  await it.button("Step").dblclick();
  await expect.poll(tenths).toBe(before + 2);
  await it.click("Kill broker 1", "Next event");
  await expect.poll(tenths).toBeGreaterThan(before + 60);
  await expect(it.events).toContainText("fences broker 1");
});

test("the theme follows the system until it is switched, and a reload keeps it", async ({ playground: it, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await it.open();
  await expect(background(page)).toHaveCSS("background-color", "rgb(21, 30, 43)");
  await it.click("More", "Switch between light and dark");
  await expect(background(page)).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await page.reload();
  await expect(background(page)).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("the fidelity page is in the menu", async ({ playground: it, page }) => {
  await it.open();
  await it.click("More");
  const opened = page.waitForEvent("popup");
  await page.getByRole("link", { name: "How true is this?" }).click();
  await expect((await opened).getByRole("main")).toContainText("4.3.1");
});

test("it runs under a strict content security policy, and calls no other host", async ({
  playground: it,
  page,
  baseURL,
}) => {
  const headers = { "content-security-policy": "default-src 'self' 'wasm-unsafe-eval'", "content-type": "text/html" };
  await page.route(baseURL, async (route) => route.fulfill({ response: await route.fetch(), headers }));
  const complaints = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => request.url().startsWith(baseURL) || complaints.push(request.url()));
  await it.open();
  await it.click("Inspect broker 1", "Isolate", "More", "Metrics", "Logs", "More", "Log lines");
  await it.setSpeed("16×");
  await expect(it.fact("orders-0", "leader")).toHaveText("2");
  expect(complaints).toEqual([]);
});

test("the page needs one wasm, and a click counts as soon as there is a button", async ({ playground: it, page }) => {
  const fetched = [];
  page.on("request", (request) => request.url().endsWith(".wasm") && fetched.push(request.url()));
  await page.goto("./", { waitUntil: "commit" });
  await it.click("Kill broker 2", "Console");
  await page.keyboard.type("kill b3\n");
  await expect(it.button("Start broker 3")).toBeVisible();
  expect((await it.script()).match(/^kill .*/gm)).toEqual(["kill b2", "kill b3"]);
  expect(fetched).toHaveLength(1);
});

test("a wasm that does not arrive is reported, and costs no run", async ({ playground: it, page }) => {
  await it.open();
  await it.click("Kill broker 2");
  await page.route("**/*.wasm", (route) => route.fulfill({ status: 503 }));
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("Highwater could not load");
  await page.unroute("**/*.wasm");
  await page.reload();
  await expect(it.button("Start broker 2")).toBeVisible();
});
