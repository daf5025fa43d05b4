import { connectAdmin } from "./admin-client.ts";
import type { AdminOptions } from "./admin-options.ts";

/** The token is in the fragment, which a browser sends to no server. */
export function signInLink(adminUrl: string, token: string): string {
  return `${adminUrl}/#token=${encodeURIComponent(token)}`;
}

export async function printConsoleLink(options: AdminOptions): Promise<void> {
  const admin = connectAdmin(options);
  // A gateway that is down, or a wrong token, is better explained here than in the browser.
  await admin.fetch("GET", "/admin/config/status");
  console.log(signInLink(admin.url, admin.token));
}
