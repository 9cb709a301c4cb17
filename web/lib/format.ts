// Numbers and names for people, as the command line writes them.

import type { Facts, Revision } from "proto/lab";
import type { Subject } from "proto/result";
import type { Arm, Placement } from "proto/run";

const MULTIPLES: Record<string, [number, string[]]> = {
  ns: [1000, ["ns", "µs", "ms", "s"]],
  B: [1024, ["B", "KiB", "MiB", "GiB"]],
  "B/s": [1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]],
  "MB/s": [1000, ["MB/s", "GB/s", "TB/s"]],
};

export function quantity(value: number, unit = "", digits = 4): string {
  if (unit.includes("/") && !Object.hasOwn(MULTIPLES, unit) && Math.abs(value) >= 1e5) {
    const short = value.toLocaleString("en", {
      notation: "compact",
      maximumSignificantDigits: digits - 1,
    });
    return `${short.replace("K", "k").replace("B", "G")} ${unit}`;
  }
  const [step, names] = (Object.hasOwn(MULTIPLES, unit) && MULTIPLES[unit]) || [1, [unit]];
  let at = 0;
  for (; at + 1 < names.length && Math.abs(value) >= step; at++) value /= step;
  return `${Number(value.toPrecision(digits))} ${names[at]}`.trim();
}

/** As printf does it. `toFixed` alone would round an exact half up, and not to the even digit. */
export function fixed(value: number, digits: number): string {
  const half = /^(.*[02468])50*$/.exec(value.toFixed(digits + 30))?.[1];
  const rounded = value.toFixed(digits);
  return half?.length === rounded.length ? half : rounded;
}

export function ratio(value: number): string {
  return value < 0.01 || value >= 1e6 ? String(Number(value.toPrecision(2))) : fixed(value, 2);
}

export function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function count(number: number, noun: string): string {
  const ending = number === 1 || noun === "series" ? "" : noun.endsWith("h") ? "es" : "s";
  return `${number.toLocaleString("en")} ${noun}${ending}`;
}

/** "a, b and 3 more", if `most` is 2. */
export function listed(names: string[], most: number): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** "failed" for STATE_FAILED. */
export function word(value: string): string {
  return value
    .slice(value.lastIndexOf("_") + 1)
    .toLowerCase()
    .replace("unspecified", "");
}

export function isHash(id: string): boolean {
  return /^[0-9a-f]{40,}$/.test(id);
}

export function shortId(id: string): string {
  return isHash(id) ? id.slice(0, 10) : id;
}

export function revisionName(revision?: Revision): string {
  if (!revision) return "";
  if (revision.kind === "KIND_WORKING_TREE") return "working tree";
  return revision.tagged ? revision.name : shortId(revision.id || revision.name);
}

export function armName({ revision, configuration }: Arm): string {
  return revisionName(revision) + (configuration && ` (${configuration})`);
}

export function platformName(platform?: Placement): string {
  const { machine = "", configuration = "" } = platform ?? {};
  return ["", "default"].includes(configuration) ? machine : `${machine}/${configuration}`;
}

export function systemName(facts?: Facts): string {
  const os = facts?.os ?? "";
  return os === "macos" ? "macOS" : os.charAt(0).toUpperCase() + os.slice(1);
}

export function title(subject?: Pick<Subject, "benchmark" | "metric">): string {
  const { benchmark = "", metric = "time" } = subject ?? {};
  return metric === "time" ? benchmark : `${benchmark} [${metric}]`;
}

/** Under 1 is worse. Undefined where there is a zero. */
export function speedRatio(
  subject: Subject | undefined,
  before: number,
  after: number,
): number | undefined {
  if (before <= 0 || after <= 0) return undefined;
  return subject?.direction === "DIRECTION_HIGHER_IS_BETTER" ? after / before : before / after;
}

export function moment(time?: string): string {
  return time
    ? new Date(time).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" })
    : "";
}

/** Of a proto's duration, such as "200.5s". */
export function duration(text?: string): string {
  const seconds = Math.ceil(parseFloat(text ?? ""));
  if (Number.isNaN(seconds)) return "";
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** One word for a shell. */
export function quoted(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
