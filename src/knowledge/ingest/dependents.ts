import type { Settings } from "../../core/deployment.ts";
import { DEFAULT_NAME } from "../knowledge.ts";
import type { Deletion } from "./bases.ts";

interface Policy {
  type: string;
  name?: string;
  knowledge_base?: string;
  vector_db?: string;
  collection?: string;
  skip_when_project_unresolved?: boolean;
}

interface Origin {
  project?: string;
  authentication?: "none" | { keys?: { project?: string }[] };
  action: { policies?: Policy[] };
}

/** The parts of a config that say which knowledge bases its requests read. */
export interface Deployed extends Settings {
  origins?: Record<string, Origin>;
}

export interface AffectedPolicy {
  origin: string;
  policy: string;
}

export function projectsOf({ project, authentication }: Origin): (string | undefined)[] {
  const keys = typeof authentication === "object" ? authentication.keys : undefined;
  return keys?.length ? keys.map((key) => key.project ?? project) : [project];
}

function startsRefusing(policy: Policy, origin: Origin, deletion: Deletion): boolean {
  const { knowledge_base, vector_db = DEFAULT_NAME, collection = DEFAULT_NAME } = policy;
  const { name, project, index } = deletion.base;
  const projects = projectsOf(origin);
  const isUnscoped = projects.includes(undefined) && policy.skip_when_project_unresolved === false;
  if (knowledge_base !== undefined)
    return knowledge_base === name && (projects.includes(project) || (isUnscoped && deletion.isLastOfName));
  const isThere = vector_db === index.vector_db && collection === index.collection;
  return isThere && deletion.isCollectionDropped && (isUnscoped || projects.some(Boolean));
}

/** The `rag` policies that answer ERR-268, to some or all callers, once the knowledge base is gone. */
export function affectedPolicies({ origins = {} }: Deployed, deletion: Deletion): AffectedPolicy[] {
  return Object.entries(origins).flatMap(([host, origin]) =>
    (origin.action.policies ?? [])
      .filter((policy) => policy.type === "rag" && startsRefusing(policy, origin, deletion))
      .map((policy) => ({ origin: host, policy: policy.name ?? policy.type })),
  );
}
