// A small box for typing a label, with completion.

import { make, placeAt } from "./dom.js";

/** An input method is putting a character together, and the key is its own. */
export const composing = (event) => event.isComposing || event.keyCode === 229;

export function promptIn(form, editor) {
  const caption = form.querySelector("span"), input = form.querySelector("input"), list = form.querySelector("ul");
  let asked = null, offered = [], marked = -1;

  function close(text) {
    const done = asked?.done;
    asked = null;
    form.hidden = true;
    editor.canvas.focus();
    if (text !== undefined) done?.(text.trim());
  }

  function offer(typed, mark) {
    const matches = ([value, hint]) => [value, hint].some((text) => text.toLowerCase().startsWith(typed.toLowerCase()));
    const rank = ([value]) => (value === typed ? 0 : value.startsWith(typed) ? 1 : 2);
    offered = asked.choices.filter(matches).sort((a, b) => rank(a) - rank(b));
    marked = Math.min(mark, offered.length - 1);
    show();
  }

  function show() {
    list.replaceChildren(...offered.map(([value, hint], index) => {
      const choose = (event) => {
        event.preventDefault();
        close(value);
      };
      return make("li", { ariaSelected: String(index === marked), onpointerdown: choose }, value, make("kbd", {}, hint));
    }));
    list.children[marked]?.scrollIntoView({ block: "nearest" });
  }

  input.addEventListener("input", () => offer(input.value.trim(), asked.closed && input.value.trim() ? 0 : -1));
  input.addEventListener("blur", () => asked && document.hasFocus() && close());
  form.addEventListener("submit", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    if (composing(event)) return;
    const step = { ArrowDown: 1, Tab: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Enter") close(offered[marked]?.[0] ?? input.value);
    else if (event.key === "Escape") close();
    else if (step && offered.length) {
      marked = (Math.max(marked, step > 0 ? -1 : 0) + step + offered.length) % offered.length;
      show();
    } else return;
    event.preventDefault();
  });

  /** `choices` are [value, hint]. If they are `closed`, Enter takes the best match for what was typed. */
  return function ask(title, { value = "", choices = [], closed = false }, done) {
    asked = { choices, closed, done };
    caption.textContent = title;
    input.value = value;
    offer("", -1);
    placeAt(form, editor.scale.x(editor.stretch[0]), editor.scale.rows.words.bottom + 2);
    input.focus();
    input.select();
  };
}
