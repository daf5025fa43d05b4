/** The real parser process, which also fails when a file's name tells it to. */
import "../../workers/parse.ts";

process.prependListener("message", ({ args: [name] }) => {
  if (name.startsWith("crash")) process.kill(process.pid, "SIGKILL");
  if (name.startsWith("hang")) for (;;);
});
