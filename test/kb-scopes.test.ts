import { test } from "bun:test";
import { checkScopes } from "./support/scope-property.ts";
import { useGateway } from "./support/suite.ts";

const { gateway, mock } = useGateway();

test.each([1, 2, 3])("no passage crosses a scope in the embedded store (seed %d)", (seed) =>
  checkScopes({ gateway, mock, seed }),
);
