import type { JSX } from "preact";

export const PlaygroundPage = (): JSX.Element => <h1>Playground</h1>;
