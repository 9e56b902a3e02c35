import { digestOf } from '../../../../src/naming/digest.js';
import { apply, configMap, intricateScript, job, JOB_POOL, mounting, RIGHTS, secret } from '../../../support/jobs.js';
import {
  attempt,
  configRefs,
  deployment,
  HASH,
  objectsOf,
  ofKind,
  refused,
  rendered,
  stream,
  template,
} from '../../../support/streams.js';

const NEW = `w-${HASH}`;
const pool = (...documents) => stream(...documents, deployment(), RIGHTS);
const withNote = (note) => template({ spec: `note: ${note}\n` });
const digestWithNote = (note) =>
  digestOf({ template: { spec: { generateType: 'worker', talosVersion: 'v1.11', note } } });

describe('the reference pool', () => {
  const names = (input) => {
    const {
      objects,
      names: [name],
    } = rendered(input);
    return { template: name, job: ofKind(objects, 'Job')[0].metadata.name };
  };

  test('has its frozen digest, and changes in five places', () => {
    const { templates, text, codes } = rendered(JOB_POOL);
    expect(templates[0].digest).toBe('23b69003b3a16f195c08a85a7478db51dbfd9ae13a6109f55227c5e20596e7ad');
    expect(codes).toEqual([]);
    const kept = new Set(JOB_POOL.split('\n'));
    expect(
      text
        .split('\n')
        .filter((line) => !kept.has(line))
        .map((line) => line.trim()),
    ).toEqual([
      'resourceNames: ["edge-blue-23b690"]',
      'name: edge-blue-bootstrap-worker-config-from-runtime-inputs-jb-be76e1',
      'name: edge-blue-23b690',
      'annotations:',
      'talos-hash/source-name: edge-blue',
      `talos-hash/digest: "v1:${templates[0].digest}"`,
      'labels:',
      'talos-hash/managed: "true"',
      'kubectl -n "$NAMESPACE" delete talosconfigtemplate "edge-blue-23b690"',
      'name: edge-blue-23b690',
    ]);
  });

  test.each([
    ['a literal that feeds it', 'mgmt.example.com', 'other.example.com', true],
    ['the key of its Secret', 'key: token', 'key: other', true],
    ['the image', 'kubectl:1.34', 'kubectl:1.35', false],
    ['the rest of the script', 'echo "applied', 'echo "done', false],
    ['how the address is found', 'get service', 'get svc', false],
    ['the end of the Job name that is cut off', '4f09c1', '4f09c2', false],
  ])('gets a new Job on a change of %s', (_, from, to, renames) => {
    const [before, after] = [names(JOB_POOL), names(JOB_POOL.replace(from, to))];
    expect(after.template !== before.template).toBe(renames);
    expect(after.job).not.toBe(before.job);
    expect(after.job).toHaveLength(63);
  });

  test('has the same names with CRLF, or with the last newline of its script lost', () => {
    expect(names(JOB_POOL.replaceAll('\n', '\r\n'))).toEqual(names(JOB_POOL));
    expect(names(JOB_POOL.replace('- |\n', '- |-\n'))).toEqual(names(JOB_POOL));
  });
});

// Which values are placeholders, and under which origin, is part of naming scheme v1.
describe('the value hashed for', () => {
  const env = {
    LIT: 'l',
    SECRET: secret(),
    FIELD: { fieldRef: { fieldPath: 'status.podIP' } },
    NEAR: { configMapKeyRef: { name: 'cm', key: 'k' } },
    FAR: { configMapKeyRef: { name: 'far', key: 'k' } },
    CPU: { resourceFieldRef: { resource: 'limits.cpu' } },
    JOINED: '$(LIT)/$(SECRET)/$(LATER)/$$(LIT)',
    LATER: 'x',
  };
  const container = { envFrom: [{ prefix: 'P_', configMapRef: { name: 'cm' } }, { secretRef: { name: 's' } }] };
  test.each([
    ['', '$SECRET ${SECRET}', '\0secret:s/token\0 \0secret:s/token\0'],
    ['', '$FIELD $FAR $CPU', '\0field:status.podIP\0 \0configmap:far/k\0 \0CPU\0'],
    ['', '$NEAR $P_k $FROM_SECRET', 'near near \0FROM_SECRET\0'],
    ['', '$JOINED', 'l/\0secret:s/token\0/$(LATER)/$(LIT)'],
    ['', '$(LIT) $(SECRET) $$LIT', 'l \0secret:s/token\0 l'],
    ['', '$(date +%s) `id -u` $((1 + 2))', '\0$(date +%s)\0 \0`id -u`\0 \0$((1 + 2))\0'],
    ['', '$(echo "a: b #c")', '\0$(echo "a: b #c")\0'],
    ['', '${LIT:-d} $1', '\0${LIT:-d}\0 \0' + '1\0'],
    ['', 'a\\$LIT \\`b\\` \\\\ \\n \\" $', 'a$LIT `b` \\ \\n \\" $'],
    ['X=a\'b c\'"$LIT"\\ d', '$X', 'ab cl d'],
    ['X=a Y=$X', '$Y', 'a'],
    ['X=$(date)', '$X', '\0X\0'],
    ['X=$SECRET', '$X', '\0X\0'],
    ['X=a; X=b', '$X', '\0X\0'],
    ['if true; then LIT=a; fi', '$LIT', '\0LIT\0'],
    ['true || X=a', '$X', '\0X\0'],
    ['(X=a)', '$X', '\0X\0'],
    ['X=a true', '$X', '\0X\0'],
    ['X=~/a', '$X', '\0X\0'],
    ['read -r LIT', '$LIT', '\0LIT\0'],
    ['for LIT in a; do :; done', '$LIT', '\0LIT\0'],
    [': ${LIT:=a}', '$LIT', '\0LIT\0'],
  ])('%j then %j', (before, note, expected) => {
    const input = pool(configMap({ k: 'near' }), job(`${before}\n${apply(withNote(note))}`, { env, container }));
    expect(rendered(input).templates[0].digest).toBe(digestWithNote(expected));
  });

  test('a quoted heredoc, where only Kubernetes expands', () => {
    const input = pool(job(apply(withNote('a$LIT \\$ $(LIT)'), "<<'EOF'"), { env }));
    expect(rendered(input).templates[0].digest).toBe(digestWithNote('a$LIT \\$ l'));
  });
});

