import type { Command } from 'unbash';

export function programOf(command: Command): string {
  return command.name?.value.split('/').at(-1) ?? '';
}

/** Programs whose output depends on their input alone. */
const FILTERS = new Set(
  `awk base64 basename bc cat cut dirname echo expr fold grep gzip head jq md5sum paste printf rev sed seq sha1sum
   sha256sum sort tail test tr true false uniq wc xargs yq [ : local export return break continue shift`.split(/\s+/),
);

const LOOKUP = /kubectl|^\$|^(curl|wget|nc|ssh|dig|nslookup|getent|helm|talosctl|vault|s_client|shuf)$/i;

/** Any program that is fed its input counts too, but for those that are known to ask the outside world. */
export function isFilter(command: Command, isFed: boolean): boolean {
  const program = programOf(command);
  const operands = ['xargs', 'openssl', 'timeout'].includes(program) ? command.args.map(({ text }) => text) : [];
  const looksUp = [program, ...operands.filter((text) => !text.startsWith('$'))].some((word) => LOOKUP.test(word));
  return !looksUp && (isFed || FILTERS.has(program));
}
