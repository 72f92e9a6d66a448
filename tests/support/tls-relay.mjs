// Puts TLS in front of a loopback port, and prints its own: tls-relay.mjs <key> <certificate> <port>
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { argv, stdout } from "node:process";
import { createServer } from "node:tls";

const [key = "", certificate = "", port = ""] = argv.slice(2);
const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (client) => {
  const upstream = connect(Number(port), "127.0.0.1");
  client.on("error", () => upstream.destroy()).pipe(upstream);
  upstream.on("error", () => client.destroy()).pipe(client);
});
server.listen(0, "127.0.0.1", () => {
  stdout.write(`${/** @type {import("node:net").AddressInfo} */ (server.address()).port}\n`);
});
