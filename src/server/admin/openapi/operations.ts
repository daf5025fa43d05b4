import { type TSchema, Type } from "@sinclair/typebox";
import { BaseRequestSchema, SearchRequestSchema } from "../../../knowledge/ingest/requests.ts";
import { HISTORY_SECONDS, POINTS } from "../../../telemetry/history.ts";
import { PlaygroundRequestSchema } from "../playground-routes.ts";
import type { ANSWERS } from "./answers.ts";

/** The name of a JSON answer's schema, or the media type of a text. */
export type Answer = keyof typeof ANSWERS | "application/yaml" | "text/plain";

export interface Operation {
  id: string;
  summary: string;
  /** Needs no token. */
  isOpen?: boolean;
  query?: Record<string, TSchema>;
  headers?: Record<string, TSchema>;
  /** A schema for JSON, or a media type. */
  body?: TSchema | "application/yaml" | "application/octet-stream";
  answer: Answer;
  /** What other statuses with the same answer mean. */
  also?: Record<number, string>;
}

export const PATH_PARAMETERS: Record<string, TSchema> = {
  version: Type.Integer({ minimum: 1 }),
  project: Type.String({ description: "A project's name." }),
  origin: Type.String({ description: "An origin's name in the config." }),
  kb: Type.String({ description: "A knowledge base's name." }),
  name: Type.String({ description: "A document's name. It may hold slashes, and its extension gives its type." }),
  id: Type.String(),
};

const dryRun = { dry_run: Type.Boolean({ default: false, description: "Report the effect, and change nothing." }) };
const wait = { wait: Type.Boolean({ default: true, description: "False answers 202 before indexing ends." }) };
const ifMatch = { "If-Match": Type.String({ description: 'The version that the change is based on, such as "7".' }) };
const change = { query: dryRun, headers: ifMatch, answer: "Applied" } as const;
const rebuild = {
  query: wait,
  body: BaseRequestSchema,
  answer: "KnowledgeBase",
  also: { 202: "A new index is being built." },
} as const;

const BASES = "/admin/projects/{project}/knowledge-bases";

