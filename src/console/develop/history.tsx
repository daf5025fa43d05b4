import type { JSX } from "preact";
import type { VersionSource, VersionSummary } from "../../config/versions.ts";
import { api } from "../api.ts";
import { useLoad } from "../hooks.ts";
import { Button } from "../ui/controls.tsx";
import { Badge, Card, ErrorNotice } from "../ui/display.tsx";

const SOURCES: Record<VersionSource, string> = {
  start: "Start-up",
  file: "File edit",
  push: "Deploy",
  rollback: "Rollback",
};
const WHEN = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

export interface HistoryProps {
  /** The list is read again when this changes. */
  seen: number;
  /** A rollback would replace unsaved changes. */
  isLocked: boolean;
  onRollBack(version: number): void;
}

export function History({ seen, isLocked, onRollBack }: HistoryProps): JSX.Element {
  const { data, error } = useLoad(
    (signal) => api<{ versions: VersionSummary[]; version: number }>("/admin/config/versions", { signal }),
    [seen],
    5000,
  );
  return (
    <Card title="Versions" lead={isLocked ? "Save or discard to roll back." : "A rollback shows its changes first."}>
      <ErrorNotice error={error} />
      <ol class="develop-versions">
        {data?.versions.map(({ version, saved_at, source, host }) => (
          <li key={version} class="heading">
            <div>
              <strong>Version {version}</strong>
              <p class="muted small" title={`On ${host}`}>
                {SOURCES[source]}, {WHEN.format(new Date(saved_at))}
              </p>
            </div>
            {version === data.version ? (
              <Badge tone="good">In force</Badge>
            ) : (
              <Button
                aria-label={`Roll back to version ${version}`}
                disabled={isLocked}
                onClick={() => onRollBack(version)}
              >
                Roll back
              </Button>
            )}
          </li>
        ))}
      </ol>
    </Card>
  );
}
