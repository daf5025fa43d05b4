import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { api, path } from "../../api.ts";
import { Notice } from "../../ui/display.tsx";
import { counted } from "../../format.ts";
import { isReadable } from "./file-types.ts";

const UPLOADS_AT_ONCE = 3;
// Hidden files, Word's lock files, and installed packages.
const IGNORED = /^(\.|~\$|node_modules$)/;

interface Chosen {
  name: string;
  read(): Promise<File>;
  /** Found in a folder, and of no known type. */
  isSkipped?: boolean;
}

async function filesIn(entry: FileSystemEntry): Promise<Chosen[]> {
  const name = entry.fullPath.slice(1);
  if (entry.isFile)
    return [{ name, read: () => new Promise((...ends) => (entry as FileSystemFileEntry).file(...ends)) }];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const children: FileSystemEntry[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (batch.length === 0) break;
    children.push(...batch.filter((child) => !IGNORED.test(child.name)));
  }
  return (await Promise.all(children.map(filesIn))).flat();
}

function chosen(file: File): Chosen {
  return { name: file.name, read: async () => file };
}

async function dropped({ items }: DataTransfer): Promise<Chosen[]> {
  const isAlone = items.length === 1;
  const found = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) {
      // As with `sluice kb add`, names start below the folder, unless that could make two files one.
      const start = isAlone ? entry.fullPath.length : 0;
      const files = await filesIn(entry);
      return files.map(({ name, read }) => ({ name: name.slice(start), read, isSkipped: !isReadable(name) }));
    }
    return file ? [chosen(file)] : [];
  });
  return (await Promise.all(found)).flat();
}

export function Upload({ url, onAccepted }: { url: string; onAccepted(): void }): JSX.Element {
  const [isOver, setOver] = useState(false);
  const [waiting, setWaiting] = useState(0);
  const [refusals, setRefusals] = useState<{ name: string; cause: string }[]>([]);
  const [skipped, setSkipped] = useState(0);
  const refuse = (name: string, { message }: Error): void => setRefusals((all) => [...all, { name, cause: message }]);

  async function send(all: Chosen[]): Promise<void> {
    const files = all.filter(({ isSkipped }) => !isSkipped);
    setSkipped(all.length - files.length);
    if (waiting === 0) setRefusals([]);
    setWaiting((count) => count + files.length);
    const queue = files.values();
    async function work(): Promise<void> {
      for (const { name, read } of queue) {
        await read()
          .then((body) => api(url + path`/documents/${name}?wait=false`, { method: "PUT", body }))
          .catch((error: Error) => refuse(name, error));
        setWaiting((count) => count - 1);
      }
    }
    await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, work));
    onAccepted();
  }

  return (
    <>
      <label
        class={isOver ? "kb-drop over" : "kb-drop"}
        onDragOver={(event) => {
          event.preventDefault();
          setOver(true);
        }}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => {
          event.preventDefault();
          setOver(false);
          dropped(event.dataTransfer as DataTransfer).then(send, (error: Error) => refuse("The folder", error));
        }}
      >
        <input
          type="file"
          multiple
          aria-label="Choose files"
          onChange={({ currentTarget: input }) => {
            void send([...(input.files ?? [])].map(chosen));
            // So that the same file, once mended, can be chosen again.
            input.value = "";
          }}
        />
        <span>
          Drop files or folders here, or <span class="kb-choose">choose files</span>
        </span>
        <span class="small muted" aria-live="polite">
          {waiting > 0
            ? `Uploading: ${counted(waiting, "file")} to go`
            : "PDF, DOCX, Markdown, text, HTML, CSV or JSONL, up to 64 MiB each"}
        </span>
      </label>
      {skipped > 0 && <Notice tone="info">Skipped {counted(skipped, "file")} of no known type.</Notice>}
      {refusals.length > 0 && (
        <Notice tone="bad">
          Not added:
          <ul>
            {refusals.map(({ name, cause }, index) => (
              <li key={index}>
                <strong>{name}</strong>: {cause}
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
