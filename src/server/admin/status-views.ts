/** What the status routes answer. The console imports these, so they import no server code. */

export interface Dependency {
  kind: "provider" | "guardrail" | "embedder" | "store" | "redis";
  name: string;
  /** Such as `openai` or `sqlite`. */
  type: string;
  origin?: string;
  /** `idle`: nothing has used it lately. `degraded`: some recent calls failed. */
  state: "ok" | "idle" | "degraded" | "down" | "disabled";
  calls?: number;
  failures?: number;
  cause?: string | undefined;
  circuit_open?: boolean;
  latency_ms?: number;
}

export interface Status {
  window_secs: number;
  dependencies: Dependency[];
}

/** The names that a knowledge base can be given a place under. */
export interface Projects {
  projects: string[];
  vector_dbs: string[];
  embedding_providers: string[];
}
