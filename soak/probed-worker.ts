import "../test/support/faulty-worker.ts";
import "./probe.ts";