test.each(['$\\\n{A}', '$A\\\nB'])('an expansion that spans a joined line, %j, is refused', (note) => {
  expect(
    refused(pool(job(apply(withNote('NOTE').replace('NOTE', () => note)), { env: { A: 'a', AB: 'b' } }))).codes,
  ).toContain('unresolved-template');
});

describe('a script is found', () => {
  test('in the args of an init container of a CronJob, which keeps its name', () => {
    const pod = { serviceAccountName: 'sa', initContainers: [{ name: 'c', args: ['-c', apply()] }] };
    const cronJob = {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata: { name: 'c' },
      spec: { jobTemplate: { spec: { template: { spec: pod } } } },
    };
    const { objects, codes } = rendered(pool(`${JSON.stringify(cronJob)}\n`));
    expect([objects[0].metadata.name, configRefs(objects), codes]).toEqual(['c', [NEW], []]);
  });

  const script = apply(template({ name: '$POOL', version: '$V' }));
  const runner = (name, V, command) => job('', { name, env: { POOL: name, V }, ...mounting(command) });

  test('in a ConfigMap, and its Job is renamed with the template', () => {
    const jobName = (V) =>
      ofKind(rendered(pool(configMap({ 'run.sh': script.replace('$V', V) }), runner('w', ''))).objects, 'Job')[0]
        .metadata.name;
    expect(jobName('v1.11')).toMatch(/^w-[0-9a-f]{6}$/);
    expect(jobName('v1.11')).not.toBe(jobName('v1.10'));
  });

  test('under the path that a projected volume gives it', () => {
    const pod = {
      volumes: [
        { name: 'v', projected: { sources: [{ configMap: { name: 'cm', items: [{ key: 'k', path: 'run.sh' }] } }] } },
      ],
    };
    // Only `items` are mounted. The other key would be refused if it were read, since nothing sets its name.
    const { names, objects } = rendered(
      pool(configMap({ k: apply(), unmounted: script }), job('', { ...mounting(), pod })),
    );
    expect([names, configRefs(objects)]).toEqual([[NEW], [NEW]]);
    expect(objects[0].data).toEqual({ k: expect.stringContaining(`name: ${NEW}`), unmounted: script });
  });

  test('only for the container that names it', () => {
    const input = stream(
      configMap({ 'a.sh': script, 'b.sh': script }),
      runner('a', 'v1.10', ['/scripts/a.sh']),
      runner('b', 'v1.11', ['/scripts/b.sh']),
    );
    expect(rendered(input).templates.map(({ sourceName }) => sourceName)).toEqual(['a', 'b']);
  });

  test('and refused when two Jobs need it to hold different names', () => {
    const { findings } = refused(stream(configMap({ 'run.sh': script }), runner('a', 'v1.10'), runner('b', 'v1.11')));
    expect(findings).toContainEqual(
      expect.objectContaining({ code: 'unresolved-template', message: expect.stringContaining('Job a and Job b') }),
    );
  });

  test('and refused when the script that starts it sets its name', () => {
    const input = pool(
      configMap({ 'run.sh': script }),
      runner('w', 'v1.11', ['sh', '-c', 'POOL=x sh /scripts/run.sh']),
    );
    expect(refused(input).codes).toContain('unresolved-template');
  });
});

