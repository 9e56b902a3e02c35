import { isCredentialName } from './places.js';

/** Text that is a credential wherever it stands. The first group of each pattern is the secret part. */
const CREDENTIAL_FORMS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----\s*([\w+/=]*)/g,
  /(?:^|:\/\/)[^/\s:@]+:([^/\s@$]+)@(?!sha\d)/g,
  /\b(?:bearer|basic) ((?=\S*[\d=])[\w.+/=~-]{8,})/gi,
  // A Talos or Kubernetes join token.
  /(?<![\w.-])((?=[a-z.]*\d)[a-z0-9]{6}\.[a-z0-9]{16})(?![\w.-])/g,
  /(?<![\w-])((?:gh[pousr]_|github_pat_|glpat-|tskey-|xox[abp]-|AGE-SECRET-KEY-)[\w-]{10,}|AKIA[A-Z0-9]{16})/g,
  /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+)/g,
];

/** `NAME=value`, `"name": "value"` or `--name value`, as in a script, a URL or a config file. */
const ASSIGNMENT = /(?<![\w.-])(?:([\w.-]+)["']?[ \t]*([=:])|(--[\w.-]+)[ \t])(?=[ \t]*["']?([^\s"',;&}\]]{1,256}))/g;
const SHORTEST_IN_TEXT = 6;
/** A variable, another flag or a file's path, none of which is the secret itself. */
const POINTS_ELSEWHERE = /^([$`<]|--|\{\{|\/(etc|var|run|secrets?|tmp|mnt|system)\/)/;

/** These look random but are not secret: an image's digest, or an Image Factory schematic. */
const PUBLIC_DIGEST = /(sha(256|512):|\/([a-z-]*installer[a-z-]*|image|pxe)\/)[0-9a-f]{64,128}/g;
const BASE64_PEM = /LS0tLS1CRUdJTi[A-Za-z0-9+/=]+/g;

/** The credentials inside a text, each without its surroundings. */
export function credentialsInText(text: string): string[] {
  const byForm = CREDENTIAL_FORMS.flatMap((form) => [...text.matchAll(form)].map(([all, part]) => part || all));
  const encodedKeys = (text.match(BASE64_PEM) ?? []).filter((pem) =>
    Buffer.from(pem, 'base64').includes('PRIVATE KEY'),
  );
  const byName = [...text.matchAll(ASSIGNMENT)].flatMap(([, name, separator, flag, value = '']) => {
    // After "secret:" in a manifest, the name of a Secret is likelier.
    const isNamed = isCredentialName(name ?? flag ?? '') && !(name === 'secret' && separator === ':');
    return isNamed && value.length >= SHORTEST_IN_TEXT && !POINTS_ELSEWHERE.test(value) ? [value] : [];
  });
  return [...byForm, ...encodedKeys, ...byName];
}

const DOUBTFUL_FORMS = [
  /\n/,
  /:\/\/[^/\s@]+@/,
  /:\/\/[^\s?]{1,2048}\?\S*=/,
  /-(token|secret|passw(or)?d|passphrase|key) +\S/i,
  /(token|secret|passw(or)?d|passphrase|credentials?|key|sig(nature)?|auth)["']?\s*[=:]\s*\S/i,
];

export function looksRandom(text: string): boolean {
  return (
    text
      .replace(PUBLIC_DIGEST, '')
      .match(/[A-Za-z0-9+]{24,}/g)
      ?.some((run) => /\d/.test(run)) ?? false
  );
}

/** Whether a text may hold a credential of a form that we do not know. */
export function isOpaqueText(text: string): boolean {
  return looksRandom(text) || DOUBTFUL_FORMS.some((form) => form.test(text));
}
