// The list of segments to work through, its filters, and how far the work is.

import { make } from "./dom.js";
import { mediaOf } from "./media.js";
import { json } from "./server.js";

export const MARKS = { draft: "○", approved: "✓", flagged: "⚑", excluded: "✕" };
const percent = (share) => `${Math.round(100 * share)}%`;

export class Queue {
  /** Each is [id, song, text, status, confidence, reviewer, defects]. So many more lie before and after them. */
  segments = [];
  before = 0;
  after = 0;
  #drawn = new Map();

  constructor(element, editor) {
    Object.assign(this, { element, editor, list: element.querySelector(".segments") });
    this.filters = [...element.querySelectorAll(".filters > *")];
    for (const filter of this.filters) filter.addEventListener("input", () => editor.attempt(() => this.refresh()));
    editor.addEventListener("view", () => this.#mark());
    editor.handOut = () => json(`next?${this.#query({ after: editor.view?.id ?? "" })}`, { method: "POST" });
  }

  /** Fetch the list again, and open a free segment if none of the project's is open. */
  async refresh() {
    const { editor } = this, last = editor.view?.id ?? sessionStorage.getItem(`lapsdiff-open:${editor.project}`) ?? "";
    const { segments, before, after, songs, authors } = await json(`queue?${this.#query({ around: last })}`);
    Object.assign(this, { segments, before, after });
    this.#options("song", "Every song", songs);
    this.#options("author", "Anyone", authors.map((author) => [author, author]));
    this.draw();
    if (editor.view && !songs.some(([number]) => number === editor.view.song.number)) editor.close();
    if (!editor.view && !editor.opening && segments.length) {
      await editor.open(segments.some(([id]) => id === last) ? last : (await editor.handOut()) ?? segments[0][0]);
    }
  }

  #query(more) {
    const wanted = this.filters.filter((filter) => filter.value.trim()).map((filter) => [filter.name, filter.value.trim()]);
    return new URLSearchParams([...wanted, ...Object.entries(more)]);
  }

  async refreshStanding() {
    const { approved, left, effort, learning } = await json("standing");
    const recent = effort && `Your last ${effort.segments} needed ${percent(effort.phones)} of phones and ${percent(effort.notes)} of notes corrected.`;
    this.element.querySelector(".standing").replaceChildren(
      make("b", {}, `${approved.toFixed(1)} min approved, ${left.toFixed(1)} min left`),
      make("span", {}, recent),
      make("span", {}, learning && `The aligner: ${learning}.`),
    );
  }

  get #index() { return this.segments.findIndex(([id]) => id === this.editor.view?.id); }

  neighbour(step) { return this.segments[Math.max(this.#index + step, -1)]?.[0]; }

  /** What the server is likely to hand out, so that it can be fetched ahead. */
  #likelyNext() {
    const index = this.#index, others = [...this.segments.slice(index + 1), ...this.segments.slice(0, Math.max(0, index))];
    return others.find(([id, , , status]) => (status === "draft" || status === "flagged") && !this.editor.others[id])?.[0];
  }

  #options(name, any, choices) {
    const select = this.filters.find((filter) => filter.name === name), { value } = select, key = JSON.stringify(choices);
    if (select.dataset.key === key) return;
    select.dataset.key = key;
    select.replaceChildren(new Option(any, ""), ...choices.map(([id, text]) => new Option(text, id, false, `${id}` === value)));
  }

  /** Rows that have not changed are kept, so that a long list costs little. */
  draw() {
    const listed = this.segments.map((segment) => [...segment, this.editor.others[segment[0]]]);
    const rows = new Map(listed.map((segment) => [segment.join(), this.#drawn.get(segment.join()) ?? this.#row(segment)]));
    const total = this.before + listed.length + this.after;
    this.element.querySelector(".shown").textContent = total > listed.length ? `${this.before + 1} to ${total - this.after} of ${total}` : "";
    for (const [key, row] of this.#drawn) if (!rows.has(key)) row.remove();
    let next = this.list.firstChild;
    for (const row of rows.values()) {
      if (row === next) next = row.nextSibling;
      else this.list.insertBefore(row, next);
    }
    this.#drawn = rows;
    this.#highlight();
  }

  #row([id, song, text, status, confidence, reviewer, defects, viewer]) {
    const open = () => this.editor.open(id).then(() => this.editor.canvas.focus());
    const state = `${MARKS[status]} ${status === "draft" ? `${percent(confidence)} sure` : reviewer ? "reviewed" : status}`;
    const detail = [viewer && `✎ ${viewer}`, state, defects && `⚠ ${defects}`, song].filter(Boolean).join(" · ");
    return make("li", { onclick: open }, make("span", {}, text || "No words yet"), make("small", { className: status }, detail));
  }

  #highlight() {
    const row = this.list.children[this.#index], before = this.list.querySelector("[aria-current]");
    if (row === before) return null;
    before?.removeAttribute("aria-current");
    row?.setAttribute("aria-current", "true");
    return row;
  }

  #mark() {
    const row = this.#highlight(), index = this.#index;
    if ((this.before && index < 20) || (this.after && (index < 0 || index > this.segments.length - 20))) this.editor.attempt(() => this.refresh());
    if (!row) return;
    row.scrollIntoView({ block: "nearest" });
    for (const id of new Set([this.#likelyNext(), this.neighbour(1)].filter(Boolean))) {
      this.editor.attempt(async () => mediaOf(await json(`segments/${id}`)));
    }
  }
}
