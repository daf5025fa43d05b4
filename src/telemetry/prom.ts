/** The parts of prom-client that Sluice uses. Its index loads much else, which takes 35 ms in every thread. */
import type * as Prom from "prom-client";

export const Counter: typeof Prom.Counter = require("prom-client/lib/counter.js");
export const Gauge: typeof Prom.Gauge = require("prom-client/lib/gauge.js");
export const Histogram: typeof Prom.Histogram = require("prom-client/lib/histogram.js");
export const Registry: typeof Prom.Registry = require("prom-client/lib/registry.js");
export const AggregatorRegistry: typeof Prom.AggregatorRegistry = require("prom-client/lib/cluster.js");
