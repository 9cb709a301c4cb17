// Who is looking, and at which project.

import { createContext } from "preact";
import { useContext, useEffect } from "preact/hooks";

export interface Session {
  /** Empty for somebody who has not signed in. */
  user: string;
  role: string;
  mayChange: boolean;
  projects: string[];
  /** Empty if the lab has none. */
  project: string;
  setProject: (project: string) => void;
}

export const SessionContext = createContext<Session>({
  user: "",
  role: "viewer",
  mayChange: false,
  projects: [],
  project: "",
  setProject: () => {},
});

export function useSession(): Session {
  return useContext(SessionContext);
}

/** For the view of one alert, run or investigation, whose URL names no project. */
export function useOwnProject(project?: string): void {
  const { setProject } = useSession();
  useEffect(() => void (project && setProject(project)), [project]);
}
