// Asking the server.

export const MAX_UPLOAD_BYTES = 256 * 2 ** 20;
const NOT_SAVED = 507;

/** The server is down or cannot write, so the same request may succeed later. */
export class Outage extends Error {}
/** It has done the work, but only in its memory. */
export class NotSaved extends Outage {}

/** The server refuses it too, but a browser that is still sending never hears why. */
export const tooLarge = (name, limit) => new Error(`${name}: over the limit of ${limit / 2 ** 20} MB for an upload; use the command line`);

/** `body` is a Blob, or a value to send as JSON. */
export async function request(method, path, query = {}, body = undefined) {
  if (body?.size > MAX_UPLOAD_BYTES) throw tooLarge(body.name, MAX_UPLOAD_BYTES);
  const content = body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await fetch(`api/${path}?${new URLSearchParams(query)}`, { method, ...content }).catch(() => {
    throw new Outage("The studio does not answer; start “glifo studio” again");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new (response.status === NOT_SAVED ? NotSaved : Error)(error ?? `The studio failed (${response.status}); its terminal says why.`);
}

export const ask = async (...details) => (await request(...details)).json();
