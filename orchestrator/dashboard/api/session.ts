// The credential that signing in gives. All tabs of this address share it.

import { Store } from "../../../common/web/store.ts";

const STORAGE_KEY = "tessera.session";

export const session = new Store(localStorage.getItem(STORAGE_KEY));

/** Why the page is signed out, if that was not the operator's wish. */
export const signOutReason = new Store("");

addEventListener("storage", () => session.set(localStorage.getItem(STORAGE_KEY)));

export function keepSession(value: string): void {
  localStorage.setItem(STORAGE_KEY, value);
  signOutReason.set("");
  session.set(value);
}

export function forgetSession(reason = ""): void {
  localStorage.removeItem(STORAGE_KEY);
  signOutReason.set(reason);
  session.set(null);
}
