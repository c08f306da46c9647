// A text field of a task, which is edited in place.
//
// While it has a draft, updates from the server leave it alone, and it shows Save and Discard. If
// someone else has changed it since, it shows their text, and only a button of its own replaces that.

import { Conflict } from "./api.js";
import { edit } from "./changes.js";
import { onSubmit } from "./dialogs.js";
import { element, find, setText, updateContent } from "./dom.js";
import * as drafts from "./drafts.js";
import { isReadOnly } from "./token.js";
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
  /** Who wrote the stored text. */
  #author = "";
  #name;
  #form;
  #control;

  /** @param {FieldName} name */
  constructor(name) {
    this.#name = name;
    this.#form = find(`#details form[data-field=${name}]`, HTMLFormElement);
    this.#control = /** @type {HTMLInputElement} */ (find("input, textarea", HTMLElement, this.#form));
    this.#control.readOnly = isReadOnly();

    this.#control.addEventListener("input", () => this.#keepDraft());
    find(".discard", HTMLElement, this.#form).addEventListener("click", () => this.#discard());
    find(".replace", HTMLElement, this.#form).addEventListener("click", () => this.#replace());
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

  /**
   * @param {Task} task
   * @param {import("./types.js").HistoryEntry[]} history
   */
  show(task, history) {
    const changeOfField = new RegExp(`(^|; )the ${this.#name} was ("|empty)`);
    const entry = history.findLast(({ kind, text }) => kind === "edited" && changeOfField.test(text));
    this.#author = entry?.user ?? "someone";
    this.#task = task;
    this.#render();
  }

  #render() {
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

    const hasConflict = this.#hasConflict();
    updateContent(find(".conflict", HTMLElement, this.#form), ...(hasConflict ? this.#theirText() : []));
    find("[type=submit]", HTMLElement, this.#form).hidden = hasConflict;
    find(".replace", HTMLElement, this.#form).hidden = !hasConflict;
    find(".actions", HTMLElement, this.#form).hidden = draft === null;
  }

  #hasConflict() {
    const draft = this.#draft();
    return draft !== null && draft.base !== this.#stored();
  }

  #theirText() {
    if (this.#stored() === "") {
      return [`Someone has changed this meanwhile: ${this.#author} cleared it.`];
    }
    return [
      `Someone has changed this meanwhile. ${this.#author} wrote:`,
      element("p", { class: "prose" }, this.#stored()),
    ];
  }

  #stored() {
    return this.#textOf(this.#task);
  }

  /**
   * A text area turns every line ending into LF.
   * @param {?Task} task
   */
  #textOf(task) {
    return (task?.[this.#name] ?? "").replace(/\r\n?/g, "\n");
  }

  #draftName() {
    return `${this.#task?.number}/${this.#name}`;
  }

  /** @returns {?Draft} */
  #draft() {
    return isReadOnly() ? null : drafts.get(this.#draftName());
  }

  #keepDraft() {
    const text = this.#control.value;
    if (text === this.#stored()) {
      drafts.remove(this.#draftName());
    } else {
      drafts.set(this.#draftName(), { text, base: this.#draft()?.base ?? this.#stored() });
    }
    this.#render();
  }

  #discard() {
    drafts.remove(this.#draftName());
    this.#render();
    this.#control.focus();
  }

  #replace() {
    drafts.set(this.#draftName(), { text: this.#control.value, base: this.#stored() });
    this.#render();
    this.#control.focus();
    this.#form.requestSubmit();
  }

  async #save() {
    if (this.#hasConflict()) {
      this.#form.scrollIntoView({ block: "nearest" });
      return;
    }

    try {
      await this.#sendDraft();
    } catch (error) {
      if (!(error instanceof Conflict)) {
        throw error;
      }
      if (!this.#form.checkVisibility() || this.#task?.number !== error.task.number) {
        throw new Error(`${error.user} has changed the ${this.#name} meanwhile. Open the task to choose`);
      }
      this.#author = error.user;
      this.#showAnswer(error.task);
    }
  }

  async #sendDraft() {
    const name = this.#draftName();
    const sent = this.#draft();
    if (!this.#task || !sent) {
      return;
    }

    const replacesNothing = (/** @type {Task} */ current) => this.#textOf(current) === sent.base;
    const saved = await edit(this.#task, { [this.#name]: sent.text }, replacesNothing);

    // The user may have typed on, or opened another task, while the request was under way.
    /** @type {?Draft} */
    const latest = drafts.get(name);
    if (latest === null || latest.text === sent.text) {
      drafts.remove(name);
    } else {
      drafts.set(name, { text: latest.text, base: this.#textOf(saved) });
    }

    if (this.#task.number === saved.number) {
      this.#showAnswer(saved);
    }
  }

  /** @param {Task} task */
  #showAnswer(task) {
    // The button that may have the focus is about to be hidden.
    if (this.#form.contains(document.activeElement)) {
      this.#control.focus();
    }
    this.#task = task;
    this.#render();
  }
}
