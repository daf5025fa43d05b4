import "./style.css";
import { type JSX, render } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { linkTo, useRoute } from "./hooks.ts";
import { ActivityPage } from "./pages/activity.tsx";
import { DevelopPage } from "./pages/develop.tsx";
import { KnowledgePage } from "./pages/knowledge.tsx";
import { PlaygroundPage } from "./pages/playground.tsx";
import { currentToken, SESSION_EVENT, setToken, takeTokenFromLink } from "./session.ts";
import { SignIn } from "./sign-in.tsx";
import { Button } from "./ui/controls.tsx";
import { ErrorNotice } from "./ui/display.tsx";

const PAGES = [
  { name: "develop", title: "Develop", View: DevelopPage },
  { name: "playground", title: "Playground", View: PlaygroundPage },
  { name: "knowledge", title: "Knowledge bases", View: KnowledgePage },
  { name: "activity", title: "Activity", View: ActivityPage },
] as const;

/** Keeps the navigation working when a page fails. */
function Content({ View }: { View: () => JSX.Element }): JSX.Element {
  const [error] = useErrorBoundary(reportError);
  return <main class="page stack">{error ? <ErrorNotice error={error} /> : <View />}</main>;
}

function Console(): JSX.Element {
  const route = useRoute();
  const current = PAGES.find(({ name }) => name === route.page) ?? PAGES[0];
  useEffect(() => void (document.title = `${current.title} · Sluice`), [current]);
  return (
    <>
      <header class="top">
        <span class="brand">Sluice</span>
        <nav aria-label="Pages">
          {PAGES.map(({ name, title }) => (
            <a key={name} href={linkTo(name)} aria-current={name === current.name ? "page" : undefined}>
              {title}
            </a>
          ))}
        </nav>
        <Button kind="quiet" onClick={() => setToken(null)}>
          Sign out
        </Button>
      </header>
      <Content key={current.name} View={current.View} />
    </>
  );
}

function show(): void {
  render(currentToken() ? <Console /> : <SignIn />, document.body);
}

takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);
addEventListener(SESSION_EVENT, show);
show();
