import { afterAll } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SqliteCatalogue } from "../src/stores/sqlite/catalogue.ts";
import { SqlitePassageStore } from "../src/stores/sqlite/passage-store.ts";
import { catalogueContract, isolationContract, passageStoreContract } from "./support/store-contract.ts";

const dir = mkdtempSync(join(tmpdir(), "sluice-stores-"));
afterAll(() => rmSync(dir, { recursive: true }));

const store = {
  writer: new SqlitePassageStore(dir, "default", "write"),
  reader: new SqlitePassageStore(dir, "default", "read"),
};
const catalogue = { writer: new SqliteCatalogue(dir, "write"), reader: new SqliteCatalogue(dir, "read") };

passageStoreContract(store.writer, store.reader);
catalogueContract(catalogue.writer, catalogue.reader);
isolationContract(store, catalogue);
