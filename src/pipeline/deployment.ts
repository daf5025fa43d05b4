import type { Config } from "../config/schema.ts";
import { invalidRequest } from "../core/refusal.ts";
import { ResourceLease } from "./resources.ts";
import { compileRoute, type Route } from "./route.ts";

const LOCAL_HOST = /^(localhost|\d+\.\d+\.\d+\.\d+|\[[\da-f:.]+\])$/;
const PORT = /\.?(:\d*)?$/;

/** One version of the config in one worker. A request keeps the version it began with. */
export class Deployment {
  #users = 1;
  #latest: { hostHeader: string; route: Route } | undefined;

  private constructor(
    private readonly routes: Map<string, Route>,
    private readonly lease: ResourceLease,
  ) {}

  static async compile({ origins, ...settings }: Config): Promise<Deployment> {
    const resources = new ResourceLease();
    const routes = new Map<string, Route>();
    try {
      for (const [origin, config] of Object.entries(origins)) {
        routes.set(origin.toLowerCase(), await compileRoute(config, { settings, resources, origin }));
      }
    } catch (error) {
      resources.release();
      throw error;
    }
    return new Deployment(routes, resources);
  }

  routeFor(hostHeader: string = ""): Route {
    if (this.#latest?.hostHeader !== hostHeader) this.#latest = { hostHeader, route: this.#match(hostHeader) };
    return this.#latest.route;
  }

  #match(hostHeader: string): Route {
    const host = hostHeader.toLowerCase().replace(PORT, "");
    let route = this.routes.get(host);
    if (!route && this.routes.size === 1 && LOCAL_HOST.test(host)) [route] = this.routes.values();
    for (let dot = host.indexOf("."); !route && dot >= 0; dot = host.indexOf(".", dot + 1)) {
      route = this.routes.get(`*${host.slice(dot)}`);
    }
    if (!route) throw invalidRequest("unknown_host", "no origin is configured for this Host header", 404);
    return route;
  }

  retain(): void {
    this.#users++;
  }

  /** Called once when the version is replaced, and once for each `retain`. */
  release(): void {
    if (--this.#users === 0) this.lease.release();
  }
}
