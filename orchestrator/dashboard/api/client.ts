// Calls the orchestrator that served the page.

import type { Methods } from "./methods.ts";
import { forgetSession, keepSession, session } from "./session.ts";

const TIMEOUT_MS = 10_000;

/** The code of a call that got no answer from an orchestrator. The others are gRPC's. */
export const UNREACHABLE = "UNREACHABLE";

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function asApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  return new ApiError("INTERNAL", error instanceof Error ? error.message : String(error));
}

async function post(method: string, request: object, credential: string | null): Promise<unknown> {
  const headers = new Headers({
    "Content-Type": "application/json",
    "tessera-operator": "dashboard",
  });
  if (credential !== null) headers.set("Authorization", `Bearer ${credential}`);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let response: Response;
  let body: unknown;
  try {
    const options = { method: "POST", headers, body: JSON.stringify(request), signal };
    response = await fetch(`/api/v1/${method}`, options);
    body = await response.json();
  } catch {
    // A proxy's error page is not JSON, and so ends here too.
    throw new ApiError(UNREACHABLE, "the orchestrator did not answer");
  }
  if (response.ok) return body;
  const { code = "UNKNOWN", error = `HTTP ${response.status}` } = body as Record<string, string>;
  throw new ApiError(code, error);
}

export async function call<Method extends keyof Methods>(
  method: Method,
  request: Partial<Methods[Method][0]>,
): Promise<Methods[Method][1]> {
  const credential = session.value;
  try {
    return (await post(method, request, credential)) as Methods[Method][1];
  } catch (error) {
    if (asApiError(error).code === "UNAUTHENTICATED" && credential === session.value) {
      forgetSession("Your session has ended, or the mesh has a new token.");
    }
    throw error;
  }
}

export async function signIn(proof: Methods["SignIn"][0]): Promise<void> {
  keepSession(((await post("SignIn", proof, null)) as Methods["SignIn"][1]).session);
}
