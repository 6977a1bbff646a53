import config from "../../playwright.config.js";

const use = { ...config.use, viewport: { width: 1200, height: 640 }, colorScheme: "light" };

export default { ...config, use, testDir: ".", outputDir: "../../test-results", workers: 1, timeout: 600_000 };
