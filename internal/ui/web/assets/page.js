// Key shortcuts and live update. Every page works without them, but shows a repeated image only once.
(() => {
  const pollMilliseconds = 2000;

  /**
   * @param {string} selector
   * @returns {HTMLElement[]} the matching elements that are on show
   */
  function shown(selector) {
    const all = /** @type {HTMLElement[]} */ (Array.from(document.querySelectorAll(selector)));
    return all.filter((element) => element.offsetParent !== null);
  }

  /** @param {number} step how many rows to move the focus down */
  function moveDown(step) {
    const rows = shown("[data-row]");
    const line = document.activeElement?.closest("tr");
    const at = rows.findIndex((row) => row === document.activeElement || line?.contains(row));
    rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.focus();
  }

  /** @param {number} step how many of the grid's cells to move the focus to the right */
  function moveAcross(step) {
    const line = document.activeElement?.closest(".grid tr");
    const links = Array.from(line?.querySelectorAll("a") ?? []);
    const at = links.indexOf(/** @type {HTMLAnchorElement} */ (document.activeElement));
    links.at((at + step) % links.length)?.focus();
  }

  /** @type {Record<string, () => void>} */
  const moves = {
    j: () => moveDown(1),
    k: () => moveDown(-1),
    ArrowRight: () => moveAcross(1),
    ArrowLeft: () => moveAcross(-1),
  };

  /** @param {KeyboardEvent} event */
  function press(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (target.matches("input, select, textarea")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    moves[event.key]?.();
    const control = shown("[data-key]").find((element) => element.dataset.key === event.key);
    // A key that is held down must not label one answer after another.
    if (!control || event.repeat) return;
    event.preventDefault();
    if (control.matches("input, textarea")) control.focus();
    else control.click();
  }

  /**
   * Puts a part of the page's newer self in place, and keeps the focus on its link.
   * @param {Element} part
   * @param {Element} newer
   */
  function replace(part, newer) {
    const href = part.contains(document.activeElement) && document.activeElement?.getAttribute("href");
    part.replaceWith(newer);
    const links = Array.from(newer.querySelectorAll("a")).filter((link) => link.getAttribute("href") === href);
    (links.find((link) => link.matches("[data-row]")) ?? links[0])?.focus({ preventScroll: true });
  }

  /** @type {Map<string, string>} each live part as it last came, so that a quiet one is left alone */
  const seen = new Map();

  /** @returns {Promise<void>} */
  async function update() {
    const response = await fetch(location.href);
    if (!response.ok) return;
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const part of shown("[data-live]")) {
      const newer = page.getElementById(part.id);
      if (!newer) return location.reload();
      if (seen.get(part.id) === newer.outerHTML) continue;
      seen.set(part.id, newer.outerHTML);
      replace(part, newer);
    }
  }

  /** @returns {Promise<void>} */
  async function poll() {
    while (document.querySelector("[data-live]")) {
      await new Promise((resolve) => setTimeout(resolve, pollMilliseconds));
      // A server that is restarting is asked again next time.
      if (!document.hidden) await update().catch(() => {});
    }
  }

  /** Gives the images and PDFs on show their data, which a page holds only once. */
  function shareFiles() {
    for (const element of shown("[data-file]:not([src], [href])")) {
      const key = element.matches("img") ? "src" : "href";
      const first = document.querySelector(`[data-file="${CSS.escape(element.dataset.file ?? "")}"][${key}]`);
      element.setAttribute(key, first?.getAttribute(key) ?? "");
    }
  }

  document.addEventListener("keydown", press);
  document.addEventListener("toggle", shareFiles, true);
  window.addEventListener("hashchange", shareFiles);
  window.addEventListener("load", shareFiles);
  document.querySelector(".keys")?.removeAttribute("hidden");
  poll();
})();
