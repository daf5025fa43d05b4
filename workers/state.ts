import { runStateActor } from "../src/state/actor.ts";

declare const self: Worker;

runStateActor(self);
