// What the browser remembers. Where it refuses to, as when it is full, the page works on without.

const PREFIX = "sorites.";

/** @param {"localStorage" | "sessionStorage"} kind */
function shelf(kind) {
  return {
    /** @returns {Map<string, string>} */
    read() {
      try {
        const own = Object.entries(window[kind]).filter(([key]) => key.startsWith(PREFIX));
        return new Map(own.map(([key, value]) => [key.slice(PREFIX.length), value]));
      } catch {
        return new Map();
      }
    },

    /**
     * @param {string} key
     * @param {string | undefined} value
     * @returns {boolean} Whether it was kept.
     */
    write(key, value) {
      try {
        if (value === undefined) window[kind].removeItem(PREFIX + key);
        else window[kind].setItem(PREFIX + key, value);
        return true;
      } catch {
        return false;
      }
    },
  };
}

export const lasting = shelf("localStorage");
export const forThisTab = shelf("sessionStorage");
