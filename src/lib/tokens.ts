import { placeholder, replacePlaceholders } from './placeholder.js';

// While text passes through the shell and YAML parsers, a placeholder is a token that both take for a plain word.
const TOKEN = /\uE000([0-9a-f]*)\uE001/g;

const originOf = (hex: string): string => Buffer.from(hex, 'hex').toString();

export function token(origin: string): string {
  const flat = origin.replace(TOKEN, (_, hex: string) => `$(${originOf(hex)})`);
  return `\uE000${Buffer.from(flat).toString('hex')}\uE001`;
}

export function hasToken(text: string): boolean {
  return text.search(TOKEN) >= 0;
}

export function tokensToPlaceholders(text: string): string {
  return text.replace(TOKEN, (_, hex: string) => placeholder(originOf(hex)));
}

export function placeholdersToTokens(text: string): string {
  return replacePlaceholders(text, token);
}
