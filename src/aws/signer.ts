import type { AwsSigV4Config } from "./config.ts";
import { openCredentials } from "./credentials.ts";

/** A POST. The URL's path is as it goes on the wire, and header names are lower case. */
export interface SignableRequest {
  url: string;
  headers: Record<string, string>;
  body: string | Blob;
}

/** Gives all the headers to send. Throws `CredentialsUnavailable`, and may wait long for credentials. */
export type Signer = (request: SignableRequest) => Promise<Record<string, string>>;

/** The AWS libraries load here, so call it only for a route that signs. */
export async function createSigner(config: AwsSigV4Config): Promise<Signer> {
  const [{ SignatureV4 }, { Sha256 }, credentials] = await Promise.all([
    import("@smithy/signature-v4"),
    import("@smithy/core/checksum"),
    openCredentials(config),
  ]);
  const signer = new SignatureV4({ service: config.service, region: config.region, credentials, sha256: Sha256 });
  return async ({ url, headers, body }) => {
    const { protocol, hostname, host, pathname: path, searchParams } = new URL(url);
    const query = Object.fromEntries(searchParams);
    const payload = typeof body === "string" ? body : await body.bytes();
    const request = { method: "POST", protocol, hostname, path, query, headers: { ...headers, host }, body: payload };
    return (await signer.sign(request)).headers;
  };
}
