const ADDRESS_REMEDY = "set proxy.bind_address and proxy.admin.bind_address to addresses of this machine";

/** Why a command failed, with a remedy where the system's own message has none. */
export function explain(error: unknown, command: string | undefined): string {
  if (!(error instanceof Error)) return String(error);
  const { code, syscall, path } = error as NodeJS.ErrnoException;
  const choosePort =
    command === "demo"
      ? "choose another with --port, --admin-port, --model-port or --webhook-port"
      : "set proxy.http_bind_port or proxy.admin.port to another";
  if (code === "EADDRINUSE") {
    const port = /port (\d+)/.exec(error.message)?.[1] ?? "";
    return `port ${port} is in use; stop the program that holds it, or ${choosePort}`;
  }
  if (code === "EADDRNOTAVAIL" || syscall === "getaddrinfo") return `cannot listen on that address; ${ADDRESS_REMEDY}`;
  if (code === "EACCES" && syscall === "listen") return `a port below 1024 needs privileges; ${choosePort}`;
  if (syscall === "mkdir") return `cannot create ${path} (${code}); set proxy.data_dir to a writable directory`;
  return error.message;
}
