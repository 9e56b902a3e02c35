// Plants a marker where a user may put a secret. The places come from Talos's schema and from the lists here, and not
// from the tables of src/lib/secrets, which they test.
import fc from 'fast-check';
import { KINDS, legacyShape } from '../../src/talos/schema/kinds.js';

/** Secrets that look like nothing special. */
const MARKERS = ['hunter2', 'Zq8vLw3nRt6', '73914682'];
export const ANY_MARKER = new RegExp(MARKERS.join('|'), 'i');

function placesIn(shape, path) {
  const below = (step, child) => placesIn(child, [...path, step]);
  if (shape.type === 'record')
    return [{ path, shape }, ...[...shape.fields].flatMap(([key, field]) => below(key, field.shape))];
  return [{ path, shape }, ...('item' in shape ? below(shape.type === 'list' ? 0 : 'entry', shape.item) : [])];
}

/** Every place of a machine config, with the kind of its document. */
export const TALOS_PLACES = [
  ...placesIn(legacyShape(), []),
  ...[...KINDS].flatMap(([kind, { shape }]) => placesIn(shape(), []).map((place) => ({ ...place, kind }))),
];

/** The fields of Talos that hold a credential or free text. */
export const SECRET_FIELD =
  /^(token|secret|id|key|crt|cert|ca|\w+Secret|\w+Token|(private|public|preshared)Keys?|passphrase|password|username|auth|contents?|manifest|certificates?|acceptedCAs|clusterID|duid\w+|subject\w*)$/;
export const fieldOf = ({ path }) => path.findLast((step) => typeof step === 'string') ?? '';

const where = (wanted) => fc.constantFrom(...TALOS_PLACES.filter(wanted));
const isText = ({ shape }) => shape.type === 'text';
const isMapOfText = ({ shape }) => shape.type === 'map' && shape.item.type === 'text';
const marker = fc.constantFrom(...MARKERS);
const spelled = (...spellings) => fc.tuple(fc.constantFrom(...spellings), marker).map(([spell, text]) => spell(text));

const unknownKey = fc.constantFrom('setup', 'NB_SETUP_KEY', 'pin', 'x-gate', 'licence', 'dsn');
const anyShape = spelled(
  (text) => text,
  (text) => Number(text) || text,
  (text) => [text],
  (text) => ({ name: text }),
  (text) => ({ install: { disk: text } }),
  (text) => `a\n${text}\n`,
);
const inUrl = spelled(
  (text) => `https://${text}@example.com`,
  (text) => `https://me:${text}@example.com:8443`,
  (text) => `me:a$${text}@example.com:3128`,
  (text) => `http://me:a/b#${text}@example.com`,
  (text) => `http://me:a@${text}@example.com`,
  (text) => `https://example.com/hooks/${text}`,
  (text) => `tcp://example.com:514?t=${text}`,
  (text) => `https://example.com/a?mail=me@${text}.example`,
);
const isLabels = (place) => /labels|taints|^(requests|limits)$/i.test(fieldOf(place));
export const isArguments = (place) =>
  /^(extra(Kernel)?Args|environment|entrypoint|args|parameters)$/.test(fieldOf(place));

/** A value under an unknown key, as an object of any kind may have it. */
export const unknownField = fc.tuple(unknownKey, anyShape).map(([key, value]) => ({ [key]: value }));

/** A place of a machine config, and a value for it that holds a marker. */
export const planted = fc
  .oneof(
    fc.tuple(
      where((place) => isText(place) && SECRET_FIELD.test(fieldOf(place))),
      marker,
    ),
    fc.tuple(where(isText), inUrl),
    fc.tuple(
      where(({ shape }) => shape.type === 'record'),
      unknownField,
    ),
    fc.tuple(
      where((place) => place.shape.type === 'map' && !isLabels(place)),
      unknownField,
    ),
    fc.tuple(
      where((place) => isText(place) && isArguments(place)),
      spelled(
        (text) => `SETUP=${text}`,
        (text) => `--gate=${text}`,
        (text) => `url=https://h.example/${text}`,
        (text) => text,
      ),
    ),
    // What YAML makes of `{password:abc}`, and of `{password: ab,cd}`.
    fc.tuple(
      where((place) => (place.shape.type === 'record' || isMapOfText(place)) && !isLabels(place)),
      spelled(
        (text) => ({ [`password:${text}`]: null }),
        (text) => ({ [text]: null }),
      ),
    ),
  )
  .map(([{ path, kind }, value]) => {
    const body = path.reduceRight((inner, step) => (step === 0 ? [inner] : { [step]: inner }), value);
    const header = kind && {
      apiVersion: 'v1alpha1',
      kind,
      ...(KINDS.get(kind).shape().fields.has('name') && { name: 'a' }),
    };
    return { path, value, document: { ...header, ...body } };
  });
