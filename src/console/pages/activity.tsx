import type { JSX } from "preact";

export const ActivityPage = (): JSX.Element => <h1>Activity</h1>;
