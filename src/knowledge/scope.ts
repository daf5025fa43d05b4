/**
 * Whose knowledge bases a lookup may see. `Catalogue.knowledgeBases(scope)` is the only source of indexes, and a store
 * searches only the indexes it is handed, so nothing can be retrieved without one of these.
 */
export type Scope =
  | { readonly kind: "project"; readonly project: string; readonly knowledgeBase?: string | undefined }
  | { readonly kind: "unscoped"; readonly knowledgeBase?: string | undefined };

/** One project's knowledge bases, or the one of that name. Names are compared exactly. */
export function projectScope(project: string, knowledgeBase?: string): Scope {
  return { kind: "project", project, knowledgeBase };
}

/** Every project's knowledge bases, or all of that name. Never a fallback: the operator must have asked for it. */
export function acrossAllProjects(knowledgeBase?: string): Scope {
  return { kind: "unscoped", knowledgeBase };
}
