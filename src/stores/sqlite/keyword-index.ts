/** Each index has an FTS5 table of its own, so that one tenant's words never weigh on another's scores. */
import type { Database } from "bun:sqlite";
import { keywordScore, termWeight, wordsOf } from "../../knowledge/keywords.ts";

/** By the passage's row id. */
export type Scores = [id: number, score: number][];

export function createKeywordIndex(database: Database, index: string): void {
  const tokenizer = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'";
  database.run(`CREATE VIRTUAL TABLE IF NOT EXISTS words_${index} USING fts5(words, tokenize = "${tokenizer}")`);
}

export function dropKeywordIndex(database: Database, index: string): void {
  database.run(`DROP TABLE IF EXISTS words_${index}`);
}

export function addWords(database: Database, index: string, id: number, text: string): void {
  database.query(`INSERT INTO words_${index} (rowid, words) VALUES (?, ?)`).run(id, wordsOf(text).join(" "));
}

export function removeWords(database: Database, index: string, id: number): void {
  database.query(`DELETE FROM words_${index} WHERE rowid = ?`).run(id);
}

/** FTS5's own weight, next to nothing for a term in half the rows: in a small knowledge base, for most terms. */
function builtInWeight(matches: number, passages: number): number {
  const weight = Math.log((passages - matches + 0.5) / (matches + 0.5));
  return weight > 0 ? weight : 1e-6;
}

/** Scores term by term, to weigh each over all of the `indexes` together. */
export function scoreKeywords(
  database: Database,
  indexes: { id: string; passages: number }[],
  terms: string[],
): Scores {
  const total = indexes.reduce((sum, { passages }) => sum + passages, 0);
  const sums = new Map<number, number>();
  let queryWeight = 0;
  for (const term of terms) {
    const found = indexes.map(({ id, passages }) => {
      const query = database.query(`SELECT rowid, -bm25(words_${id}) FROM words_${id} WHERE words MATCH ?`);
      return { passages, rows: query.values(`"${term}"`) as Scores };
    });
    const matches = found.reduce((sum, { rows }) => sum + rows.length, 0);
    const weight = termWeight(matches, total);
    queryWeight += weight;
    for (const { passages, rows } of found) {
      const scale = weight / builtInWeight(rows.length, passages);
      for (const [id, score] of rows) sums.set(id, (sums.get(id) ?? 0) + score * scale);
    }
  }
  return Array.from(sums, ([id, sum]) => [id, keywordScore(sum, queryWeight)]);
}
