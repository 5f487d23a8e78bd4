// What the package checks and the long-turn check share.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("..", import.meta.url));

const scratchRoot = mkdtempSync(join(tmpdir(), "clarkcant ci "));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true }));

// scratch makes an empty folder outside the checkout, with spaces in its path.
export function scratch() {
  return mkdtempSync(join(scratchRoot, "a folder "));
}

// bare gives process options with none of the user's settings, and no PATH.
export function bare(env = {}) {
  return { cwd: scratch(), env: { HOME: scratch(), ...env } };
}

// run returns a command's stdout, and throws unless it exits 0.
export function run(command, args, options = {}) {
  return execFileSync(command, args, { encoding: "utf8", timeout: 600_000, ...options });
}

// withSandbox serves a practice node on a free loopback port while use({url, token}) runs.
export async function withSandbox(binary, use) {
  const sandbox = spawn(binary, ["sandbox"], { ...bare(), stdio: ["ignore", "pipe", "ignore"] });
  try {
    const exported = {};
    for await (const line of createInterface({ input: sandbox.stdout })) {
      const [, name, value] = line.match(/^export (\w+)=(.+)$/);
      exported[name] = value;
      const { CLARKCANT_URL: url, CLARKCANT_TOKEN: token } = exported;
      if (url && token) return await use({ url, token });
    }
    throw new Error("clarkcant sandbox ended without printing its address");
  } finally {
    sandbox.kill();
  }
}
