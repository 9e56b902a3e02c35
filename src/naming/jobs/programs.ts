import type { Command } from 'unbash';

/** The program that a command runs, without its folder: `kubectl` for `/bin/kubectl get`. */
export function programOf(command: Command): string {
  return command.name?.value.split('/').at(-1) ?? '';
}
