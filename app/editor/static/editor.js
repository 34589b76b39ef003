// The editor's state: which segment is open, what is selected in it, and what has not been stored yet.

import { clamp } from "./dom.js";
import { draw, themeOf } from "./draw.js";
import { RATE, mediaOf } from "./media.js";
import { Player } from "./player.js";
import { PREVIEWED, previewed } from "./preview.js";
import { Scale } from "./scale.js";
import { Outbox, Refusal, Unreachable, json, request } from "./server.js";

const FIRST_SECONDS = 7;
const counted = (drafts) => `${drafts} untouched draft${drafts === 1 ? "" : "s"}`;

/** It fires `change` before each repaint, `view` for news from the server, `stored` for each intent, and `say`. */
export class Editor extends EventTarget {
  /** The segment as the server last sent it, and as it is drawn. */
  view = null;
  shown = null;
  media = null;
  scale = new Scale();
  player = new Player(() => this.repaint());
  tier = "phones";
  cursor = 0;
  /** A dragged stretch, as [start, end]. With none, the label at the cursor is selected. */
  range = null;
  /** The action that a drag would send if it ended now. */
  dragging = null;
  sargam = localStorage.getItem("lapsdiff-sargam") === "true";
  online = true;
  /** Who else has a segment open, by its id. */
  others = {};
  /** Asks the queue for the next segment that is free. */
  handOut = null;
  /** Set while a segment is being fetched. */
  opening = null;
  #span = FIRST_SECONDS * RATE;
  #frame = 0;
  #offered = null;

  constructor(canvas, project) {
    super();
    Object.assign(this, { canvas, project, context: canvas.getContext("2d", { alpha: false }) });
    this.outbox = new Outbox(project, {
      answered: (intent, view) => this.#answered(intent, view),
      refused: (intent, why) => {
        this.say(why, { problem: true });
        if (this.view) this.open(this.view.id);
      },
      changed: (online) => this.reached(online),
    });
  }

  get spans() { return this.shown[this.tier]; }
  get item() { return this.at(this.tier); }
  get stretch() { return this.range ?? (this.item ? [this.item.start, this.item.end] : [this.cursor, this.shown.end]); }

  /** The label of a tier under the cursor, and its number. */
  at(tier) { return this.shown[tier][this.indexAt(tier)]; }
  indexAt(tier, time = this.cursor) { return this.shown[tier].findIndex((span) => span.start <= time && time < span.end); }

  /** The start of the selected label: where it is, how far it may go, and the action that moves it. */
  get boundary() { return this.item && this.boundaryAt(this.item.start); }

  boundaryAt(at) {
    const { phones, notes, start, end, edges } = this.shown;
    if (at === start || at === end) {
      const range = edges[+(at === end)];
      return range && { at, range, move: (to) => ({ type: "move_edge", to, end: at === end }) };
    }
    const phone = phones.findIndex((span) => span.start === at), note = notes.findIndex((span) => span.start === at);
    if (phone >= 0) return { at, range: phones[phone].range, move: (to) => ({ type: "move_boundary", phone, to }) };
    return { at, range: notes[note].range, move: (to) => ({ type: "move_slur", note, to }) };
  }

  /** The MIDI number of the middle Sa, or null if notes are named by letter. */
  get tonic() {
    const { tonic } = this.shown.song, middle = (this.scale.low + this.scale.high) / 2 - 4;
    return this.sargam && tonic !== null ? tonic + 12 * Math.round((middle - tonic) / 12) : null;
  }

  select(time, tier = this.tier, range = null) {
    Object.assign(this, { tier, range, cursor: clamp(Math.round(time), this.shown.start, this.shown.end - 1) });
    this.repaint();
  }

  goTo(time, tier, range) {
    this.select(time, tier, range);
    this.scale.reveal(this.shown, this.cursor);
  }

  async open(id) {
    const turn = (this.opening = {});
    await this.attempt(async () => {
      const view = await json(`segments/${id}`), media = await mediaOf(view);
      if (turn === this.opening) this.#show(view, media);
    });
    if (turn === this.opening) this.opening = null;
  }

  close() {
    this.player.stop();
    this.view = null;
    this.#preview();
  }

  intend(action, next) {
    const settling = this.outbox.waiting.some((other) => other.segment === this.view.id && !PREVIEWED.includes(other.action.type));
    if ((settling || this.opening) && !["undo", "redo"].includes(action.type)) {
      this.say("Not done, because your last change is still on its way.", { problem: true });
      return false;
    }
    this.outbox.add(this.view, action, next);
    return true;
  }

