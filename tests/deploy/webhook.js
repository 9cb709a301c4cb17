// Listens on a loopback port, and prints the body of each request as a line.
// Usage: node webhook.js PORT
import { createServer } from "node:http";
import { argv, stdout } from "node:process";
import { text } from "node:stream/consumers";

createServer(async (request, response) => {
  if (request.method === "POST") stdout.write(`${await text(request)}\n`);
  response.end();
}).listen(Number(argv[2]), "127.0.0.1");
