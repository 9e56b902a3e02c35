import type { Problem } from '../../findings/finding.js';
import { unstableSpecs } from '../../pools/history.js';
import type { Generated, Recompile } from './checks.js';

export async function unstableProblems({ renaming, sources }: Generated, recompile: Recompile): Promise<Problem[]> {
  const again = (await recompile(sources)).outcome.renaming;
  return again ? unstableSpecs(renaming, again) : [];
}
