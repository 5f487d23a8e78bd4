// Tries the packages in dist/ as a user would, outside the checkout.
import assert from "node:assert/strict";
import { chmodSync, existsSync, openSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { bare, checkout, run, scratch, withSandbox } from "./support.js";

const dist = join(checkout, "dist");
const mcpb = join(checkout, ".ci/node_modules/.bin/mcpb");
const session = join(checkout, "examples/session.jsonl");
const { version, runtime } = readJSON(join(dist, "metadata.json"));
const here = { os: runtime.goos, arch: runtime.goarch };
const targets = ["linux", "darwin", "windows"].flatMap((os) => ["amd64", "arm64"].map((arch) => ({ os, arch })));

function readJSON(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

function jsonLines(text) {
  return text.trim().split("\n").map((line) => JSON.parse(line));
}

function packageName({ os, arch }) {
  return `clarkcant_${version}_${os}_${arch}`;
}

function packagePath(target, extension) {
  return join(dist, `${packageName(target)}.${extension}`);
}

function archivePath(target) {
  return packagePath(target, target.os === "windows" ? "zip" : "tar.gz");
}

function unpackArchive(target) {
  const cwd = scratch();
  const [command, flags] = target.os === "windows" ? ["unzip", "-q"] : ["tar", "-xzf"];
  run(command, [flags, archivePath(target)], { cwd });
  return join(cwd, packageName(target));
}

// unpackBundle drops the run bits, as Claude Desktop is reported to.
function unpackBundle(target) {
  const folder = scratch();
  run(mcpb, ["unpack", packagePath(target, "mcpb"), folder]);
  for (const file of readdirSync(folder)) chmodSync(join(folder, file), 0o600);
  return folder;
}

// launchConfig fills in a bundle's command with the library that Claude Desktop uses.
function launchConfig(folder, userConfig) {
  const manifest = readJSON(join(folder, "manifest.json"));
  return getMcpConfigForManifest({ manifest, extensionPath: folder, systemDirs: {}, userConfig, pathSeparator: "/" });
}

// assertMainJob runs `command args < example`, and wants one result for each request.
function assertMainJob({ command, args = ["mcp", "--sandbox"], env, example = session }) {
  const requests = jsonLines(readFileSync(example, "utf8")).filter((message) => "id" in message);
  assert.ok(requests.some((request) => request.params?.name === "ask_clark"), "the example asks Clark nothing");

  const output = run(command, args, { ...bare(env), stdio: [openSync(example), "pipe", "inherit"] });
  const answers = jsonLines(output).filter((message) => !message.method);
  const ids = (messages) => messages.map((message) => message.id).sort();
  assert.deepEqual(ids(answers), ids(requests));
  for (const answer of answers) assert.ok(answer.result && !answer.result.isError, JSON.stringify(answer));
}

function assertVersion(binary, want) {
  const printed = run(binary, ["--version"], bare());
  assert.ok(printed.includes(want), `want ${want} in: ${printed}`);
}

function assertStaticBuild(binary, { os, arch }) {
  const settings = run("go", ["version", "-m", binary]).split(/\s+/);
  for (const want of [`GOOS=${os}`, `GOARCH=${arch}`, "CGO_ENABLED=0"]) {
    assert.ok(settings.includes(want), `${binary} was not built with ${want}`);
  }
}

// assertManPages wants a page for each command, with every flag that its help lists.
function assertManPages(root) {
  const command = join(root, "usr/bin/clarkcant");
  const names = [...run(command, ["__complete", ""], bare()).matchAll(/^(\S+)\t/gm)].map(([, name]) => name);
  assert.ok(names.includes("ask"), `the commands are ${names}`);
  for (const words of [[], ["connection"], ["node", "add"], ...names.filter((name) => name !== "help").map((name) => [name])]) {
    const file = join(root, "usr/share/man/man1", `${["clarkcant", ...words].join("-")}.1.gz`);
    const page = gunzipSync(readFileSync(file)).toString().replaceAll("\\-", "-");
    for (const [, flag] of run(command, ["help", ...words], bare()).matchAll(/^ +(?:-\w, )?(--[a-z-]+)/gm)) {
      assert.match(page, new RegExp(`^\\\\fB(-\\w, )?${flag}\\b`, "m"), file);
    }
  }
}

test("the main job runs from the archive", () => {
  const folder = unpackArchive(here);
  const command = join(folder, "clarkcant");
  assertMainJob({ command, example: join(folder, "examples/session.jsonl") });
  assertVersion(command, version);
  const completions = { bash: "clarkcant.bash", zsh: "_clarkcant", fish: "clarkcant.fish", powershell: "clarkcant.ps1" };
  for (const [shell, file] of Object.entries(completions)) {
    assert.equal(readFileSync(join(folder, "completions", file), "utf8"), run(command, ["completion", shell], bare()));
  }
});

test("the main job runs from the deb's contents", () => {
  const root = scratch();
  run("dpkg-deb", ["--extract", packagePath(here, "deb"), root]);
  const command = join(root, "usr/bin/clarkcant");
  assertMainJob({ command, example: join(root, "usr/share/doc/clarkcant/examples/session.jsonl") });
  assertVersion(command, version);
  assert.ok(existsSync(join(root, "usr/share/bash-completion/completions/clarkcant")));
  assertManPages(root);
  assert.equal(run("dpkg-deb", ["--field", packagePath(here, "deb"), "Recommends"]).trim(), "poppler-utils");
});

test("the rpm installs, runs the main job, and leaves nothing of its own when erased", () => {
  const root = scratch();
  // Only root may use --root, so anyone can run this with the files relocated instead.
  const rpm = (...args) => run("rpm", ["--dbpath", join(root, "database"), ...args], { cwd: root });
  rpm("--initdb");
  rpm("--install", "--force-debian", "--badreloc", "--relocate", `/usr=${join(root, "usr")}`, packagePath(here, "rpm"));
  assertMainJob({ command: join(root, "usr/bin/clarkcant"), example: join(root, "usr/share/doc/clarkcant/examples/session.jsonl") });
  assertManPages(root);
  assert.equal(rpm("--query", "--recommends", "clarkcant").trim(), "poppler-utils");
  rpm("--erase", "--force-debian", "clarkcant");
  assert.deepEqual(readdirSync(root, { recursive: true }).filter((path) => path.includes("clarkcant")), []);
});

test("the main job runs from the arm64 archive, under qemu", () => {
  const binary = join(unpackArchive({ os: "linux", arch: "arm64" }), "clarkcant");
  assertMainJob({ command: "qemu-aarch64", args: [binary, "mcp", "--sandbox"], env: { PATH: process.env.PATH } });
});

test("the main job runs from the Windows archive, under Wine", () => {
  const binary = join(unpackArchive({ os: "windows", arch: "amd64" }), "clarkcant.exe");
  const env = { ...process.env, XDG_CONFIG_HOME: "C:\\no-settings" };
  assertMainJob({ command: "bash", args: [join(checkout, ".ci/wine"), "--exec", binary, "mcp", "--sandbox"], env });
});

test("the main job runs after git clone and go install", () => {
  const [clone, GOBIN] = [scratch(), scratch()];
  run("git", ["clone", "--quiet", pathToFileURL(checkout).href, clone]);
  // -buildvcs=auto is Go's default, which a machine may have turned off.
  run("go", ["install", "./cmd/clarkcant"], { cwd: clone, env: { ...process.env, GOBIN, GOFLAGS: "-buildvcs=auto" } });
  const command = join(GOBIN, "clarkcant");
  assertMainJob({ command, example: join(clone, "examples/session.jsonl") });
  const [, recorded] = run("go", ["version", "-m", command]).match(/\smod\s+clarkcant\s+v(\S+)/);
  assertVersion(command, recorded);
});

test("the checksums are right, and cover every package", () => {
  const packages = targets.flatMap((target) => [
    archivePath(target),
    packagePath(target, "mcpb"),
    ...(target.os === "linux" ? [packagePath(target, "deb"), packagePath(target, "rpm")] : []),
  ]);
  const checked = run("sha256sum", ["--check", "checksums.txt"], { cwd: dist, env: { ...process.env, LC_ALL: "C" } });
  assert.deepEqual(checked.trim().split("\n").sort(), packages.map((path) => `${basename(path)}: OK`).sort());
});

for (const target of targets) {
  test(`${target.os}/${target.arch}: the archive and a valid bundle hold its static binary`, async () => {
    const name = target.os === "windows" ? "clarkcant.exe" : "clarkcant";
    assertStaticBuild(join(unpackArchive(target), name), target);

    const folder = unpackBundle(target);
    run(mcpb, ["validate", join(folder, "manifest.json")]);
    const manifest = readJSON(join(folder, "manifest.json"));
    assert.equal(manifest.version, version);
    assert.equal(manifest.user_config.token.sensitive, true);
    assertStaticBuild(join(folder, manifest.server.entry_point), target);

    if (target.os === "windows") {
      const { command, args } = await launchConfig(folder, {});
      assert.deepEqual([command, ...args], [join(folder, name), "mcp"]);
    }
  });
}

test("the bundle runs without run bits, with its fields left empty", async () => {
  const config = await launchConfig(unpackBundle(here), {});
  assert.deepEqual(config.env, { CLARKCANT_URL: "", CLARKCANT_TOKEN: "", CLARKCANT_DATA_DIR: "" });
  assertMainJob({ ...config, args: [...config.args, "--sandbox"] });
});

test("the bundle's fields lead to a node", { timeout: 120_000 }, () =>
  withSandbox(join(unpackArchive(here), "clarkcant"), async ({ url, token }) => {
    const dataDir = scratch();
    writeFileSync(join(dataDir, "identity.json"), JSON.stringify({ localToken: token }), { mode: 0o600 });
    for (const fields of [{ url, token }, { url, data_dir: dataDir }]) {
      const config = await launchConfig(unpackBundle(here), fields);
      // Without it, the session would go to whatever has the default address.
      assert.equal(config.env.CLARKCANT_URL, url);
      assertMainJob(config);
    }
  }));
