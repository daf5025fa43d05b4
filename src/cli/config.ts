import { type Command, InvalidArgumentError } from "commander";
import { withAdminOptions } from "./admin-options.ts";

type Actions = typeof import("./config-actions.ts");

function version(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a number from `sluice config versions`.");
  return Number(text);
}

export function addConfigCommands(program: Command): void {
  const config = program.command("config").description("see and change the configuration of a running gateway");
  const add = (name: keyof Actions, description: string): Command =>
    withAdminOptions(config.command(name))
      .description(description)
      .action(async (...args: unknown[]) =>
        Reflect.apply((await import("./config-actions.ts"))[name], undefined, args),
      );
  const changes = [
    add("push", "validate a configuration, save it and put it into force").argument("<file>"),
    add("rollback", "put an earlier version into force again").argument("<version>", "its number", version),
  ];
  for (const command of changes) {
    command
      .option("--if-version <version>", "refuse unless this version is still the newest", version)
      .option("--dry-run", "say what would happen, and change nothing");
  }
  add("show", "print a version, without its secrets").argument("[version]", "default: the one in force", version);
  add("versions", "list the versions that can be rolled back to");
  add("status", "show each host's version, and why the last change was refused");
}
