#!/usr/bin/env bun
import { restartAsGateway } from "./runtime-settings.ts";

// Before anything else is loaded, since a restart loads it all again.
const command = process.argv.slice(2).find((argument) => !argument.startsWith("-"));
if (command === "serve" || command === "demo") restartAsGateway();
await import("./program.ts");
