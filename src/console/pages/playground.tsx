import "./playground.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { OriginSummary, PlaygroundReport } from "../../pipeline/playground-report.ts";
import { api } from "../api.ts";
import { linkTo, useAction, useLoad } from "../hooks.ts";
import { Card, Empty, ErrorNotice, Page } from "../ui/display.tsx";
import { Waterfall } from "../waterfall.tsx";
import { type Ask, Composer } from "./playground-composer.tsx";
import { Answer, Decisions, Masks, ModelRequest, Passages, Summary } from "./playground-report.tsx";

export function PlaygroundPage(): JSX.Element {
  const origins = useLoad((signal) => api<{ origins: OriginSummary[] }>("/admin/origins", { signal }), []);
  const [report, setReport] = useState<PlaygroundReport>();
  const send = useAction(async (ask: Ask) => {
    try {
      setReport(await api<PlaygroundReport>("/admin/playground", { method: "POST", json: ask }));
    } catch (error) {
      setReport(undefined);
      throw error;
    }
  });
  return (
    <Page title="Playground" lead="Send a prompt through a real route and see what each step did with it.">
      <ErrorNotice error={origins.error ?? send.error} />
      <div class="playground" aria-busy={send.isBusy}>
        <div class="stack">
          {origins.data && <Composer origins={origins.data.origins} isBusy={send.isBusy} onSend={send.run} />}
          <div class="stack playground-result" aria-live="polite">
            {report && <Answer report={report} />}
          </div>
          {report && <Masks masks={report.masks} />}
          {report && <Decisions decisions={report.decisions} />}
        </div>
        {report ? (
          <div class="stack playground-result">
            <Summary report={report} />
            <Card
              title="Waterfall"
              actions={
                <a class="small" href={linkTo("activity", { request: report.request_id })}>
                  Open the trace
                </a>
              }
            >
              <Waterfall steps={report.steps} />
            </Card>
            <div class="playground-pair">
              <Passages passages={report.passages} />
              <ModelRequest report={report} />
            </div>
          </div>
        ) : (
          <div class="card playground-blank">
            <Empty title={send.isBusy ? "Waiting for the answer…" : "Nothing sent yet"}>
              Each step's time and outcome appear here, with the passages, the masks and the request that the model
              received. Traces and logs keep none of the text.
            </Empty>
          </div>
        )}
      </div>
    </Page>
  );
}
