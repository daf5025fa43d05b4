import { structuredPatch } from "diff";
import type { JSX } from "preact";
import type { Problem } from "../../config/problems.ts";
import { useAction } from "../hooks.ts";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice, Notice, type Tone } from "../ui/display.tsx";
import type { Proposal } from "./config-api.ts";
import { Description } from "./inputs.tsx";

const LINE_TONES: Record<string, Tone> = { "+": "good", "-": "bad" };

export function ProblemList({ problems }: { problems: Problem[] }): JSX.Element {
  return (
    <ul>
      {problems.map(({ line, key, message, remedy }, index) => (
        <li key={index}>
          Line {line}: {key && <code>{key}</code>} <Description text={`${message}; ${remedy}`} />
        </li>
      ))}
    </ul>
  );
}

function Diff({ before, after }: { before: string; after: string }): JSX.Element {
  const { hunks } = structuredPatch("", "", before, after);
  if (hunks.length === 0) return <p class="muted">No line differs from the version in force, secrets aside.</p>;
  return (
    <div class="develop-diff mono" role="group" aria-label="Changes" tabIndex={0}>
      {hunks.map(({ newStart, lines }) => (
        <div key={newStart}>
          <header class="muted">Line {newStart}</header>
          {lines.map((line, index) => (
            <div key={index} class={LINE_TONES[line.charAt(0)]}>
              {line.charAt(0)} {line.slice(1)}
            </div>
          ))}
        </div>
      ))}
    </div>
  );
}

export interface ReviewProps {
  proposal: Proposal;
  onDeploy(): Promise<void>;
  onClose(): void;
}

export function Review({ proposal, onDeploy, onClose }: ReviewProps): JSX.Element {
  const { title, moved, warnings, before, text } = proposal;
  const deploy = useAction(onDeploy);
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button kind="primary" disabled={deploy.isBusy} onClick={deploy.run}>
        Deploy
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={onClose} actions={actions} wide>
      <ErrorNotice error={deploy.error} />
      {moved.map(({ origin, policy, from, to, reason }) => (
        <Notice key={`${origin} ${from}`}>
          <strong>
            {policy} moves from position {from + 1} to {to + 1} on {origin}.
          </strong>{" "}
          {reason}
        </Notice>
      ))}
      {warnings.length > 0 && (
        <Notice tone="warn">
          <ProblemList problems={warnings} />
        </Notice>
      )}
      <Diff before={before} after={text} />
    </Dialog>
  );
}
