import AxeBuilder from "@axe-core/playwright";

/** An accessibility check of `page`, to be narrowed and then analyzed. */
export async function axeOn(page) {
  // Left to itself, it sends its megabyte of source to the page twice for every check.
  const hasAxe = await Promise.all(page.frames().map((frame) => frame.evaluate(() => "axe" in window)));
  const axeSource = hasAxe.every(Boolean) ? "// Already loaded." : undefined;
  return new AxeBuilder({ page, axeSource }).setLegacyMode();
}
