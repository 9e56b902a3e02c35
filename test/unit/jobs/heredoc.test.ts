import { digestOf } from '../../../src/naming/digest.js';
import { apply, configMap, job, JOB_POOL, mounting, RIGHTS, runScript, scriptOf, secret } from '../../support/jobs.js';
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
} from '../../support/streams.js';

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

describe('a heredoc gets the name of the same document, and yields it in a real shell', () => {
  const env = { A: 'w', EMPTY: '', V: 'v1.11', META: 'name: w\n  labels: {a: $b}' };
  test.each([
    ['<<EOF', apply()],
    ["<<'EOF'", apply(template(), "<<'EOF'")],
    ['<<"EOF"', apply(template(), '<<"EOF"')],
    ['<<\\EOF', apply(template(), '<<\\EOF')],
    ['<<-EOF', apply(template(), '<<-EOF').replace(/\n(?=.)/g, '\n\t\t')],
    ['on kubectl itself', `kubectl apply -f - <<EOF\n${template()}EOF`],
    ['in a substitution', `M=$(cat <<EOF\n${template()}EOF\n)\nprintf '%s\\n' "$M" | kubectl apply -f -`],
    ['as JSON', apply(`${JSON.stringify(objectsOf(template({ name: '$A' }))[0])}\n`)],
    ['from variables', apply(template({ name: '${EMPTY}$A${EMPTY}', version: '"$V"' }))],
    ['from one assignment', `export TCT_NAME="\${A}"\n${apply(template({ name: '${TCT_NAME}' }))}`],
    ['assigned after its function is defined', `f() {\n${apply(template({ name: '$N' }))}}\nN='w'\nf`],
    ['assigned in its function', `f() {\nlocal N=w\n${apply(template({ name: '$N' }))}}\nf`],
    ['assigned over the environment', `V=w\n${apply(template({ name: '$V' }))}`],
    ['used before an assignment', `${apply(template({ name: '$A' }))}A=later`],
    ['a variable that holds several lines', apply(template().replace('name: w', '$META'))],
    ['a continued line', apply(template({ version: 'v1.\\\n11' }))],
  ])('%s', (_, script) => {
    const { objects, codes } = rendered(pool(job(script, { env })));
    expect(codes).toEqual([]);
    expect(configRefs(objects)).toEqual([NEW]);
    for (const shell of ['sh', 'bash']) {
      const [applied] = objectsOf(runScript(scriptOf(objects).replaceAll('$$', '$'), env, shell).applied);
      expect(applied.metadata).toMatchObject({ name: NEW, labels: { 'talos-hash/managed': 'true' } });
      expect(applied.metadata.annotations).toEqual({
        'talos-hash/source-name': 'w',
        'talos-hash/digest': `v1:${digestOf(applied.spec)}`,
      });
    }
  });
});

test('several heredocs, with several documents each', () => {
  const script =
    apply(stream(template(), deployment())) + apply(stream('kind: Other\n', template({ name: 'x', version: 'v1.10' })));
  const { objects, names } = rendered(stream(job(script), deployment({ name: 'x' }), RIGHTS));
  const applied = objectsOf(runScript(scriptOf(objects)).applied);
  expect(ofKind(applied, 'TalosConfigTemplate').map(({ metadata }) => metadata.name)).toEqual(names);
  expect([...configRefs(applied), ...configRefs(objects)]).toEqual(names);
});

test('the last newline of data is restored in the script', () => {
  const script = apply(
    template({
      spec: 'strategicPatches:\n  - |-\n    machine:\n      token: "$T"\n  - "machine:\\n  token: $T"\n  - $T\n',
    }),
  );
  const { objects } = rendered(pool(job(script, { env: { T: secret() } })));
  expect(objectsOf(runScript(scriptOf(objects), { T: 't' }).applied)[0].spec.template.spec.strategicPatches).toEqual([
    'machine:\n  token: "t"\n',
    'machine:\n  token: t\n',
    't',
  ]);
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

test.each(['\\\n\t        b', '\t\\\n\t        b', '        a\\\n\\\n\tb'])('<<- joins %j as Bash does', (lines) => {
  const script = apply(`${template()}      note: |\n${lines}\n`, '<<-EOF');
  expect(rendered(pool(job(script))).names).toEqual(rendered(runScript(script, {}, 'bash').applied).names);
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
    expect(
      rendered(pool(configMap({ k: apply(), unmounted: script }), job('', { ...mounting(), pod }))).codes,
    ).not.toContain('unresolved-template');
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

describe('a run-time value stays as it was written', () => {
  const env = { T: secret() };
  test.each([
    ['>-\n  a: ${T}\n\n  b: c', 'a: x"\\y\nb: c\n'],
    ['>+\n  a: ${T}\n', 'a: x"\\y\n'],
    ['|-\n  a: ${T}', 'a: x"\\y\n'],
    ["'a: ${T}\n\n  b: c'", 'a: x"\\y\nb: c'],
    ['a ${T}\n\n  b', 'a x"\\y\nb'],
  ])('in data: %j', (scalar, data) => {
    const { objects, text } = rendered(pool(job(apply(template({ spec: `data: ${scalar}\n` })), { env })));
    expect(text).not.toContain('\uE000');
    expect(objectsOf(runScript(scriptOf(objects), { T: 'x"\\y' }).applied)[0].spec.template.spec.data).toBe(data);
    expect(rendered(text).text).toBe(text);
  });

  test('or the script is refused', () => {
    const script = apply(template().replace('name: w', '$META'));
    const META = 'name: w\n  labels: {a: $(T)}';
    expect(refused(pool(job(script, { env: { ...env, META } }))).codes).toEqual(['unresolved-template']);
  });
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

describe('a heredoc with no spec that goes to kubectl delete', () => {
  const remove = (name) => `kubectl delete -f - <<EOF\n${template({ name }).replace(/^spec:[^]*/m, '')}EOF\n`;

  test('moves with the template, and is its replace path', () => {
    const { objects, codes, names } = rendered(pool(job(remove('w') + apply(withNote('$T')))));
    expect(codes).toEqual([]);
    expect(objectsOf(runScript(scriptOf(objects)).applied)[0].metadata).toEqual({ name: names[0] });
  });

  test('may name a template that is not rendered', () => {
    expect(rendered(pool(job(remove('old') + apply()))).codes).toEqual([]);
  });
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

  test('in time that grows with the script, not with its square', () => {
    const uses = Array.from({ length: 1000 }, (_, index) => `k${index}: $D\n`).join('');
    const script = `t() {\n${apply(template({ spec: uses }))}}\nD=x\n${'log a; t\n'.repeat(1000)}log() { local D=1; }; unset D`;
    const start = Date.now();
    expect(rendered(pool(job(script))).codes).toEqual([]);
    expect(Date.now() - start).toBeLessThan(10_000);
  });
});
