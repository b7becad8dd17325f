// Reads a reply's stream from standard input as Vercel's `ai` package would in a browser,
// and prints the message that it makes of it. Any event that the package refuses ends the process.
import { createRequire } from "node:module";
import { Readable } from "node:stream";

const require = createRequire(new URL("../../../web/", import.meta.url));
const { DefaultChatTransport, readUIMessageStream } = require("ai");

const transport = new DefaultChatTransport({
  fetch: async () => new Response(Readable.toWeb(process.stdin)),
});
const stream = await transport.reconnectToStream({ chatId: "chat" });

let message;
for await (message of readUIMessageStream({ stream, terminateOnError: true }));
console.log(JSON.stringify(message));
