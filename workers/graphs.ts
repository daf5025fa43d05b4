import { buildGraphs, type GraphJob } from "../src/stores/sqlite/graph-build.ts";

declare const self: Worker;

self.onmessage = ({ data }: MessageEvent<GraphJob>): void => {
  buildGraphs(data);
  self.postMessage("done");
};
