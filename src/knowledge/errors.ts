import { Refusal } from "../core/refusal.ts";

/** A store, embedder, collection or knowledge base cannot serve. `cause` holds no name, address or content. */
export function retrievalUnavailable(cause: string): Refusal {
  return new Refusal(502, "retrieval_error", "ERR-268", `retrieval is unavailable: ${cause}`);
}

/** The store answers, but does not hold the index: a reindex has just retired it, or it was lost. */
export class MissingIndex extends Refusal {
  constructor() {
    const { status, type, code, message } = retrievalUnavailable("the store no longer holds the knowledge base");
    super(status, type, code, message);
  }
}

/** The embedder is up, but would not take this input: there may be too much of it. */
export class InputRefused extends Refusal {
  constructor(providerStatus: number) {
    const { status, type, code, message } = retrievalUnavailable(`the embedding provider answered ${providerStatus}`);
    super(status, type, code, message);
  }
}

export function noPassageMatched(): Refusal {
  return new Refusal(403, "retrieval_error", "ERR-267", "no passage of the knowledge base matches the request");
}

/** A file that cannot become passages. `cause` completes "the file …", and quotes none of it. */
export function unreadableDocument(cause: string, status: number = 422): Refusal {
  return new Refusal(status, "invalid_request_error", "unreadable_document", `the file ${cause}`);
}
