import { unique } from './collections.js';
import { mapStrings, type Json } from './json.js';

/**
 * Stands in a string for a value that is known only at run time: NUL, the value's origin, NUL. The origin says where
 * the value comes from, such as `secret:edge/token` for an `env` entry, or `API_IP` for a shell variable.
 */
export function placeholder(origin: string): string {
  return `\0${origin}\0`;
}

/** Stands for what the provider generates, such as a token. */
export const GENERATED = placeholder('generated');

export function hasPlaceholder(text: string | undefined): boolean {
  return text?.includes('\0') ?? false;
}

export function replacePlaceholders(text: string, replace: (origin: string) => string): string {
  return text.replace(/\0([^\0]*)\0/g, (_, origin: string) => replace(origin));
}

export function originsIn(value: Json): string[] {
  const origins: string[] = [];
  mapStrings(value, (text) => replacePlaceholders(text, (origin) => String(origins.push(origin))));
  return unique(origins);
}

/** How a message names an origin. The text of a command may hold a credential, so it is left out. */
export function describeOrigin(origin: string): string {
  if (/^(secret|configmap|field):/.test(origin)) return origin;
  if (/^(\w+|[@*#?$!-])$/.test(origin)) return `$${origin}`;
  const variable = /^\$\{[#!]?(\w+)/.exec(origin)?.[1];
  return variable === undefined ? '$(…)' : `\${${variable}…}`;
}
