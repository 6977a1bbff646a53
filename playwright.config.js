// `cargo xtask browser` builds and serves the site, and sets the two variables read here.
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests/browser",
  timeout: 180_000,
  expect: { timeout: 45_000 },
  forbidOnly: true,
  fullyParallel: true,
  // A test spends much of its time waiting for a frame, so one worker for each core leaves room to spare.
  workers: "100%",
  reporter: "list",
  use: {
    actionTimeout: 60_000,
    baseURL: process.env.HIGHWATER_URL,
    viewport: { width: 1440, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] },
  },
});
