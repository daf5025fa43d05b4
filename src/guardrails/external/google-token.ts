import { GoogleAuth } from "google-auth-library";
import { Cancellation } from "../../core/cancellation.ts";
import { readBytes } from "../../outbound/body.ts";
import { outbound } from "../../outbound/client.ts";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform";
const MAX_TOKEN_REPLY_BYTES = 64 * 1024;

interface GoogleConfig {
  project_id: string;
  credentials_json?: string;
  allow_private_url: boolean;
  timeout_ms: number;
}

/** A source of access tokens, which the library keeps until they are about to expire. */
export function googleTokens(config: GoogleConfig): () => Promise<string> {
  // One refresh serves many requests, so it has a deadline of its own.
  async function fetchImplementation(url: string | URL, init: RequestInit): Promise<Response> {
    const request = new Request(String(url), { method: init.method, headers: init.headers, body: init.body });
    const cancellation = new Cancellation().child(config.timeout_ms);
    try {
      const response = await outbound.send({
        url: request.url,
        method: request.method,
        headers: Object.fromEntries(request.headers),
        body: init.body ? await request.bytes() : undefined,
        allowPrivate: config.allow_private_url,
        cancellation,
      });
      return new Response(await readBytes(response, MAX_TOKEN_REPLY_BYTES), response);
    } finally {
      cancellation.release();
    }
  }
  const auth = new GoogleAuth({
    scopes: SCOPE,
    projectId: config.project_id,
    credentials: config.credentials_json === undefined ? undefined : JSON.parse(config.credentials_json),
    clientOptions: { transporterOptions: { fetchImplementation: fetchImplementation as typeof fetch } },
  });
  return async () => {
    const client = await auth.getClient();
    // Federated credentials exchange their token through a transport of their own, which no option reaches.
    const exchanger = (client as { stsCredential?: { transporter: unknown } }).stsCredential;
    if (exchanger) exchanger.transporter = client.transporter;
    const { token } = await client.getAccessToken();
    if (!token) throw new Error("Google gave no access token");
    return token;
  };
}
