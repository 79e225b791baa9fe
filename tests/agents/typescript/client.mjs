// An MCP client that shares no code with the server. It prints what it saw as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "typescript", version: "1" });
const server = { command: process.argv[2], args: ["-m", "loomtui", "mcp"], env: process.env };
await client.connect(new StdioClientTransport(server));
const call = async (name, args) => JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);

console.log(
  JSON.stringify({
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    hits: await call("memory_search", { query: "hall", k: 3 }),
    claim: await call("memory_remember", { text: "Eighty is enough" }),
    handoff: (await client.readResource({ uri: "loomtui://handoff" })).contents[0].text,
  }),
);
await client.close();
