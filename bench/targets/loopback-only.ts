// Preloaded into Portkey, which has no option for its address and would listen on every interface.
import { Server } from "node:http";

const listen = Server.prototype.listen;
Object.assign(Server.prototype, {
  listen(this: Server, port: number, _host: unknown, onListening: () => void): Server {
    return listen.call(this, { port, host: "127.0.0.1" }, onListening);
  },
});
