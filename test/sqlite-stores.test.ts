import { afterAll } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SqliteCatalogue } from "../src/stores/sqlite/catalogue.ts";
import { SqlitePassageStore } from "../src/stores/sqlite/passage-store.ts";
import { catalogueContract, passageStoreContract } from "./support/store-contract.ts";

const dir = mkdtempSync(join(tmpdir(), "sluice-stores-"));
afterAll(() => rmSync(dir, { recursive: true }));

passageStoreContract(new SqlitePassageStore(dir, "default", "write"), new SqlitePassageStore(dir, "default", "read"));
catalogueContract(new SqliteCatalogue(dir, "write"), new SqliteCatalogue(dir, "read"));
