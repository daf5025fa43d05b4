import type { EmbeddingProviderConfig, VectorDbConfig } from "../../schemas/connections.ts";
import type { ProxyConfig } from "../../schemas/proxy.ts";

export type Awaitable<Value> = Value | Promise<Value>;
export type ConfigPath = (string | number)[];

/** The parts of a loaded config that any feature may read. Paths in it are absolute. */
export interface Settings {
  proxy: ProxyConfig;
  vector_dbs: Record<string, VectorDbConfig>;
  embedding_providers: Record<string, EmbeddingProviderConfig>;
  /** The environment variables that templates name. */
  environment: Record<string, string>;
}

/** Where a definition reports what its schema cannot say. Paths start at the entry; no text may quote a value. */
export interface Findings {
  error(path: ConfigPath, message: string, remedy: string): void;
  warning(path: ConfigPath, message: string, remedy: string): void;
  /** Deploys with a warning, but fails `sluice check`. */
  brokenReference(path: ConfigPath, message: string, remedy: string): void;
}

/** Connections, caches and breakers that outlive a reload for as long as some deployed config asks for their key. */
export interface Resources {
  /** Call while building, not per request. */
  use<Resource>(key: string, create: () => Resource, dispose?: (resource: Resource) => unknown): Resource;
}

export interface BuildContext {
  readonly settings: Settings;
  readonly resources: Resources;
  readonly origin: string;
}
