import { LiveConfig, type PrepareConfig } from "../config/live.ts";
import { lockDataDir } from "../data-dir/lock.ts";
import { Ingestion } from "../knowledge/ingest/ingestion.ts";
import { shareLimitMemory } from "../limits/memory.ts";
import { WorkerPool } from "../pool/pool.ts";
import { activityRoutes } from "../server/admin/activity-routes.ts";
import { startAdmin } from "../server/admin/admin.ts";
import { cacheRoutes } from "../server/admin/cache-routes.ts";
import { configRoutes } from "../server/admin/config-routes.ts";
import { healthRoutes } from "../server/admin/health-routes.ts";
import { knowledgeRoutes } from "../server/admin/knowledge-routes.ts";
import { openApiRoutes } from "../server/admin/openapi-routes.ts";
import { playgroundRoutes } from "../server/admin/playground-routes.ts";
import { statusRoutes } from "../server/admin/status-routes.ts";
import { Front } from "../server/front.ts";
import { log, sendLogsTo } from "../telemetry/log.ts";
import { openLogSink } from "../telemetry/log-sink.ts";
import { MetricsTotal } from "../telemetry/metrics-total.ts";
import { measureProcess } from "../telemetry/process-metrics.ts";
import { openConfig } from "./open-config.ts";

export interface Gateway {
  url: string;
  adminUrl: string;
  live: LiveConfig;
  /** Stops accepting, lets requests in flight end, then fails what is left. */
  drain(): Promise<void>;
}

export interface GatewayOptions {
  /** Another entry point for request workers, such as one that injects faults. */
  workerEntry?: URL;
  /** Sees the request workers' log lines before they are written. */
  filterLog?: (lines: string) => string;
}

/** Wires the parts of a running gateway together. */
export async function startGateway(file: string, options: GatewayOptions = {}): Promise<Gateway> {
  const sink = openLogSink();
  sendLogsTo(sink.write);
  const metrics = new MetricsTotal();
  shareLimitMemory();
  const { filterLog } = options;
  const writeLog = filterLog ? (lines: string): void => sink.write(filterLog(lines)) : sink.write;
  const pool = new WorkerPool({ writeLog, metrics, entry: options.workerEntry });
  const { loaded, home } = await openConfig(file);
  const { proxy } = loaded.config;
  lockDataDir(proxy.data_dir);
  log.level = proxy.log_level;
  const ingestion = new Ingestion(loaded.config, sink.write);
  let isDraining = false;

  const prepare: PrepareConfig = async (config) => {
    const commit = await pool.prepare(config);
    return () => {
      commit();
      front.configure(config);
      ingestion.configure(config);
    };
  };
  const live = new LiveConfig(file, loaded, prepare, home);
  await pool.start(loaded.config);
  const front = new Front(loaded.config, pool);
  setInterval(() => metrics.updateThisThread(), 1000).unref();
  const health = healthRoutes({
    isReady: () => pool.isReady && !isDraining,
    async metrics() {
      await pool.refreshMetrics();
      measureProcess(front.capacity, proxy);
      metrics.updateThisThread();
      return metrics.sum();
    },
  });
  const admin = startAdmin(proxy, {
    open: [health],
    guarded: [
      configRoutes(live),
      activityRoutes(pool),
      statusRoutes(live, pool, metrics),
      knowledgeRoutes(ingestion),
      openApiRoutes(),
      cacheRoutes(live, pool.state),
      playgroundRoutes(live, pool),
    ],
  });
  ingestion.resumeUnfinished();
  // At every log level: with port 0, this line is the only way to learn the ports.
  log
    .child({}, { level: "info" })
    .info({ url: front.listener.url, admin_url: admin.url, pid: process.pid }, "listening");

  async function drain(): Promise<void> {
    isDraining = true;
    log.info({ in_flight: front.capacity.requests }, "draining");
    const closed = front.listener.stop(false);
    await Promise.race([closed, Bun.sleep(proxy.drain_timeout_ms)]);
    await pool.stop();
    await Promise.race([closed, Bun.sleep(1000)]);
    await Promise.all([front.listener.stop(true), admin.stop(true)]);
    ingestion.stop();
    log.info("stopped");
    await sink.flush();
  }

  return { url: front.listener.url, adminUrl: admin.url, live, drain };
}
