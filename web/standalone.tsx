// Shows the matrices that are embedded in the file of `--format html`.

import { render, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Row } from "proto/matrix";
import { armName } from "./lib/format";
import { param, useUrl } from "./lib/url";
import { type HeatMap, nameOf, type Source } from "./matrix/model";
import { MatrixPanel } from "./matrix/panel";
import { UrlChoice } from "./components/fields";
import { Heading } from "./components/layout";
import { ThemeButton } from "./components/theme";

interface Embedded {
  map: HeatMap;
  details: Row[];
}

function sourceOf({ map, details }: Embedded): Source {
  return {
    map,
    row: ({ benchmark, metric, unit }, platform) => {
      const row = details.find(
        ({ subject }) =>
          subject?.benchmark === benchmark && subject.metric === metric && subject.unit === unit,
      );
      return Promise.resolve(
        row && { ...row, cells: row.cells.filter((one) => one.platform === platform) },
      );
    },
    withCsv: () => Promise.resolve(map),
  };
}

function Page({ first, matrices }: { first: Embedded; matrices: Embedded[] }): VNode {
  useUrl();
  const shown = matrices[Number(param("arm"))] ?? first;
  const source = useMemo(() => sourceOf(shown), [shown]);
  const arms = matrices.map(({ map }, at): [string, string] => [
    at ? String(at) : "",
    map.diff ? armName(map.diff) : "",
  ]);
  return (
    <>
      <Heading title={nameOf(shown.map)}>
        {arms.length > 1 && <UrlChoice name="arm" label="Diff" options={arms} />}
        <ThemeButton />
      </Heading>
      <MatrixPanel source={source} />
    </>
  );
}

const matrices = JSON.parse(document.getElementById("matrices")?.textContent ?? "[]") as Embedded[];
const main = document.querySelector("main");
if (matrices[0] && main) {
  main.replaceChildren();
  render(<Page first={matrices[0]} matrices={matrices} />, main);
}
