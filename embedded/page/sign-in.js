// Asks for a token or a local board's key, until the server accepts one, and signs out again.

import { read, Unauthorized } from "./api.js";
import { confirm } from "./dialogs.js";
import { find, messageOf, setText } from "./dom.js";
import * as drafts from "./drafts.js";
import { currentToken, forgetToken, isFromEarlierRelease, keyIn, saveToken, setTabUser, tabUser } from "./token.js";

/**
 * Returns the name of the user, after showing the form if that is needed.
 * @param {boolean} isLocal
 * @returns {Promise<string>}
 */
export async function currentUser(isLocal) {
  drafts.removeSignedOut();
  try {
    return tabUser() ?? (await signIn(isLocal));
  } catch (error) {
    if (!(error instanceof Unauthorized)) {
      throw error;
    }
    return ask(isLocal, reasonToAsk(isLocal, error.message));
  }
}

export async function signOut() {
  const consequence = "You have typed text that the board has not stored. Signing out deletes it.";
  const answers = { no: "Stay signed in", yes: "Delete and sign out" };
  if (drafts.hasAny() && !(await confirm("Sign out?", consequence, answers))) {
    return;
  }

  drafts.removeAll();
  forgetToken();
  location.reload();
}

/** Takes the user's text off the screen as soon as another tab signs out, or in as someone else. */
export function followOtherTabs() {
  window.addEventListener("storage", () => {
    if (currentToken() === "") {
      location.reload();
    }
  });
}

/**
 * Asks the server whose the stored token is, and makes that user this tab's.
 * @param {boolean} isLocal
 */
async function signIn(isLocal) {
  const token = currentToken();
  // A local board has one user. On a server, only a sign-in that could already read them gets them.
  const takesOwnerlessDrafts = isLocal || isFromEarlierRelease();

  /** @type {import("./types.js").User} */
  const user = await read("user");
  setTabUser(token, user);
  drafts.open(takesOwnerlessDrafts);
  return user.name;
}

/**
 * @param {boolean} isLocal
 * @param {string} rejection This is empty if the page had no token.
 */
function reasonToAsk(isLocal, rejection) {
  if (rejection === "") {
    return "";
  }
  return `${whySignedOut(isLocal, rejection)} Anything that you had typed is kept for you.`;
}

/**
 * The server's rejection speaks of a token, which the user of a local board has never seen.
 * @param {boolean} isLocal
 * @param {string} rejection
 */
export function whySignedOut(isLocal, rejection) {
  return isLocal
    ? "The board has been started again since, with a new key."
    : `You have been signed out: ${rejection}.`;
}

/**
 * @param {boolean} isLocal
 * @param {string} reason
 * @returns {Promise<string>}
 */
function ask(isLocal, reason) {
  const form = find(isLocal ? "#enter-key" : "#sign-in", HTMLFormElement);
  const input = find("input", HTMLInputElement, form);
  const errorLine = find(".error", HTMLElement, form);

  setText(errorLine, reason);
  form.hidden = false;
  input.focus();

  // Another tab may sign in meanwhile, as the one does that `workban board` opens.
  const reload = () => location.reload();
  window.addEventListener("storage", reload);

  return new Promise((resolve) => {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      const typed = input.value.trim();
      saveToken(keyIn(typed) ?? typed);

      try {
        resolve(await signIn(isLocal));
      } catch (error) {
        const isWrongKey = isLocal && error instanceof Unauthorized;
        const cause = isWrongKey ? "that is not the board's present key" : messageOf(error) || "it is empty";
        setText(errorLine, `That did not work: ${cause}.`);
        return;
      }
      window.removeEventListener("storage", reload);
      form.reset();
      form.hidden = true;
    });
  });
}
