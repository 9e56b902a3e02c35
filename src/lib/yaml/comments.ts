import { visit } from 'yaml';
import { isBlockScalar, type Node, type YamlDocument } from './document.js';
import { lineStart, nextLine, type Splice } from './splice.js';

export interface Comment {
  offset: number;
  text: string;
}

/** Every comment of a document, in order. */
export function commentsOf({ root, text }: YamlDocument): Comment[] {
  const comments: Comment[] = [];
  let from = 0;
  // Between two scalars, every "#" starts a comment.
  const collectUpTo = (end: number): void => {
    for (const { 0: comment, index } of text.slice(from, end).matchAll(/(?<!\S)#.*/g))
      comments.push({ offset: from + index, text: comment });
  };
  visit(root, {
    Scalar(_, node) {
      const [start, end] = (node as Node).range;
      collectUpTo(isBlockScalar(node as Node) ? nextLine(text, start + 1) : start);
      from = Math.max(from, end);
    },
  });
  collectUpTo(text.length);
  return comments;
}

/** Widens a splice that cuts whole lines to the comment right above them, if that is indented alike. */
export function withHeading(text: string, cut: Splice): Splice {
  let { start } = cut;
  if (cut.text !== '' || start !== lineStart(text, start)) return cut;
  const heading = `${/^ */.exec(text.slice(start, cut.end))?.[0] ?? ''}#`;
  while (start > 0 && text.startsWith(heading, lineStart(text, start - 1))) start = lineStart(text, start - 1);
  return { ...cut, start };
}
