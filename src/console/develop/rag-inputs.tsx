/** The two settings of a RAG policy that need more than their schema says. */
import type { JSX } from "preact";
import type { OriginSummary } from "../../pipeline/playground-report.ts";
import { api, path as url } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Notice } from "../ui/display.tsx";
import { valueAt } from "./edit.ts";
import { useForm } from "./form-context.ts";
import { Input, type InputProps } from "./inputs.tsx";

const FILLED = ["vector_db", "collection", "embedding_provider", "embedding_model", "embedding_dimension"];

type Base = { name: string } & Record<string, unknown>;

/** `drafted` may be unsaved, or a reference; the gateway knows the projects in force, resolved. */
async function projectsOf(origin: unknown, drafted: unknown): Promise<string[]> {
  const { origins } = await api<{ origins: OriginSummary[] }>("/admin/origins");
  const inForce = origins.find(({ name }) => name === origin);
  const named = [drafted, inForce?.project, ...(inForce?.keys ?? []).map(({ project }) => project)];
  return [...new Set(named)].filter((name) => typeof name === "string");
}

async function basesOf(project: string): Promise<Base[]> {
  return (await api<{ knowledge_bases: Base[] }>(url`/admin/projects/${project}/knowledge-bases`)).knowledge_bases;
}

function KnowledgeBaseInput(props: InputProps): JSX.Element {
  const [, origin] = props.path;
  const drafted = valueAt(useForm().config, ["origins", origin!, "project"]);
  const { data: bases = [] } = useLoad(
    async () => (await Promise.all((await projectsOf(origin, drafted)).map(basesOf))).flat(),
    [origin, drafted],
  );
  if (bases.length === 0) return <Input {...props} />;
  function settingsOf(name: unknown): Record<string, unknown> {
    // Projects can each have a base of this name. A setting on which they differ is left to each one's record.
    const [base, ...namesakes] = bases.filter((candidate) => candidate.name === name);
    const isShared = (key: string): boolean => namesakes.every((other) => other[key] === base?.[key]);
    return Object.fromEntries(FILLED.map((key) => [key, (isShared(key) && base?.[key]) || undefined]));
  }
  const names = [...new Set(bases.map(({ name }) => name))];
  return <Input {...props} schema={{ ...props.schema, enum: names }} along={settingsOf} />;
}

function InjectionModeInput(props: InputProps): JSX.Element {
  return (
    <>
      <Input {...props} />
      {valueAt(useForm().config, props.path) === "prepend_system" && (
        <div class="develop-wide">
          <Notice tone="warn">
            This mode defeats the provider's prompt cache: passages differ for each request, and they go ahead of the
            system prompt. <code>prepend_user</code> and <code>append_system</code> keep the cached prefix.
          </Notice>
        </div>
      )}
    </>
  );
}

export const RAG_INPUTS: Record<string, (props: InputProps) => JSX.Element> = {
  knowledge_base: KnowledgeBaseInput,
  injection_mode: InjectionModeInput,
};
