// Talking to the referee.

let refusal = { text: "", until: 0 };

export const lastRefusal = () => (Date.now() < refusal.until ? refusal.text : "");
export const refuse = (text) => (refusal = { text, until: Date.now() + 9000 });

// Resolves to its `answer` (true if it has none), or to the `error` that it was refused with. It shows nothing.
export async function attempt(path, body = {}) {
  try {
    const sent = body instanceof File ? { body } : { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(`api/${path}`, { method: "POST", ...sent });
    const answer = response.status === 204 || (await response.json());
    return response.ok ? { answer } : { error: answer.error };
  } catch {
    return { error: "That did not reach the referee. Try again." };
  }
}

// Resolves to its answer, or to null if it was refused. The page then says why.
export async function post(path, body) {
  const { answer = null, error = "" } = await attempt(path, body);
  refuse(error);
  return answer;
}

// The version of the game that this page has seen, so that the referee can tell a repeated tap.
let seen = null;
export const saw = (version) => (seen = version);

export async function send(given) {
  const answer = await post("command", { ...given, seen });
  if (answer) seen = Math.max(seen, answer.seen);
  return answer;
}

export const command = (name, fields = {}) => send({ do: name, ...fields });

// The second click of a double click lands on whatever has taken the button's place.
export const once = (handler) => (event) => event.detail > 1 || handler(event);

export class Refused extends Error {}

export const query = (fields) => new URLSearchParams(Object.entries(fields).filter(([, value]) => value != null));

export async function get(path, fields = {}) {
  const response = await fetch(`api/${path}?${query(fields)}`, { signal: AbortSignal.timeout(30000) });
  if (!response.ok) throw new Refused((await response.json()).error);
  return response;
}

export const getJson = async (path, fields) => (await get(path, fields)).json();

// `done` is told why the job failed, if it did.
export async function repeat(job, pauseMs, done = () => {}) {
  for (;;) {
    done(await job().then(() => "", (error) => (error instanceof Refused ? error.message : "The referee is not answering. Trying again…")));
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}

// Decoded before it is shown, or the picture would blink.
export async function loadPicture(element, attribute, path, fields) {
  const [jpeg, image] = [await (await get(path, fields)).blob(), new Image()];
  if (jpeg.size) {
    image.src = URL.createObjectURL(jpeg);
    await image.decode();
  }
  const before = element.getAttribute(attribute);
  element.setAttribute(attribute, image.src);
  URL.revokeObjectURL(before);
}
