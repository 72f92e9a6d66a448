// Drives `browse mcp` with the official client. Arguments: the program and its own. Stdin: a JSON list of
// `[tool, arguments]`. Stdout: the catalog, its size in tokens, and each call's result.

import { json } from "node:stream/consumers";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { getEncoding } from "js-tiktoken";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "browse-tests", version: "0" });
client.onerror = (error) => {
  console.error(error);
  process.exitCode = 1;
};
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const catalog = await client.listTools();
const results = [];
for (const [name, toolArguments] of await json(process.stdin)) {
  const result = client.callTool({ name, arguments: toolArguments });
  results.push(await result.catch((error) => ({ protocolError: error.code })));
}
await client.close();

const tokens = getEncoding("o200k_base").encode(JSON.stringify(catalog)).length;
console.log(JSON.stringify({ tools: catalog.tools, tokens, results }));