/** By tag, then by method and path. */
export const OPERATIONS: Record<string, Record<string, Operation>> = {
  Host: {
    "GET /health": { id: "getHealth", summary: "Whether the process is up", isOpen: true, answer: "Health" },
    "GET /ready": {
      id: "getReadiness",
      summary: "Whether this host takes requests",
      isOpen: true,
      answer: "Readiness",
      also: { 503: "It is draining, or has no worker." },
    },
    "GET /metrics": { id: "getMetrics", summary: "Prometheus metrics", isOpen: true, answer: "text/plain" },
    "GET /admin/hosts": { id: "listHosts", summary: "The fleet's hosts and their versions", answer: "Hosts" },
    "GET /admin/openapi.json": { id: "getOpenApi", summary: "This document", answer: "OpenApi" },
  },
  Configuration: {
    "GET /admin/config": {
      id: "getConfig",
      summary: "The config in force, with its secrets hidden and its version as the ETag",
      answer: "application/yaml",
    },
    "PUT /admin/config": { id: "putConfig", summary: "Deploy a config", body: "application/yaml", ...change },
    "GET /admin/config/schema": { id: "getConfigSchema", summary: "The config's JSON Schema", answer: "JsonSchema" },
    "GET /admin/config/status": {
      id: "getConfigStatus",
      summary: "The version in force, and the last change refused",
      answer: "ConfigStatus",
    },
    "GET /admin/config/versions": { id: "listVersions", summary: "Kept versions, newest first", answer: "Versions" },
    "GET /admin/config/versions/{version}": { id: "getVersion", summary: "A kept version", answer: "application/yaml" },
    "POST /admin/config/versions/{version}/rollback": { id: "rollBack", summary: "Deploy a kept version", ...change },
  },
  "Knowledge bases": {
    "GET /admin/projects": {
      id: "listProjects",
      summary: "Projects, stores and embedders by name",
      answer: "Projects",
    },
    [`GET ${BASES}`]: { id: "listKnowledgeBases", summary: "A project's knowledge bases", answer: "KnowledgeBases" },
    [`GET ${BASES}/{kb}`]: { id: "getKnowledgeBase", summary: "Settings and counts", answer: "KnowledgeBase" },
    [`PUT ${BASES}/{kb}`]: { id: "putKnowledgeBase", summary: "Create a knowledge base, or change it", ...rebuild },
    [`DELETE ${BASES}/{kb}`]: {
      id: "deleteKnowledgeBase",
      summary: "Delete a knowledge base and its documents",
      query: dryRun,
      answer: "Deletion",
    },
    [`POST ${BASES}/{kb}/reindex`]: { id: "reindex", summary: "Build a new index from the kept files", ...rebuild },
    [`DELETE ${BASES}/{kb}/reindex`]: { id: "cancelReindex", summary: "Abandon a reindex", answer: "KnowledgeBase" },
    [`GET ${BASES}/{kb}/documents`]: { id: "listDocuments", summary: "Documents and states", answer: "Documents" },
    [`GET ${BASES}/{kb}/documents/{name}`]: { id: "getDocument", summary: "A document's state", answer: "Document" },
    [`PUT ${BASES}/{kb}/documents/{name}`]: {
      id: "putDocument",
      summary: "Add or replace a document",
      query: wait,
      body: "application/octet-stream",
      answer: "Document",
      also: { 202: "The file is stored, and may not be searchable yet." },
    },
    [`DELETE ${BASES}/{kb}/documents/{name}`]: {
      id: "deleteDocument",
      summary: "Delete a document",
      answer: "Deleted",
    },
    "POST /admin/projects/{project}/search": {
      id: "search",
      summary: "Search a project as a RAG policy would",
      body: SearchRequestSchema,
      answer: "Passages",
    },
  },
  Cache: {
    "DELETE /admin/cache": { id: "purgeCache", summary: "Purge every answer", answer: "Purged" },
    "DELETE /admin/cache/origins/{origin}": { id: "purgeOrigin", summary: "Purge an origin", answer: "Purged" },
    "DELETE /admin/cache/projects/{project}": { id: "purgeProject", summary: "Purge a project", answer: "Purged" },
    "DELETE /admin/cache/entries/{id}": {
      id: "purgeEntry",
      summary: "Purge the answer that an x-sluice-cache-entry header names",
      answer: "Purged",
    },
  },
  Activity: {
    "GET /admin/activity": {
      id: "getActivity",
      summary: "This host's recent traffic, over time",
      query: { window_secs: Type.Integer({ minimum: POINTS, maximum: HISTORY_SECONDS }) },
      answer: "Activity",
    },
    "GET /admin/status": { id: "getStatus", summary: "The health of providers, vendors and stores", answer: "Status" },
    "GET /admin/traces": {
      id: "listTraces",
      summary: "Recent requests, newest first",
      query: { limit: Type.Integer({ minimum: 1 }) },
      answer: "Traces",
    },
    "GET /admin/traces/{id}": { id: "getTrace", summary: "A recent request's steps, by its id", answer: "Trace" },
    "GET /admin/decisions": {
      id: "listDecisions",
      summary: "Recent guardrail decisions, newest first",
      query: { request_id: Type.String(), limit: Type.Integer({ minimum: 1 }) },
      answer: "Decisions",
    },
  },
  Playground: {
    "GET /admin/origins": { id: "listOrigins", summary: "Origins, with their keys and models", answer: "Origins" },
    "POST /admin/playground": {
      id: "play",
      summary: "Send a chat request through a route, and see each step with its content",
      body: PlaygroundRequestSchema,
      answer: "PlaygroundReport",
    },
  },
};
