// Talking to the referee.

let refusal = { text: "", until: 0 };

export const lastRefusal = () => (Date.now() < refusal.until ? refusal.text : "");

// Resolves to whether it was accepted.
export async function post(path, body = {}) {
  let text = "";
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(`api/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
    if (!response.ok) text = (await response.json()).error;
  } catch {
    text = "That did not reach the referee. Try again.";
  }
  refusal = { text, until: Date.now() + 7000 };
  return !text;
}

export const command = (name, fields = {}) => post("command", { do: name, ...fields });

export async function get(path, step) {
  const response = await fetch(`api/${path}${step ? `?step=${step}` : ""}`, { signal: AbortSignal.timeout(8000) });
  if (!response.ok) throw new Error(response.statusText);
  return response;
}
