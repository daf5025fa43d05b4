import type { Database } from "bun:sqlite";
import type { Scores } from "./keyword-index.ts";

/** The exact cosine of every passage in the index. */
export function scoreVectors(database: Database, index: string, query: Float32Array): Scores {
  const rows = database.query<{ id: number; vector: Uint8Array }, [string]>(
    "SELECT id, vector FROM passages WHERE index_id = ?",
  );
  return Array.from(rows.iterate(index), ({ id, vector: bytes }) => {
    const vector = new Float32Array(bytes.buffer, bytes.byteOffset, query.length);
    let cosine = 0;
    for (let at = 0; at < query.length; at++) cosine += (query[at] as number) * (vector[at] as number);
    return [id, Math.max(-1, Math.min(1, cosine))];
  });
}
