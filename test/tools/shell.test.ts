// Edited scripts, run in real shells.
import { digestOf } from '../../src/naming/digest.js';
import { apply, job, RIGHTS, scriptOf, secret } from '../support/jobs.js';
import { runScript } from '../support/shell.js';
import {
  configRefs,
  deployment,
  HASH,
  objectsOf,
  ofKind,
  refused,
  rendered,
  stream,
  template,
} from '../support/streams.js';

const NEW = `w-${HASH}`;
const pool = (...documents) => stream(...documents, deployment(), RIGHTS);
const withNote = (note) => template({ spec: `note: ${note}\n` });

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

test.each(['\\\n\t        b', '\t\\\n\t        b', '        a\\\n\\\n\tb'])('<<- joins %j as Bash does', (lines) => {
  const script = apply(`${template()}      note: |\n${lines}\n`, '<<-EOF');
  expect(rendered(pool(job(script))).names).toEqual(rendered(runScript(script, {}, 'bash').applied).names);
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

describe('kubectl commands', () => {
  const callAfter = (command) => {
    const { objects } = rendered(stream(job(`${apply()}${command}`, { env: { N: 'w' } }), deployment()), {
      namespace: 'a',
    });
    return runScript(scriptOf(objects), { N: 'w' }).calls.at(-1);
  };

  test.each([
    ['kubectl get talosconfigtemplate w', 'get talosconfigtemplate NEW'],
    [
      'kubectl -n a delete --wait=false TalosConfigTemplates x "$N"',
      '-n a delete --wait=false TalosConfigTemplates x NEW',
    ],
    [
      'kubectl wait --for create machinedeployment/w talosconfigtemplate/$N',
      'wait --for create machinedeployment/w talosconfigtemplate/NEW',
    ],
    [
      'kubectl patch talosconfigtemplates.v1alpha3.bootstrap.cluster.x-k8s.io \\\n  w --type merge -p w',
      'patch talosconfigtemplates.v1alpha3.bootstrap.cluster.x-k8s.io NEW --type merge -p w',
    ],
    ['kubectl label talosconfigtemplate.bootstrap w pool=w', 'label talosconfigtemplate.bootstrap NEW pool=w'],
    ['X=$(kubectl get -o name talosconfigtemplate w)', 'get -o name talosconfigtemplate NEW'],
    ['T="talosconfigtemplate $N"; K="kubectl -na"; $K get $T', '-na get talosconfigtemplate NEW'],
    ['k() { kubectl -n a "$@"; }; k get talosconfigtemplate w', '-n a get talosconfigtemplate NEW'],
    ['retry() { "$@"; }; retry kubectl get talosconfigtemplate w', 'get talosconfigtemplate NEW'],
    ['kubectl auth can-i get talosconfigtemplate/w', 'auth can-i get talosconfigtemplate/NEW'],
    [
      'kubectl get talosconfigtemplate --field-selector=metadata.name=w',
      'get talosconfigtemplate --field-selector=metadata.name=NEW',
    ],
    ['kubectl ${NS:+-n $NS} delete talosconfigtemplate w', 'delete talosconfigtemplate NEW'],
    ['kubectl delete talosconfigtemplate -- w', 'delete talosconfigtemplate -- NEW'],
    ['kn() { k -n a "$@"; }; k() { kubectl "$@"; }; kn get talosconfigtemplate w', '-n a get talosconfigtemplate NEW'],
    ['kubectl get machinedeployment w', 'get machinedeployment w'],
    ['kubectl get talosconfigtemplate.example.com w', 'get talosconfigtemplate.example.com w'],
    ['kubectl -n other get talosconfigtemplate w', '-n other get talosconfigtemplate w'],
  ])('%s', (command, expected) => expect(callAfter(command)).toBe(expected.replace('NEW', NEW)));
});
