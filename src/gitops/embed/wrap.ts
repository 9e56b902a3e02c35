import { countNewlines } from '../../lib/text.js';

const OPENING = '{{ with include "talos-hash.output" . }}{{ . }}{{ else }}';
const CLOSING = '{{ end }}';

/** One `{{ … }}` of a Go template. A comment or a quoted text in it may hold `}}`. */
const ACTION =
  /\{\{(?:(?:-\s)?\/\*[^]*?\*\/(?:\s-)?|(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`|[^"'`])*?)\}\}/g;
const OPENS_BLOCK = ['if', 'range', 'with', 'block', 'define'];

function definitionsIn(text: string): { start: number; end: number }[] {
  const definitions = [];
  let depth = 0;
  let start: number | undefined;
  for (const { 0: action, index } of text.matchAll(ACTION)) {
    const keyword = /^\{\{-?\s*(\w+)/.exec(action)?.[1] ?? '';
    if (keyword === 'define' && depth === 0) start = index;
    if (OPENS_BLOCK.includes(keyword)) depth++;
    if (keyword === 'end' && --depth === 0 && start !== undefined) {
      definitions.push({ start, end: index + action.length });
      start = undefined;
    }
  }
  return definitions;
}

/** A comment that trims the white space around it as the definition did, and keeps the line numbers after it. */
function placeholderFor(definition: string): string {
  const left = /^\{\{-\s/.test(definition) ? '{{- ' : '{{';
  const right = /\s-\}\}$/.test(definition) ? ' -}}' : '}}';
  return `${left}/* Defined at the end of this file.${'\n'.repeat(countNewlines(definition))} */${right}`;
}

/**
 * Makes a template file print its renamed text when Helm runs it, and its own text when a template includes it.
 * Go allows no `define` inside a condition, so those move to the end.
 */
export function wrap(text: string): string {
  if (text.startsWith(OPENING)) return text;
  let body = '';
  let moved = '';
  let offset = 0;
  for (const { start, end } of definitionsIn(text)) {
    body += text.slice(offset, start) + placeholderFor(text.slice(start, end));
    moved += text.slice(start, end);
    offset = end;
  }
  // A final "{" would merge with the braces of the closing action.
  return OPENING + body + text.slice(offset).replace(/\{$/, '{{ "{" }}') + CLOSING + moved;
}
