import type { AwsSigV4Config } from "./config.ts";

export interface AwsCredentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
  expiration?: Date;
}

export type CredentialSource = () => Promise<AwsCredentials>;

/** Stands in for the SDK's errors, which quote files, roles and accounts. */
export class CredentialsUnavailable extends Error {
  constructor() {
    super("no AWS credentials could be obtained");
  }
}

const STS_TIMEOUTS = { connectionTimeout: 5000, requestTimeout: 10_000, throwOnRequestTimeout: true };

/** Nothing is fetched until the first call. Temporary credentials are kept, and renewed before they expire. */
export async function openCredentials({ region, credentials }: AwsSigV4Config): Promise<CredentialSource> {
  if (credentials.source === "static") {
    const { access_key_id: accessKeyId, secret_access_key: secretAccessKey, session_token: sessionToken } = credentials;
    return async () => ({ accessKeyId, secretAccessKey, sessionToken });
  }
  const { defaultProvider } = await import("@aws-sdk/credential-provider-node");
  const chain = defaultProvider({ clientConfig: { region, requestHandler: STS_TIMEOUTS } });
  const source =
    credentials.source === "assume_role"
      ? await assumingRole(chain, region, credentials.role_arn, credentials.external_id)
      : chain;
  return () => source().catch(() => Promise.reject(new CredentialsUnavailable()));
}

async function assumingRole(
  base: CredentialSource,
  region: string,
  RoleArn: string,
  ExternalId: string | undefined,
): Promise<CredentialSource> {
  const { getDefaultRoleAssumer } = await import("@aws-sdk/nested-clients/sts");
  const { doesIdentityRequireRefresh, isIdentityExpired, memoizeIdentityProvider } = await import("@smithy/core");
  const assume = async (): Promise<AwsCredentials> =>
    // An assumer keeps the first credentials that it is given, so each renewal makes its own.
    getDefaultRoleAssumer({ region, requestHandler: STS_TIMEOUTS })(await base(), {
      RoleArn,
      ExternalId,
      RoleSessionName: "sluice",
    });
  return memoizeIdentityProvider(assume, isIdentityExpired, doesIdentityRequireRefresh) as CredentialSource;
}
