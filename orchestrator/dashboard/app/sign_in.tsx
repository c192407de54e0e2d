// The page for someone who is signed out, and signing in by the code in a link.

import type { JSX } from "preact";
import { useState } from "preact/hooks";

import { useStore } from "../../../common/web/store.ts";
import { asApiError, signIn } from "../api/client.ts";
import { signOutReason } from "../api/session.ts";
import { sentence } from "../ui/format.ts";
import { Logo } from "../ui/icons.tsx";
import { Refusal } from "../ui/parts.tsx";

function showRefusal(error: unknown): void {
  signOutReason.set(sentence(asApiError(error).message));
}

/** Takes the code out of the address too, so that it is not copied or kept in the history. */
export async function signInByLink(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  await signIn({ code }).catch(showRefusal);
}

export function SignIn(): JSX.Element {
  const [token, setToken] = useState("");
  const submit = (event: Event): void => {
    event.preventDefault();
    signIn({ token: token.trim() }).catch(showRefusal);
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <Logo />
        <h1>Sign in to Tessera</h1>
        <p class="muted">
          Open the link that <code>tessera up</code> printed, or get a new one with{" "}
          <code>tessera dashboard</code>.
        </p>
        <Refusal text={useStore(signOutReason)} />
        <label>
          Or use the operator token
          <input
            type="password"
            autocomplete="off"
            required
            value={token}
            onInput={(event) => setToken(event.currentTarget.value)}
          />
        </label>
        <button type="submit" class="solid accent">
          Sign in
        </button>
      </form>
    </main>
  );
}
