// A textarea with line numbers and colours. They are painted behind it, for the visible lines only.

import { el } from "./dom.js";

/** Longer lines, such as minified JSON, are left plain. */
const LONGEST_COLOURED = 400;
const TOKEN = /("(?:[^"\\]|\\.)*"|[\w./-]+)(?=:(?:\s|$))|"(?:[^"\\]|\\.)*"|'[^']*'|((?<!\S)#.*|^---\s*$)/g;

/** @typedef {"error" | "refused"} Mark */

export class Editor {
  #area;
  #gutter = el("div", "");
  #paint = el("div", "");
  #lines = [""];
  /** @type {Map<number, Mark>} */
  #marks = new Map();

  /** @param {HTMLTextAreaElement} area */
  constructor(area) {
    this.#area = area;
    const layers = [el("div", "gutter", this.#gutter), el("div", "paint", this.#paint)];
    for (const layer of layers) layer.ariaHidden = "true";
    area.before(...layers);
    area.addEventListener("input", () => this.#read());
    area.addEventListener("scroll", () => this.#draw());
    area.addEventListener("keydown", (event) => this.#keepIndent(event));
    new ResizeObserver(() => this.#draw()).observe(area);
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#area.setSelectionRange(0, 0);
    this.#area.scrollTo(0, 0);
    this.#marks = new Map();
    this.#read();
  }

  /** @param {Map<number, Mark>} marks By line, counted from 1. */
  mark(marks) {
    this.#marks = marks;
    this.#area.ariaInvalid = String([...marks.values()].includes("error"));
    this.#draw();
  }

  /**
   * Puts the caret at the start of a line's text, and that line in view.
   *
   * @param {number} line Counted from 1.
   */
  goTo(line) {
    const area = this.#area;
    const start = this.#lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    const caret = start + Math.max(0, this.#lines[line - 1]?.search(/\S/) ?? 0);
    area.setSelectionRange(caret, caret);
    area.focus({ preventScroll: true });
    area.scrollIntoView({ block: "nearest" });
    area.scrollTo(0, line * this.#lineHeight() - area.clientHeight / 2);
  }

  #lineHeight() {
    return Number.parseFloat(getComputedStyle(this.#area).lineHeight);
  }

  #read() {
    this.#lines = this.#area.value.split("\n");
    this.#area.parentElement?.style.setProperty("--digits", String(String(this.#lines.length).length));
    this.#draw();
  }

  #draw() {
    const { scrollTop, scrollLeft, clientHeight } = this.#area;
    const height = this.#lineHeight();
    const first = Math.max(0, Math.floor(scrollTop / height) - 1);
    const visible = this.#lines.slice(first, first + Math.ceil(clientHeight / height) + 2);
    const mark = (/** @type {number} */ index) => this.#marks.get(first + index + 1) ?? "";

    this.#gutter.replaceChildren(
      ...visible.map((_, index) => el("div", mark(index), `${first + index + 1}`)),
    );
    this.#paint.replaceChildren(...visible.map((text, index) => el("div", mark(index), ...coloured(text))));
    for (const layer of [this.#gutter, this.#paint])
      layer.style.translate = `0 ${first * height - scrollTop}px`;
    this.#paint.style.marginLeft = `${-scrollLeft}px`;
  }

  /** @param {KeyboardEvent} event */
  #keepIndent(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    const before = this.#area.value.slice(0, this.#area.selectionStart);
    const indent = before.slice(before.lastIndexOf("\n") + 1).match(/^ *(- +)?/)?.[0].length ?? 0;
    // Nothing else inserts text and keeps the undo history.
    if (document.execCommand("insertText", false, `\n${" ".repeat(indent)}`)) event.preventDefault();
  }
}

/** @param {string} line */
function coloured(line) {
  if (line.length > LONGEST_COLOURED) return [line];
  /** @type {(string | Node)[]} */
  const parts = [];
  let end = 0;
  for (const { 0: token, 1: key, 2: comment, index } of line.matchAll(TOKEN)) {
    if (!key && !comment) continue;
    parts.push(line.slice(end, index), el("span", key ? "key" : "comment", token));
    end = index + token.length;
  }
  return [...parts, line.slice(end)];
}
