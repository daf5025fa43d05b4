import { cacheContract, useCache } from "./support/cache-contract.ts";

cacheContract(useCache());
