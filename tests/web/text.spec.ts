// The pages' pure functions, on seeded input.

import { expect, test } from "@playwright/test";
import { execFileSync } from "node:child_process";
import { abbreviate } from "../../web/lib/abbreviate";
import { fixed } from "../../web/lib/format";

function seeded(seed) {
  return (end) => (seed = (seed * 48271) % 2147483647) % end;
}

test("no two abbreviated names are alike", () => {
  const random = seeded(1);
  const parts = ["System.", "Tests.", "A", "B", "(Size: 1)", "(Size: 10)", "aaaaaaaa", "…"];
  for (let turn = 0; turn < 300; turn++) {
    const shared = Array.from({ length: 5 + random(30) }, () => parts[random(parts.length)]);
    const names = Array.from({ length: 20 }, () =>
      shared.with(random(shared.length), parts[random(parts.length)]).join(""),
    );
    const short = abbreviate(names, 20 + random(60));
    expect(new Set(short.values()).size, names.join("\n")).toBe(new Set(names).size);
  }
});

test("a name that fits is left alone, and one that does not keeps both ends", () => {
  const names = ["Sort", `Start${"-".repeat(100)}End`];
  expect([...abbreviate(names, 20).values()]).toEqual(["Sort", "Start----…------End"]);
});

test("figures are rounded as printf rounds them", () => {
  const random = seeded(2);
  const values = Array.from(
    { length: 2000 },
    (_, at) => random(40_000) / (at % 2 ? 1000 : 1024) / (at % 5 ? 1 : 8),
  );
  const printed = execFileSync("awk", ['{ printf "%.2f\\n", $1 }'], {
    input: values.join("\n"),
    encoding: "utf8",
  });
  expect(values.map((value) => fixed(value, 2))).toEqual(printed.trim().split("\n"));
});
