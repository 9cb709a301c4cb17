// Shortens long names so that no two look alike.

const LEAST_KEPT = 6;

function firstDifference([first = "", ...others]: string[]): number {
  let at = 0;
  while (at < first.length && others.every((other) => other[at] === first[at])) at++;
  return at;
}

/** Keeps its start, its end, and some of what is around each of `places`. */
function shortened(name: string, most: number, places: number[]): string {
  if (name.length <= most) return name;
  const length = Math.max(LEAST_KEPT, Math.floor(most / (places.length + 2)) - 1);
  const starts = [0, ...places.map((at) => at - Math.floor(length / 3)), name.length - length];
  let short = "";
  let end = 0;
  for (const start of starts.sort((one, other) => one - other)) {
    short += start > end + 1 ? "…" : name.slice(end, Math.max(end, start));
    short += name.slice(Math.max(start, end), start + length);
    end = Math.max(end, start + length);
  }
  return short;
}

/** By name. Each has about `most` characters at most. */
export function abbreviate(names: string[], most: number): Map<string, string> {
  const short = new Map<string, string>();
  const tellApart = (group: string[], places: number[]): void => {
    const alike = new Map<string, string[]>();
    for (const name of group) {
      const own = shortened(name, most, places);
      short.set(name, own);
      if (!alike.has(own)) alike.set(own, []);
      alike.get(own)?.push(name);
    }
    for (const same of alike.values()) {
      if (same.length === 1) continue;
      const place = firstDifference(same);
      // Names that differ only in how often something repeats.
      if (places.includes(place)) same.forEach((name) => short.set(name, name));
      else tellApart(same, [...places, place]);
    }
  };
  tellApart([...new Set(names)], []);
  return short;
}
