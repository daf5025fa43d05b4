import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { request } from "./api.ts";
import { useAction } from "./hooks.ts";
import { setToken } from "./session.ts";
import { Button, Field } from "./ui/controls.tsx";

export function SignIn(): JSX.Element {
  const [typed, setTyped] = useState("");
  const signIn = useAction(async (event: Event) => {
    event.preventDefault();
    await request("/admin/config/status", { headers: { authorization: `Bearer ${typed.trim()}` } });
    setToken(typed.trim());
  });
  const hint = (
    <>
      Or run <code>sluice console</code> on the gateway's host for a sign-in link.
    </>
  );
  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={signIn.run}>
        <h1 class="brand">Sluice</h1>
        <Field label="Admin token" hint={hint} error={signIn.error?.message}>
          <input type="password" required autofocus onInput={(event) => setTyped(event.currentTarget.value)} />
        </Field>
        <Button kind="primary" type="submit" disabled={signIn.isBusy}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
