// Makes a double-click, or a key that is pressed twice or held, one action.
//
// The second click would hit whatever the first has put in that place.

const CONTROLS = "a, button, select, [type=checkbox]";
const DOUBLE_TAP_MILLISECONDS = 400;
const DOUBLE_TAP_PIXELS = 24;

export function ignoreSecondClicks() {
  /** @type {?PointerEvent} */
  let lastPress = null;
  let isSecondTap = false;

  // Not every browser counts a finger's taps in `detail`, as it does a mouse's clicks.
  document.addEventListener("pointerdown", (press) => {
    isSecondTap = press.pointerType === "touch" && lastPress !== null && isClose(lastPress, press);
    lastPress = press;
  });

  /** @param {MouseEvent} event */
  function ignoreIfSecond(event) {
    // A key that presses a button makes a click with a `detail` of 0.
    const isSecond = event.detail > 1 || (event.detail === 1 && isSecondTap);
    if (isSecond && event.target instanceof Element && event.target.closest(CONTROLS)) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  // A menu opens, and the focus moves, as soon as the button is down.
  document.addEventListener("mousedown", ignoreIfSecond, { capture: true });
  document.addEventListener("click", ignoreIfSecond, { capture: true });
}

export function ignoreSecondKeys() {
  /** @type {?KeyboardEvent} */
  let last = null;

  /** @param {KeyboardEvent} event */
  function ignoreIfSecond(event) {
    const isSoonAgain = last?.key === event.key && event.timeStamp - last.timeStamp < DOUBLE_TAP_MILLISECONDS;
    const isOnControl = event.target instanceof Element && event.target.matches("a, button");
    if ((event.repeat || isSoonAgain) && ["Enter", " "].includes(event.key) && isOnControl) {
      event.preventDefault();
    }
    last = event;
  }

  document.addEventListener("keydown", ignoreIfSecond, { capture: true });
  document.addEventListener("pointerdown", () => {
    last = null;
  });
}

/**
 * @param {PointerEvent} first
 * @param {PointerEvent} second
 */
function isClose(first, second) {
  const pixels = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return pixels < DOUBLE_TAP_PIXELS && second.timeStamp - first.timeStamp < DOUBLE_TAP_MILLISECONDS;
}
