import type { JSX } from "preact";

export const KnowledgePage = (): JSX.Element => <h1>Knowledge</h1>;
