import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { ProxyConfig, TlsConfig } from "../../schemas/proxy.ts";
import { isLoopback } from "../outbound/addresses.ts";
import type { Problems } from "./problems.ts";

type Reporter = ReturnType<Problems["at"]>;

function checkFiles(tls: TlsConfig, { error, warning }: Reporter): void {
  function read<Parsed>(key: keyof TlsConfig, parse: (pem: string) => Parsed, wanted: string): Parsed | undefined {
    try {
      return parse(readFileSync(tls[key], "utf8"));
    } catch (cause) {
      const { syscall, code } = cause as NodeJS.ErrnoException;
      if (syscall) error([key], `cannot be read (${code})`, `check that ${tls[key]} is a file that this user may read`);
      else error([key], `does not hold ${wanted}`, "`openssl x509` and `openssl pkey` convert other forms");
      return undefined;
    }
  }
  const certificate = read("cert_file", (pem) => new X509Certificate(pem), "a PEM certificate");
  const key = read("key_file", createPrivateKey, "a PEM private key without a passphrase");
  if (certificate && key && !certificate.checkPrivateKey(key))
    error(
      ["key_file"],
      "is not the key of the first certificate in `cert_file`",
      "name the pair that belongs together",
    );
  if (certificate && certificate.validToDate < new Date())
    warning(["cert_file"], `expired on ${certificate.validTo}`, "renew it, since clients will refuse to connect");
}

/** Makes the paths absolute. A running gateway has read its files, so a renewal under way cannot fail a reload. */
export function settleTls(
  proxy: ProxyConfig | undefined,
  directory: string,
  problems: Problems,
  isRunning: boolean,
): void {
  for (const [tls, ...path] of [
    [proxy?.tls, "proxy", "tls"],
    [proxy?.admin?.tls, "proxy", "admin", "tls"],
  ] as const) {
    if (!tls || !problems.isSound(...path)) continue;
    tls.cert_file = resolve(directory, tls.cert_file);
    tls.key_file = resolve(directory, tls.key_file);
    if (!isRunning) checkFiles(tls, problems.at(...path));
  }
  const admin = proxy?.admin;
  if (isRunning || !admin || admin.tls || isLoopback(admin.bind_address ?? "127.0.0.1")) return;
  const message = "is beyond loopback without TLS, so the admin token crosses the network in the clear";
  problems.at("proxy", "admin").warning(["bind_address"], message, "set `proxy.admin.tls`");
}
