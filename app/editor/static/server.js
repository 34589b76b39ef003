// Talking to the server. An intent waits in local storage until the server has answered it.

/** The server's answer was no. */
export class Refusal extends Error {}

/** The server gave no answer, or cannot store anything for now. */
export class Unreachable extends Error {}

export async function request(path, options = {}) {
  const response = await fetch(`/editor/${path}`, options).catch(() => null);
  if (response?.ok) return response;
  // An edit waits through a lapsed login too, and is sent after the next.
  if (response?.status === 401) location.assign("/login");
  if (!response || response.status > 500 || response.status === 401) throw new Unreachable();
  throw new Refusal([409, 422].includes(response.status) ? (await response.json()).error : `the server failed (${response.status})`);
}

export const json = async (path, options) => (await request(path, options)).json();

const RETRY_MS = 1000;

export class Outbox {
  /** Each intent has a key of its own, so two tabs never overwrite each other's. */
  constructor(project, { answered, refused, changed }) {
    Object.assign(this, { prefix: `lapsdiff:${project}:`, answered, refused, changed, sending: false });
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    this.waiting = keys.map((key) => JSON.parse(localStorage.getItem(key))).sort((a, b) => a.time - b.time);
  }

  /** With `next`, the queue hands out another segment once the intent is stored. */
  add(view, action, next) {
    const time = performance.timeOrigin + performance.now();
    const intent = { id: crypto.randomUUID(), segment: view.id, revision: view.revision, action, time, next };
    this.store(intent);
    this.waiting.push(intent);
    this.changed(true);
    this.send();
  }

  store(intent) {
    localStorage.setItem(this.prefix + intent.id, JSON.stringify(intent));
  }

  async send() {
    if (this.sending) return;
    this.sending = true;
    while (this.waiting.length) {
      const [intent] = this.waiting;
      const answer = await json("intents", { method: "POST", body: JSON.stringify(intent) }).catch((error) => error);
      if (answer instanceof Error && !(answer instanceof Refusal)) {
        this.changed(false);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      this.waiting.shift();
      // Later intents were made on top of this one's preview.
      for (const later of this.waiting.filter((other) => other.segment === answer.id && other.revision === intent.revision)) {
        this.store(Object.assign(later, { revision: answer.revision }));
      }
      localStorage.removeItem(this.prefix + intent.id);
      if (answer instanceof Refusal) this.refused(intent, answer.message);
      else this.answered(intent, answer);
      this.changed(true);
    }
    this.sending = false;
  }
}
