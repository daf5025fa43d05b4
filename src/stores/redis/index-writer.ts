/**
 * A document is written hidden, in slices short enough not to hold Redis up. One step then shows it and hides its last
 * version, which is swept away in slices too. The next write sweeps whatever a crash left hidden.
 */
import { MissingIndex, retrievalUnavailable } from "../../knowledge/errors.ts";
import { indexTerms } from "../../knowledge/keywords.ts";
import { type IndexedDocument, searchableText } from "../../knowledge/passage-store.ts";
import { type Argument, bytesOf, lua, type RedisConnection, type Script } from "./connection.ts";
import type { IndexState } from "./index-state.ts";

const PASSAGES_PER_SLICE = 16;
const IDS_PER_DROP = 256;

/** A script with `prefix` and `state` at hand. It runs only if the state's version is ARGV[1], and returns the state. */
function step(body: string): Script {
  return lua(`
    local json = redis.call('GET', KEYS[1])
    if not json then return 'missing' end
    local prefix, state = KEYS[1]:sub(1, -6), cjson.decode(json)
    if state.version ~= tonumber(ARGV[1]) then return 'overtaken' end
    local isCore = state.engine == 'core'
    local function postingsKey(term) return prefix .. 't:' .. redis.sha1hex(term) end
    ${body}
    json = cjson.encode(state)
    redis.call('SET', KEYS[1], json)
    return json`);
}

/** ARGV: how many passages. */
const RESERVE = step(`
  state.hide, state.show = state.next, state.next + ARGV[2]
  state.next, state.version = state.show, state.version + 1`);

/** ARGV: the id, record, terms and vector of each passage. A posting is 8 bytes: id, occurrences, passage length. */
const ADD = step(`
  local postings = {}
  for at = 2, #ARGV, 4 do
    local id, terms, vector = ARGV[at], ARGV[at + 2], ARGV[at + 3]
    local fields = {'record', ARGV[at + 1], 'terms', terms}
    if vector ~= '' and not isCore then fields[5], fields[6] = 'vector', vector end
    redis.call('HSET', prefix .. 'p:' .. id, unpack(fields))
    if isCore then
      if vector ~= '' then redis.call('VADD', prefix .. 'vectors', 'FP32', vector, id, 'NOQUANT') end
      local counts, length = {}, 0
      for term in terms:gmatch('[^ ]+') do counts[term], length = (counts[term] or 0) + 1, length + 1 end
      for term, count in pairs(counts) do
        local posting = struct.pack('<I4I2I2', id, math.min(count, 65535), math.min(length, 65535))
        postings[term] = (postings[term] or '') .. posting
      end
    end
  end
  for term, bytes in pairs(postings) do redis.call('APPEND', postingsKey(term), bytes) end`);

/** ARGV: the document's name, and its length in terms. */
const SWAP = step(`
  local documents = prefix .. 'documents'
  local old = cjson.decode(redis.call('HGET', documents, ARGV[2]) or '[0,0,0]')
  if state.show == state.hide then redis.call('HDEL', documents, ARGV[2])
  else redis.call('HSET', documents, ARGV[2], cjson.encode({state.hide, state.show, tonumber(ARGV[3])})) end
  state.passages = state.passages + (state.show - state.hide) - (old[2] - old[1])
  state.terms = state.terms + ARGV[3] - old[3]
  state.hide, state.show, state.version = old[1], old[2], state.version + 1`);

/** ARGV: how many hidden ids to remove. */
const SWEEP = step(`
  local from, to = state.hide, math.min(state.show, state.hide + ARGV[2])
  local terms = {}
  for id = from, to - 1 do
    local passage = prefix .. 'p:' .. id
    if isCore then
      for term in (redis.call('HGET', passage, 'terms') or ''):gmatch('[^ ]+') do terms[term] = true end
      if state.dimension > 0 then redis.call('VREM', prefix .. 'vectors', id) end
    end
    redis.call('UNLINK', passage)
  end
  local function offsetOf(postings, id)
    local low, high = 0, #postings / 8
    while low < high do
      local middle = math.floor((low + high) / 2)
      if struct.unpack('<I4', postings, middle * 8 + 1) < id then low = middle + 1 else high = middle end
    end
    return low * 8
  end
  for term in pairs(terms) do
    local key = postingsKey(term)
    local all = not state.dropped and redis.call('GET', key) or ''
    local kept = all:sub(1, offsetOf(all, from)) .. all:sub(offsetOf(all, to) + 1)
    if kept == '' then redis.call('UNLINK', key) else redis.call('SET', key, kept) end
  end
  state.hide = to`);

/** Keeps a writer that stalled from going on. */
const TAKE_OVER = step(`state.version = state.version + 1`);

const CONDEMN = step(`
  state.dropped, state.hide, state.show, state.version = true, 0, state.next, state.version + 1
  redis.call('UNLINK', prefix .. 'vectors', prefix .. 'documents')`);

export class IndexWriter {
  constructor(
    private readonly redis: RedisConnection,
    private readonly prefix: string,
    private state: IndexState,
  ) {}

  async replace({ name, passages }: IndexedDocument): Promise<void> {
    if (this.state.hide < this.state.show) await this.#run(TAKE_OVER);
    await this.#sweep(PASSAGES_PER_SLICE);
    await this.#run(RESERVE, passages.length);
    let length = 0;
    for (let first = 0; first < passages.length; first += PASSAGES_PER_SLICE) {
      const args = passages.slice(first, first + PASSAGES_PER_SLICE).flatMap((passage, at) => {
        const { text, heading, page, vector } = passage;
        const position = first + at;
        const terms = indexTerms(searchableText(passage));
        length += terms.length;
        const record = JSON.stringify({ document: name, position, text, heading, page });
        return [this.state.hide + position, record, terms.join(" "), vector ? bytesOf(vector) : ""];
      });
      await this.#run(ADD, ...args);
    }
    await this.#run(SWAP, JSON.stringify(name), length);
    await this.#sweep(PASSAGES_PER_SLICE);
  }

  /** From here on searches find the index missing. */
  condemn(): Promise<void> {
    return this.#run(CONDEMN);
  }

  async erase(): Promise<void> {
    await this.#sweep(IDS_PER_DROP);
    await this.redis.call("unlink", `${this.prefix}state`);
  }

  async #sweep(idsPerStep: number): Promise<void> {
    while (this.state.hide < this.state.show) await this.#run(SWEEP, idsPerStep);
  }

  async #run(script: Script, ...args: Argument[]): Promise<void> {
    const reply = await this.redis.run<string>(script, `${this.prefix}state`, [this.state.version, ...args]);
    if (reply === "missing") throw new MissingIndex();
    if (reply === "overtaken") throw retrievalUnavailable("another host changed the knowledge base meanwhile");
    this.state = JSON.parse(reply) as IndexState;
  }
}
