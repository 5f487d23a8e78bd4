// Starts the clarkcant server in the VS Code at the given address, as a person would, and stays.
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

(async () => {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const page = await (await chromium.launch({ executablePath })).newPage();
  await page.goto(process.argv[2]);
  await page.waitForSelector(".monaco-workbench", { timeout: 120_000 });
  const pick = (text) => page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click({ timeout: 10_000 });
  // The command and the entry appear some time after the window does.
  for (let tries = 1; ; tries++) {
    try {
      await page.keyboard.press("Escape");
      await page.keyboard.press("F1");
      await page.locator(".quick-input-box input").fill(">MCP: List Servers", { timeout: 10_000 });
      await pick("MCP: List Servers");
      await pick("clarkcant");
      await pick("Start Server");
      break;
    } catch (error) {
      if (tries === 8) throw error;
    }
  }
  console.log("started");
})();
