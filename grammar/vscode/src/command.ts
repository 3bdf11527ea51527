import { join, resolve } from "node:path";

/** What to run for the `temperament.path` setting. A bare name is left for the PATH to find. */
export function resolveCommand(setting: string, folder: string | undefined, home: string): string {
  const path = setting.trim() || "temperament";
  if (/^~[\\/]/.test(path)) return join(home, path.slice(2));
  return /[\\/]/.test(path) ? resolve(folder ?? home, path) : path;
}
