import { readFileSync, writeFileSync } from "node:fs";
import { connect, startRedis } from "./redis.ts";

const ID = /[\da-f]{32}/g;

/**
 * A Redis with the search module. With `REDIS_STACK_URL` it is that server, and `RECORD=1` then saves its replies to
 * `FT.*` in `fixture`. Without, a plain Redis runs every other command, and each `FT.*` command gets the reply that was
 * recorded for the same command; one that was not recorded fails. Random hex ids may differ from run to run.
 */
export async function startSearchModule(fixture) {
  const url = process.env.REDIS_STACK_URL;
  const plain = url ? undefined : await startRedis();
  const tape: { command: string; reply?: unknown; error?: string }[] = url
    ? []
    : (Bun.JSONL.parse(readFileSync(fixture, "utf8")) as []);
  const ids = [];
  const mask = (text) => text.replace(ID, (id) => `<${ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1}>`);
  const unmask = (value) => JSON.parse(JSON.stringify(value).replace(/<(\d+)>/g, (_, at) => ids[at]));
  const connections = [];

  async function record(command, send) {
    const entry: (typeof tape)[number] = { command };
    tape.push(entry);
    try {
      const reply = await send();
      // FT.INFO goes on with pages of statistics.
      const kept = command.startsWith("FT.INFO") ? withoutStatistics(reply) : reply;
      entry.reply = JSON.parse(mask(JSON.stringify(kept)));
      return reply;
    } catch (error) {
      entry.error = mask(error.message);
      throw error;
    }
  }

  async function replay(command) {
    const at = tape.findIndex((entry) => entry.command === command);
    if (at < 0) throw new Error(`not recorded; run with REDIS_STACK_URL and RECORD=1: ${command}`);
    const { reply, error } = unmask(tape.splice(at, 1)[0]);
    if (error) throw new Error(error);
    return reply;
  }

  return {
    connect() {
      const connection = connect({ url: url ?? plain.url, key_prefix: "sluice-test:" });
      const call = connection.call.bind(connection);
      connection.call = (name, ...args) => {
        if (!/^FT\./.test(name) && !(name === "command" && /^FT\./.test(`${args[1]}`))) return call(name, ...args);
        const words = args.map((arg) => (Buffer.isBuffer(arg) ? arg.toString("base64") : arg));
        const command = mask([name, ...words].join(" "));
        return url ? record(command, () => call(name, ...args)) : replay(command);
      };
      connections.push(connection);
      return connection;
    },
    async stop() {
      for (const connection of connections) connection.close();
      await plain?.stop();
      if (url && process.env.RECORD) writeFileSync(fixture, tape.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    },
  };
}

function withoutStatistics(info) {
  return ["index_name", "index_definition", "attributes", "indexing"].flatMap((name) => [
    name,
    info[info.indexOf(name) + 1],
  ]);
}
