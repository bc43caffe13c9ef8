/** Choices from a seed: `below` gives a whole number under a bound, and `among` an item of a list. */
export function seeded(seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  const below = (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
  return { below, among: (list) => list[below(list.length)] };
}
