import type { Command } from 'unbash';
import { programOf } from '../../../naming/jobs/programs.js';

/** Programs whose output depends on their input alone. */
const FILTERS = new Set(
  `awk base64 basename bc cat cut dirname echo expr fold grep gzip head jq md5sum paste printf rev sed seq sha1sum
   sha256sum sort tail test tr true false uniq wc xargs yq [ : local export return break continue shift`.split(/\s+/),
);

/** Programs that ask the outside world, and any that a variable names. */
const LOOKUP = /kubectl|^\$|^(curl|wget|nc|ssh|dig|nslookup|getent|helm|talosctl|vault|s_client|shuf)$/i;

/**
 * Whether a command's output follows from its input, as that of `base64` does and that of `curl` does not.
 * An unknown program counts when `isFed`, which says that a pipe or a redirection gives it input.
 */
export function isFilter(command: Command, isFed: boolean): boolean {
  const program = programOf(command);
  const operands = ['xargs', 'openssl', 'timeout'].includes(program) ? command.args.map(({ text }) => text) : [];
  const looksUp = [program, ...operands.filter((text) => !text.startsWith('$'))].some((word) => LOOKUP.test(word));
  return !looksUp && (isFed || FILTERS.has(program));
}
