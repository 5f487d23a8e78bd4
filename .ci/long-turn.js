// The official TypeScript client, under Claude Desktop's name, gets the reply of
// a turn that outlasts its time-out, and the node gets the message once.
//
//   node .ci/long-turn.js           a 150 s turn, with every default left alone
//   node .ci/long-turn.js --short   the same in a tenth of the time
import assert from "node:assert/strict";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { DEFAULT_REQUEST_TIMEOUT_MSEC } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { bare, checkout, run, scratch, withSandbox } from "./support.js";

const { short } = parseArgs({ options: { short: { type: "boolean" } } }).values;
const { turnSeconds, flags, timeout } = short
  ? { turnSeconds: 15, flags: ["--answer-within", "4s"], timeout: 6000 }
  : { turnSeconds: 150, flags: [] };
const text = `slow ${turnSeconds}s hello`;

async function askAndWait(client) {
  const start = Date.now();
  const seconds = () => (Date.now() - start) / 1000;
  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args }, undefined, { timeout });
    console.log(`${seconds().toFixed(1)} s, ${name}: ${JSON.stringify(textOf(result))}`);
    assert.ok(!result.isError, `${name} failed`);
    return result;
  }

  let result = await call("ask_clark", { text });
  assert.equal(result.structuredContent.resolution, "still-working");
  const { conversationId } = result.structuredContent;
  while (result.structuredContent.resolution === "still-working") {
    // Claude Desktop shows its model only the text.
    assert.ok(textOf(result).includes(conversationId) && textOf(result).includes("wait_for_reply"));
    assert.ok(seconds() < 2 * turnSeconds, "the reply never came");
    result = await call("wait_for_reply", { conversationId });
  }
  assert.ok(seconds() * 1000 > (timeout ?? DEFAULT_REQUEST_TIMEOUT_MSEC), "the turn did not outlast the time-out");
  return { conversationId, reply: textOf(result) };
}

function textOf(result) {
  return result.content.map((item) => item.text).join("");
}

// assertAskedOnce reads the node's own record, not through the bridge.
async function assertAskedOnce({ url, token }, { conversationId, reply }) {
  async function get(path) {
    const response = await fetch(url + path, { headers: { Authorization: `Bearer ${token}` } });
    assert.equal(response.status, 200, `GET ${path}`);
    return response.json();
  }

  const { conversations } = await get("/conversations");
  assert.deepEqual(conversations.map((conversation) => conversation.conversationId), [conversationId]);
  const { messages } = await get(`/conversations/${conversationId}/timeline`);
  assert.deepEqual(messages.map((message) => message.role), ["user", "assistant"]);
  const [asked, answered] = messages.map((message) => message.blocks[0].content);
  assert.equal(asked, text);
  assert.ok(answered && reply.includes(answered), `the node stored another reply: ${answered}`);
}

const binary = join(scratch(), "clarkcant");
run("go", ["build", "-o", binary, "./cmd/clarkcant"], { cwd: checkout });

await withSandbox(binary, async (node) => {
  const client = new Client({ name: "claude-ai", version: "1.0.0" });
  const complaints = [];
  client.onerror = (error) => complaints.push(error.message);
  const options = bare({ CLARKCANT_URL: node.url, CLARKCANT_TOKEN: node.token });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", ...flags], ...options }));
  try {
    const { tools } = await client.listTools();
    assert.ok(tools.some((tool) => tool.name === "wait_for_reply"), "wait_for_reply is not listed");
    await assertAskedOnce(node, await askAndWait(client));
    assert.deepEqual(complaints, []);
  } finally {
    await client.close();
  }
});
console.log("The reply arrived, and the node stored one user message.");
