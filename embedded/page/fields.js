// A text field of a task, which is edited in place.
//
// While it has a draft, updates from the server leave it alone, and it shows Save and Discard.

import { edit } from "./changes.js";
import { onSubmit } from "./dialogs.js";
import { find, setText } from "./dom.js";
import * as drafts from "./drafts.js";
import { titleWarning } from "./words.js";

/** @typedef {import("./types.js").Task} Task */
/** @typedef {"title" | "description" | "assignee" | "ref"} FieldName */

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string} base What the task had when the draft was begun.
 */

export class TextField {
  /** @type {?Task} */
  #task = null;
  #name;
  #form;
  #control;

  /** @param {FieldName} name */
  constructor(name) {
    this.#name = name;
    this.#form = find(`#details form[data-field=${name}]`, HTMLFormElement);
    this.#control = /** @type {HTMLInputElement} */ (find("input, textarea", HTMLElement, this.#form));

    this.#control.addEventListener("input", () => this.#keepDraft());
    find(".discard", HTMLElement, this.#form).addEventListener("click", () => this.#discard());
    onSubmit(this.#form, () => this.#save());

    // A title is one line. It has a text area only so that a long one wraps.
    if (name === "title") {
      this.#control.addEventListener("keydown", (event) => {
        if (event.key === "Enter" && !event.isComposing) {
          event.preventDefault();
          this.#form.requestSubmit();
        }
      });
    }
  }

  /** @param {Task} task */
  show(task) {
    this.#task = task;

    // It was saved from another tab, or from this one without an answer.
    if (this.#draft()?.text === this.#stored()) {
      drafts.remove(this.#draftName());
    }
    const draft = this.#draft();

    // Setting the same value again would move the caret.
    const text = draft?.text ?? this.#stored();
    if (this.#control.value !== text) {
      this.#control.value = text;
    }

    if (this.#name === "title") {
      setText(find(".error", HTMLElement, this.#form), titleWarning(text));
    }

    const hasConflict = draft !== null && draft.base !== this.#stored();
    const conflict = "Someone has changed this meanwhile. Saving replaces their text, which the history keeps.";
    setText(find(".conflict", HTMLElement, this.#form), hasConflict ? conflict : "");
    find(".actions", HTMLElement, this.#form).hidden = draft === null;
  }

  #stored() {
    return this.#task?.[this.#name] ?? "";
  }

  #draftName() {
    return `${this.#task?.number}/${this.#name}`;
  }

  /** @returns {?Draft} */
  #draft() {
    return drafts.get(this.#draftName());
  }

  #keepDraft() {
    const text = this.#control.value;
    if (text === this.#stored()) {
      drafts.remove(this.#draftName());
    } else {
      drafts.set(this.#draftName(), { text, base: this.#draft()?.base ?? this.#stored() });
    }
    this.#showAgain();
  }

  #discard() {
    drafts.remove(this.#draftName());
    this.#showAgain();
    this.#control.focus();
  }

  async #save() {
    const name = this.#draftName();
    const sent = this.#draft();
    if (!this.#task || !sent) {
      return;
    }

    const saved = await edit(this.#task.number, { [this.#name]: sent.text });

    // The user may have typed on, or opened another task, while the request was under way.
    /** @type {?Draft} */
    const latest = drafts.get(name);
    if (latest === null || latest.text === sent.text) {
      drafts.remove(name);
    } else {
      drafts.set(name, { text: latest.text, base: saved[this.#name] ?? "" });
    }

    if (this.#task.number === saved.number) {
      // The button that may have the focus is about to be hidden.
      if (this.#form.contains(document.activeElement)) {
        this.#control.focus();
      }
      this.show(saved);
    }
  }

  #showAgain() {
    if (this.#task) {
      this.show(this.#task);
    }
  }
}
