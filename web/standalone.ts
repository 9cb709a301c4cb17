// Shows the matrices that are embedded in the file of `--format html`.

import { fill } from "./lib/dom";
import { armName } from "./lib/format";
import { themeButton } from "./lib/theme";
import type { Row } from "./lib/types";
import { here, param } from "./lib/url";
import { choice, field, heading } from "./lib/widgets";
import { type HeatMap, nameOf } from "./matrix/model";
import { matrixPanel } from "./matrix/panel";

interface Embedded {
  map: HeatMap;
  details: Row[];
  markdown: string;
  csv: string;
}

const matrices = JSON.parse(document.getElementById("matrices")?.textContent ?? "[]") as Embedded[];
const shown = matrices[Number(param("arm"))];
const main = document.querySelector("main");
if (shown && main) {
  const arms = matrices.map(({ map }, at): [string, string] => [String(at), armName(map.diff)]);
  fill(
    main,
    heading(
      nameOf(shown.map),
      arms.length > 1 &&
        field(
          "Diff",
          choice(arms, param("arm"), (arm) => location.assign(here({ arm }))),
        ),
      themeButton(),
    ),
    matrixPanel({
      map: shown.map,
      cell: (line, platform) => {
        const row = shown.details[line.index];
        const cell = row?.cells.find((one) => one.platform === platform);
        return Promise.resolve(row && cell && { ...cell, suites: row.suites });
      },
      text: (format) => Promise.resolve(format === "md" ? shown.markdown : shown.csv),
    }),
  );
}
