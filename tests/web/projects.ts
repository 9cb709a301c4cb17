// The projects that the tests look at.

import { HOSTILE } from "./page";

export const csvField = (text) => `"${text.replaceAll('"', '""')}"`;

/**
 * Project `name` in a repository of that name. Its benchmark "work" costs what the file `cost` says.
 * A launch waits while ~/hold exists, and first runs ~/before if there is one.
 */
export async function commitProject(lab, name, more = "") {
  lab.write(
    `${name}/perflab.toml`,
    `project = "${name}"\nrepository = "."\n[suites.micro]\nrun = "sh bench.sh"\n${more}`,
  );
  lab.write(
    `${name}/bench.sh`,
    `[ ! -e ~/before ] || . ~/before
while [ -e ~/hold ]; do sleep 0.1; done
echo measuring >&2
printf 'benchmark,value\\nwork,%s\\nrest,50\\n' $(cat cost)
`,
  );
  await lab.shell(
    `cd ${name}; git init -q -b main; echo 100 >cost; git add .; git commit -qm Start`,
  );
}

/** Project "built", whose 13th commit doubles "work", and was not measured. Gives that commit. */
export async function measureHistory(lab) {
  await commitProject(lab, "built", "[alerts]\ninvestigate = false\n");
  return lab.shell(`cd built; perflab project configure
    for at in $(seq 22); do
      [ $at != 13 ] || echo 200 >cost
      git commit -qam "Change $at" --allow-empty
      case $at in 13|14|15) ;; *) perflab run --revision HEAD --rounds 1 >/dev/null ;; esac
    done
    perflab alerts --project built >/dev/null; git rev-parse HEAD~9`);
}

/** `valueAt(benchmark, machine, revision)` gives a level, or nothing. */
export async function importHistory(lab, project, benchmarks, valueAt) {
  const rows = ["benchmark,machine,os,arch,revision,value"];
  for (const [machine, arch] of Object.entries({ xeon: "x64", ampere: "arm64" })) {
    for (let at = 0; at < 100; at++) {
      for (const benchmark of benchmarks) {
        const value = valueAt(benchmark, machine, at) * (1 + ((at * 7) % 5) / 500);
        if (value) rows.push([csvField(benchmark), machine, "linux", arch, at, value].join());
      }
    }
  }
  lab.write("history.csv", rows.join("\n"));
  await lab.shell(
    `perflab import --project ${project} --history history.csv; perflab alerts --project ${project}`,
  );
}

/**
 * An imported history with two alerts. "Parse" steps at 30 on ampere. A hostile name and "Minor"
 * step at 60 everywhere; the first has no results near that on xeon, and "Minor" steps but a little.
 */
export function importTwoSteps(lab, project) {
  return importHistory(
    lab,
    project,
    [HOSTILE, "Minor", "Parse", "Steady"],
    (benchmark, machine, at) => {
      if (benchmark === HOSTILE)
        return machine === "xeon" && at > 56 && at < 63 ? 0 : at < 60 ? 100 : 150;
      if (benchmark === "Minor") return at < 60 ? 100 : 108;
      return benchmark === "Parse" && at >= 30 && machine === "ampere" ? 60 : 40;
    },
  );
}
