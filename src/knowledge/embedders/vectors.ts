import { isObject, type Json } from "../../core/json.ts";
import { retrievalUnavailable } from "../errors.ts";

/** The unit vectors of a reply to `count` inputs, in the order of the inputs. */
export function readVectors(reply: Json, count: number, dimension: number): Float32Array[] {
  const items = isObject(reply) && Array.isArray(reply.data) ? reply.data.filter(isObject) : [];
  // Servers that write JSON from protocol buffers leave out an index of 0.
  const byIndex = new Map(items.map((item) => [item.index ?? 0, item.embedding]));
  if (items.length !== count || byIndex.size !== count)
    throw retrievalUnavailable("the embedding provider did not send one vector for each text");
  return items.map((_, index) => unitVector(decode(byIndex.get(index)), dimension));
}

function decode(values: Json): Float32Array {
  if (Array.isArray(values) && values.every((value) => typeof value === "number")) return new Float32Array(values);
  const bytes = new Uint8Array(Buffer.from(typeof values === "string" ? values : "", "base64"));
  return new Float32Array(bytes.buffer, 0, bytes.length % 4 === 0 ? bytes.length / 4 : 0);
}

function unitVector(vector: Float32Array, dimension: number): Float32Array {
  if (vector.length !== dimension)
    throw retrievalUnavailable(`the embedding provider sent a vector of dimension ${vector.length}, not ${dimension}`);
  let squares = 0;
  for (let index = 0; index < dimension; index++) squares += (vector[index] as number) ** 2;
  const length = Math.sqrt(squares);
  if (!length || length === Infinity) throw retrievalUnavailable("the embedding provider sent an unusable vector");
  for (let index = 0; index < dimension; index++) vector[index] = (vector[index] as number) / length;
  return vector;
}
