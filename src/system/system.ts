import { charts, type Charts } from './charts.js';
import { clock, type Clock } from './clock.js';
import { files, type Files } from './files.js';
import { git, type Git } from './git.js';
import { helm, type Helm } from './helm/helm.js';
import { kustomize, type Kustomize } from './kustomize.js';
import { talosctl, type Talosctl } from './talosctl.js';

/**
 * The programs, files and clock of the computer that we run on. A command passes `system` to its logic, as in
 * `flux(request, system)`, so that a unit test can pass a fake. The cluster is not part of it, since flags choose that.
 */
export interface System {
  charts: Charts;
  clock: Clock;
  files: Files;
  git: Git;
  helm: Helm;
  kustomize: Kustomize;
  talosctl: Talosctl;
}

export const system: System = { charts, clock, files, git, helm, kustomize, talosctl };