  /** Of the segment that was approved last, if it has repeats; else of the open one. */
  copyToRepeats() {
    this.outbox.add(this.#offered ?? this.view, { type: "copy_to_repeats" });
  }

  async setTonic(tonic) {
    await request(`songs/${this.view.song.number}/tonic/${tonic}`, { method: "POST" });
    this.sargam = true;
    await this.open(this.view.id);
  }

  drag(action) {
    this.dragging = action;
    this.#preview();
  }

  /** Do something that needs the server, and tell the user if it cannot be done. */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      if (error instanceof Refusal) this.say(error.message, { problem: true });
      else if (error instanceof Unreachable) this.reached(false);
      else throw error;
    }
  }

  reached(online) {
    this.online = online;
    this.#preview();
  }

  say(text, options = {}) { this.#fire("say", { text, ...options }); }

  resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width) return;
    Object.assign(this.canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
    this.scale.resize(width, height);
    this.theme = themeOf(this.canvas);
    draw(this.context, this);
  }

  repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      const { playhead } = this.player, { scale } = this;
      if (playhead !== null && this.shown) {
        if (playhead > scale.right || playhead < scale.left) scale.show(this.shown, playhead, playhead + scale.right - scale.left);
        this.repaint();
      }
      this.#fire("change");
      if (this.theme) draw(this.context, this);
    });
  }

  #answered(intent, view) {
    const same = view.id === this.view?.id && view.from === this.view.from && view.to === this.view.to;
    const here = intent.segment === this.view?.id, { type, status } = intent.action;
    if (same) this.#show(view, this.media);
    if (here && intent.next) this.attempt(() => this.#moveOn());
    else if (here && !same) this.open(view.id);
    this.#offered = view.repeats && status === "approved" ? view : null;
    if (this.#offered) {
      const button = { label: "Copy (C)", run: () => this.copyToRepeats() };
      this.say(`Approved. A line of it comes again in ${counted(view.repeats)}: copy its pronunciations and notes there?`, { button });
    } else if (type === "copy_to_repeats" || type === "spread_reading") {
      this.say(`Changed ${counted(view.others)}.`);
    }
    this.#fire("stored", { intent, view });
  }

  async #moveOn() {
    const turn = (this.opening = {});
    const id = await this.handOut().finally(() => turn === this.opening && (this.opening = null));
    if (id) await this.open(id);
    else if (!this.#offered) this.say("That was the last free segment in the queue. Export comes next.");
  }

  #show(view, media) {
    const before = this.view, same = view.id === before?.id;
    if (same && view.revision < before.revision) return;
    if (same) this.#keepSelection(view);
    Object.assign(this, { view, media, shown: view });
    const { left: oldLeft, right: oldRight } = this.scale;
    // The zoom is kept from one segment to the next, unless the last was too short to fill it.
    if (before && oldRight - oldLeft < before.to - before.from) this.#span = oldRight - oldLeft;
    if (same) {
      this.scale.show(view, oldLeft, oldRight);
      this.select(this.cursor, this.tier, this.range);
      if (view.revision !== before.revision) this.attempt(() => this.player.refresh(view));
    } else {
      this.player.stop();
      const first = view.words[0]?.start ?? view.start, left = Math.max(view.from, first - 0.8 * RATE);
      this.scale.show(view, left, left + this.#span);
      this.select(first);
      sessionStorage.setItem(`lapsdiff-open:${this.project}`, view.id);
    }
    this.scale.fitPitch(view, same);
    this.#preview();
    this.#fire("view", view);
  }

  /** The cursor stays with its word and its label when the server has moved them. */
  #keepSelection(view) {
    const { cursor } = this;
    // An answer that later edits have overtaken would pull the cursor back.
    if (this.range || this.dragging || this.outbox.waiting.length) return;
    for (const tier of ["words", this.tier]) {
      const index = this.indexAt(tier, cursor), old = this.shown[tier][index], now = view[tier][index];
      if (!old || view[tier].length !== this.shown[tier].length) continue;
      if (cursor === old.start || cursor < now.start || cursor >= now.end) this.cursor = now.start;
    }
  }

  #preview() {
    const waiting = this.outbox.waiting.filter((intent) => intent.segment === this.view?.id).map((intent) => intent.action);
    this.shown = this.view && previewed(this.view, [...waiting, this.dragging].filter(Boolean));
    this.repaint();
  }

  #fire(name, detail) { this.dispatchEvent(new CustomEvent(name, { detail })); }
}
