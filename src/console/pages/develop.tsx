import type { JSX } from "preact";

export const DevelopPage = (): JSX.Element => <h1>Develop</h1>;
