// How the files in versions/ name a field: `machine.acceptedCAs`, or `machine.acceptedCAs after ca` to give its place.

export interface FieldPath {
  parents: string[];
  name: string;
  after: string | undefined;
}

export function readFieldPath(text: string): FieldPath {
  const [path = '', after] = text.split(' after ');
  const parents = path.split('.');
  return { name: parents.pop() ?? '', parents, after };
}

/** The entries of a mapping, with one more at the place that the path gives. */
export function withEntry<Value>(
  entries: [string, Value][],
  { name, after }: FieldPath,
  value: Value,
): [string, Value][] {
  if (after === undefined) return [...entries, [name, value]];
  const index = entries.findIndex(([key]) => key === after);
  if (index < 0) throw new Error(`there is no field ${after} to put ${name} after`);
  return entries.toSpliced(index + 1, 0, [name, value]);
}
