// Talking to the referee.
/** @import { Gets, Posts } from "messages" */

import { refuse } from "./alert.js";

const PATIENCE_MS = 30000;

/** @typedef {Record<string, string | number | boolean | null | undefined>} Fields */
/** @template {string} Path @typedef {Path extends `${infer Bare}?${string}` ? Answer<Bare> : Path extends keyof Posts ? Posts[Path] : true} Answer */

class Refused extends Error {}

/** @param {unknown} error */
export const whyItFailed = (error) =>
  error instanceof Refused ? error.message : "The referee is not answering. Trying again…";

/** @param {string} path @param {Fields} fields */
export function address(path, fields = {}) {
  const given = Object.entries(fields).flatMap(([name, value]) => (value == null ? [] : [[name, String(value)]]));
  return `api/${path}?${new URLSearchParams(given)}`;
}

/** Resolves to its `answer` (true if it has none), or to the `error` that it was refused with. It shows nothing.
 * @template {string} Path @param {Path} path @param {object} body
 * @returns {Promise<{ answer?: Answer<Path>, error?: string }>} */
export async function attempt(path, body = {}) {
  try {
    const sent =
      body instanceof File ? { body } : { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`api/${path}`, { method: "POST", ...sent });
    const answer = response.status === 204 || (await response.json());
    return response.ok ? { answer } : { error: answer.error };
  } catch {
    return { error: "That did not reach the referee. Try again." };
  }
}

/** Resolves to its answer, or to null if it was refused. The page then says why.
 * @template {string} Path @param {Path} path @param {object} [body] */
export async function post(path, body) {
  const { answer, error = "" } = await attempt(path, body);
  refuse(error);
  return answer ?? null;
}

/** @param {string} path @param {Fields} [fields] */
async function fetched(path, fields) {
  const response = await fetch(address(path, fields), { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (!response.ok) throw new Refused((await response.json()).error);
  return response;
}

/** @template {keyof Gets} Path @param {Path} path @param {Fields} fields An `id` among them ends the path.
 * @returns {Promise<Gets[Path]>} */
export async function get(path, { id, ...fields } = {}) {
  return (await fetched(id == null ? path : `${path}/${id}`, fields)).json();
}

/** Resolves to null if it fails. The page then says why.
 * @template {keyof Gets} Path @param {Path} path @param {Fields} [fields] */
export async function getOrSayWhy(path, fields) {
  try {
    return await get(path, fields);
  } catch (error) {
    refuse(whyItFailed(error));
    return null;
  }
}

/** Its address in this browser, which is the caller's to revoke; or "" if there is no picture.
 * @param {string} path @param {Fields} [fields] */
export async function getPicture(path, fields) {
  const jpeg = await (await fetched(path, fields)).blob();
  if (!jpeg.size) return "";
  const image = Object.assign(new Image(), { src: URL.createObjectURL(jpeg) });
  await image.decode(); // before it is shown, or the picture would blink
  return image.src;
}

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