test.each([
  ['the template', job(apply(template({ metadata: 'annotations: {talos-hash/skip: "true"}' }))), {}],
  ['the Job', job(apply(), { metadata: { annotations: { 'talos-hash/skip': 'true' } } }), { external: ['w'] }],
])('skip on %s leaves the stream alone', (_, document, options) => {
  expect(rendered(pool(document), options).text).toBe(pool(document));
});

test('a heredoc that only talks about templates is left alone', () => {
  const input = job('cat <<EOF\nWaiting: for a kind of TalosConfigTemplate: w\nEOF\n');
  expect(rendered(input).text).toBe(input);
});

test('a finding points at its line inside the script', () => {
  const input = JOB_POOL.replace('name: ${CLUSTER}-${POOL}', 'name: ${API_IP}');
  const { line, message } = refused(input).findings.find(({ code }) => code === 'unresolved-template');
  expect(input.split('\n')[line - 1]).toContain('name: ${API_IP}');
  expect(message).toContain('depends on $API_IP');
});

test.each([
  ['"$V"', ['helm-final-newline']],
  ['"$(V)"', ['helm-final-newline']],
  ['unused', []],
])('an env block that ends its Job, with note: %s', (note, codes) => {
  const script = JSON.stringify(`echo "$V"\n${apply(withNote(note))}`);
  const document = `apiVersion: batch/v1
kind: Job
metadata: {name: j}
spec:
  template:
    spec:
      serviceAccountName: sa
      containers:
        - command: [sh, -c, ${script}]
          env:
            - name: V
              value: |
                text
`;
  expect(attempt(pool(document)).codes).toEqual(codes);
});

test('a pattern is no reference', () => {
  const selector = 'kind: Kustomization\nspec: {patches: [{target: {kind: TalosConfigTemplate, name: ".*"}}]}\n';
  expect(rendered(pool(template(), selector)).codes).toEqual([]);
});

test('two specs for one name, of which the script chooses one, are unresolved', () => {
  const script = `if x; then\n${apply()}else\n${apply(withNote('a'))}fi\n`;
  expect(refused(pool(job(script))).codes).toEqual(['unresolved-template']);
});

describe('only a write that can reach the use counts', () => {
  const digestOfScript = (script) =>
    rendered(pool(job(`t() {\n${apply(withNote('$X'))}}\n${script}`, { env: { X: 'env' } }))).templates[0].digest;

  test.each([
    ['t; unset X', 'env'],
    ['main() { t; X=a; }; main', 'env'],
    ['log() { local X=1; }; log; t', 'env'],
    ['log() { local X; X=1; }; log; t', 'env'],
    ['unused() { X=1; }; t', 'env'],
    ['end() { unset X; }; trap end EXIT; t', 'env'],
    ['(X=a); Y=$(X=b); X=c true; echo | read X; t', 'env'],
    ['if x; then X=a; else t; fi', 'env'],
    ['X=a; t; X=b', 'a'],
    ['X=$X-a; t', 'env-a'],
    ['log() { echo "$@"; }; log t; X=a; t', 'a'],
    ['f() { local X=a; t; }; f', 'a'],
    ['f() { local X=a; t; }; f; t', '\0X\0'],
    ['t; X=a; t', '\0X\0'],
    ['X=a t', '\0X\0'],
    ['while x; do t; X=a; done', '\0X\0'],
    ['f() { t; X=a; }; f; f', '\0X\0'],
    ['f() { t; X=a; }; retry() { "$@" || "$@"; }; retry f', '\0X\0'],
    ['f() { X=a; }; f; t', '\0X\0'],
    ['f() { X=a; }; trap f ERR; t', '\0X\0'],
    ['f() { X=a; }; for step in f; do $step; done; t', '\0X\0'],
    ['trap t EXIT; t; X=a', '\0X\0'],
    ['f() { t; X=a; f; }; f', '\0X\0'],
  ])('%s', (script, note) => expect(digestOfScript(script)).toBe(digestWithNote(note)));

  // Steps are counted, so this holds on any machine. Comparing each use with each call would pass the limit.
  test('in steps that grow with the script, not with its square', () => {
    const count = 1000;
    const uses = (value) => Array.from({ length: count }, (_, index) => `k${index}: ${value}\n`).join('');
    const script = `t() {\n${apply(template({ spec: uses('$D') }))}}\nD=x\n${'log a; t\n'.repeat(count)}log() { local D=1; }; unset D`;
    const { codes, names } = rendered(pool(job(script)));
    expect([codes, names]).toEqual([[], rendered(template({ spec: uses('x') })).names]);
  });
});

test('a script that is too intricate for advice is named all the same', () => {
  const [plain, intricate] = [0, 2000].map((writes) => attempt(pool(job(intricateScript(writes)))));
  expect([plain.codes, intricate.codes]).toEqual([[], ['unexamined-script']]);
  expect(configRefs(objectsOf(intricate.text))).toEqual([plain.templates[0].name]);
});
