import type {
  Catalogue,
  Collection,
  DocumentChange,
  DocumentRecord,
  KnowledgeBase,
} from "../../knowledge/catalogue.ts";
import { retrievalUnavailable } from "../../knowledge/errors.ts";
import type { Scope } from "../../knowledge/scope.ts";
import { bytesOf, keyPart, lua, type RedisConnection } from "./connection.ts";
import { Lease } from "./lease.ts";
import { Records, type Writes } from "./records.ts";

const REMOVALS_PER_STEP = 500;

/** ARGV: the lease's token, if held, then each command after its length. */
const WRITE = lua(`
  if ARGV[1] ~= '' and redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
  local at = 2
  while at <= #ARGV do
    redis.call(unpack(ARGV, at + 1, at + ARGV[at]))
    at = at + ARGV[at] + 1
  end
  return 1`);

/** Every key has one hash tag, so that a change is atomic on a cluster too. */
export class RedisCatalogue implements Catalogue {
  readonly #bases: Records<KnowledgeBase>;
  readonly #collections: Records<Collection>;
  readonly #documents: Records<DocumentRecord>;
  readonly #lease: Lease;

  constructor(private readonly redis: RedisConnection) {
    this.#bases = new Records(redis, this.#key("base"));
    this.#collections = new Records(redis, this.#key("collection"));
    this.#documents = new Records(redis, this.#key("document"));
    this.#lease = new Lease(redis, this.#key("lease"));
  }

  async knowledgeBases(scope: Scope): Promise<KnowledgeBase[]> {
    const name = scope.knowledgeBase;
    if (scope.kind === "unscoped") return this.#bases.list(this.#listNamed(name));
    if (name === undefined) return this.#bases.list(this.#listOfProject(scope.project));
    const base = await this.#bases.fetch(keyPart(scope.project, name));
    return base ? [base] : [];
  }

  collection(vectorDb: string, name: string): Promise<Collection | undefined> {
    return this.#collections.fetch(keyPart(vectorDb, name));
  }

  documents(base: KnowledgeBase): Promise<DocumentRecord[]> {
    return this.#documents.list(this.#listOfDocuments(base));
  }

  document(base: KnowledgeBase, name: string): Promise<DocumentRecord | undefined> {
    return this.#documents.fetch(keyPart(base.id, name));
  }

  async source(base: KnowledgeBase, name: string, hash: string): Promise<Uint8Array | undefined> {
    const sources = this.#sources(keyPart(base.id, name));
    return (await this.redis.callForBytes<Buffer | null>("hget", sources, hash)) ?? undefined;
  }

  exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#lease.hold(work);
  }

  saveCollection(collection: Collection): Promise<void> {
    const id = keyPart(collection.vector_db, collection.name);
    return this.#write((writes) => this.#collections.save(writes, id, collection));
  }

  deleteCollection(vectorDb: string, name: string): Promise<void> {
    return this.#write((writes) => this.#collections.remove(writes, keyPart(vectorDb, name)));
  }

  saveKnowledgeBase(base: KnowledgeBase): Promise<void> {
    return this.#write((writes) => this.#bases.save(writes, keyPart(base.project, base.name), base, this.#lists(base)));
  }

  /** In steps, so as not to hold Redis up. The record goes last, so that a call cut short can be repeated. */
  async deleteKnowledgeBase(base: KnowledgeBase): Promise<void> {
    const ids = await this.redis.call<string[]>("smembers", this.#listOfDocuments(base));
    while (ids.length > 0) await this.#removeDocuments(base, ids.splice(-REMOVALS_PER_STEP));
    const id = keyPart(base.project, base.name);
    if ((await this.#bases.fetch(id))?.id === base.id)
      await this.#write((writes) => this.#bases.remove(writes, id, this.#lists(base)));
  }

  saveDocuments(base: KnowledgeBase, changes: readonly DocumentChange[]): Promise<void> {
    const latest = new Map(changes.map(({ record }) => [keyPart(base.id, record.name), record]));
    return this.#write(async (writes) => {
      for (const { record, source } of changes) {
        const sources = this.#sources(keyPart(base.id, record.name));
        if (source) writes.push(["HSET", sources, record.pending_hash ?? "", bytesOf(source)]);
      }
      const saving = Array.from(latest, async ([id, record]) => {
        await this.#documents.save(writes, id, record, [this.#listOfDocuments(base)]);
        for (const hash of await this.redis.call<string[]>("hkeys", this.#sources(id)))
          if (hash !== record.hash && hash !== record.pending_hash) writes.push(["HDEL", this.#sources(id), hash]);
      });
      await Promise.all(saving);
    });
  }

  deleteDocuments(base: KnowledgeBase, names: readonly string[]): Promise<void> {
    const ids = names.map((name) => keyPart(base.id, name));
    return this.#removeDocuments(base, ids);
  }

  /** The connection is shared, and closed by its owner. */
  close(): void {}

  #removeDocuments(base: KnowledgeBase, ids: string[]): Promise<void> {
    return this.#write(async (writes) => {
      for (const id of ids) {
        await this.#documents.remove(writes, id, [this.#listOfDocuments(base)]);
        writes.push(["UNLINK", this.#sources(id)]);
      }
    });
  }

  async #write(change: (writes: Writes) => Promise<void>): Promise<void> {
    const writes: Writes = [];
    await change(writes);
    const args = [this.#lease.token, ...writes.flatMap((command) => [command.length, ...command])];
    if (!(await this.redis.run(WRITE, this.#lease.key, args)))
      throw retrievalUnavailable("this host lost its turn to change the catalogue");
  }

  #lists({ project, name }: KnowledgeBase): string[] {
    return [this.#listNamed(undefined), this.#listNamed(name), this.#listOfProject(project)];
  }

  #listNamed(name: string | undefined): string {
    return this.#key(name === undefined ? "bases" : `bases-named:${keyPart(name)}`);
  }

  #listOfProject(project: string): string {
    return this.#key(`bases-of:${keyPart(project)}`);
  }

  #listOfDocuments(base: KnowledgeBase): string {
    return this.#key(`documents-of:${base.id}`);
  }

  #sources(document: string): string {
    return this.#key(`sources:${document}`);
  }

  #key(rest: string): string {
    return this.redis.key("catalogue", rest);
  }
}
