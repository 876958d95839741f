// The review page's requests. Addresses are relative, so each carries the token that is in the page's own.

const HEARTBEAT_MS = 2000;
const POST = { method: "POST", headers: { "Content-Type": "application/json" } };

export class Gone extends Error {
  message = "The review has stopped. All that was saved is kept. Run the same command, and open its new address.";
}

export async function call(route, body) {
  const response = await fetch(route, body && { ...POST, body: JSON.stringify(body) }).catch(() => null);
  if (!response || response.status === 403) throw new Gone(); // a new start on the same port has another token
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.error ?? "The review could not answer. Its terminal may say why.");
}

/** Tells `hear` again and again how far a release is, or null while the server is gone. */
export async function listen(hear) {
  hear(await call("alive").catch((error) => (error instanceof Gone ? null : {})));
  setTimeout(() => listen(hear), HEARTBEAT_MS);
}
