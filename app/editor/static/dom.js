// Building elements. Strings always go in as text, never as markup.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

/** Put a floating element near a point of its parent, and inside it. */
export function placeAt(element, x, y) {
  const { clientWidth, clientHeight } = element.parentElement;
  element.style.left = element.style.top = "0";
  element.hidden = false;
  element.style.left = `${clamp(x, 0, clientWidth - element.offsetWidth)}px`;
  element.style.top = `${clamp(y, 0, clientHeight - element.offsetHeight)}px`;
}

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
