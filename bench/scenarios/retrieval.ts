import { join, resolve } from "node:path";
import { retrievalScenarios } from "../retrieval.ts";

// Building the large corpus takes most of a minute. BENCH_KEEP names a folder in which to keep it between runs.
export default retrievalScenarios("", async ({ dir }, corpus) => {
  const { SqliteCatalogue } = await import("../../src/stores/sqlite/catalogue.ts");
  const { SqlitePassageStore } = await import("../../src/stores/sqlite/passage-store.ts");
  const data_dir = join(resolve(process.env.BENCH_KEEP ?? dir), corpus);
  const catalogue = new SqliteCatalogue(data_dir, "write");
  const store = new SqlitePassageStore(data_dir, "default", "write");
  return {
    catalogue,
    store,
    proxy: { data_dir },
    settle: () => store.graphsBuilt(),
    async [Symbol.asyncDispose]() {
      catalogue.close();
      store.close();
    },
  };
});
