import type { VNode } from "preact";
import { fetchJson } from "../lib/api";
import { count, quantity } from "../lib/format";
import { useLoad } from "../lib/load";
import { link } from "../lib/url";
import { Loaded } from "../components/layout";
import { RunLink } from "../components/links";
import { Table } from "../components/table";

async function filesOf(run: string): Promise<{ run: string; path: string; size: number }[]> {
  const sizes = await fetchJson<Record<string, number>>(link("files", { run }));
  return Object.entries(sizes).map(([path, size]) => ({ run, path, size }));
}

/** What the tools of these inspections wrote. */
export function Files({ runs }: { runs: string[] }): VNode {
  const files = useLoad(
    async () => (await Promise.all([...new Set(runs)].map(filesOf))).flat(),
    [runs],
  );
  return (
    <Loaded from={files}>
      {(rows) =>
        rows.length > 0 && (
          <details>
            <summary>Download profiles, traces and listings ({count(rows.length, "file")})</summary>
            <Table
              name="Files"
              rows={rows}
              columns={[
                {
                  title: "File",
                  cell: ({ run, path }) => <a href={link("files", { run, path })}>{path}</a>,
                },
                { title: "From", style: "minor", cell: ({ run }) => <RunLink id={run} /> },
                { title: "Size", style: "figure", cell: ({ size }) => quantity(size, "B") },
              ]}
            />
          </details>
        )
      }
    </Loaded>
  );
}
