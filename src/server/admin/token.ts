import { randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ProxyConfig } from "../../../schemas/proxy.ts";

export function adminTokenFile(dataDir: string): string {
  return join(dataDir, "admin-token");
}

/** The configured token, or the one kept in `data_dir`, made on first use. */
export function adminToken({ admin, data_dir }: ProxyConfig): string {
  mkdirSync(data_dir, { recursive: true, mode: 0o700 });
  if (admin.token) return admin.token;
  const file = adminTokenFile(data_dir);
  const kept = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  if (kept) return kept;
  const token = randomBytes(32).toString("base64url");
  writeFileSync(file, `${token}\n`, { mode: 0o600 });
  return token;
}

export function bearsToken(request: Request, token: string): boolean {
  const given = request.headers.get("authorization")?.match(/^bearer +(.+)$/i)?.[1] ?? "";
  return timingSafeEqual(Bun.SHA256.hash(given), Bun.SHA256.hash(token));
}
