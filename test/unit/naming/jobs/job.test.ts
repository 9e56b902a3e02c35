import { apply, binding, configMap, grant, job, mounting, RIGHTS, secret } from '../../../support/jobs.js';
import { attempt, deployment, HASH, ofKind, rendered, role, stream, template } from '../../../support/streams.js';

const NEW = `w-${HASH}`;
const codesOf = (script, { rights = RIGHTS, env = {}, extra = [], ...options } = {}) =>
  attempt(
    stream(job(script, { env: { LIT: 'l', SECRET: secret(), ...env }, ...options }), deployment(), rights, ...extra),
    { namespace: 'a' },
  ).codes;

describe('kubectl commands', () => {
  test('move in any Job, which is then renamed, also with no shell', () => {
    const direct = job('', {
      container: { command: ['kubectl'], args: ['get', 'talosconfigtemplate', '$(N)'] },
      env: { N: 'w' },
    });
    const [, moved] = rendered(stream(template(), direct)).objects;
    expect(moved.spec.template.spec.containers[0].args).toEqual(['get', 'talosconfigtemplate', NEW]);
    expect(moved.metadata.name).toMatch(/^j-[0-9a-f]{6}$/);
  });

  test.each(['-A', '--all-namespaces'])('with %s move the name of a template in any namespace', (flag) => {
    const script = `kubectl get talosconfigtemplate ${flag} --field-selector metadata.name=w`;
    const [, moved] = rendered(stream(template({ namespace: 'b' }), job(script)), { namespace: 'a' }).objects;
    expect(moved.spec.template.spec.containers[0].command[2]).toContain(NEW);
  });

  test('leave a Job that they do not concern alone', () => {
    const other = job('kubectl get machinedeployment w # not the TalosConfigTemplate');
    expect(rendered(stream(template(), other)).text).toContain(other);
  });
});

describe('unmoved-command', () => {
  const after = (command) => codesOf(apply() + command, { env: { N: 'w' } });
  const list = 'kubectl get talosconfigtemplates -o name';

  test.each([
    'KC="kubectl -n $SECRET"; $KC delete talosconfigtemplate w',
    'exists() { kubectl get "$1" "$2"; }; exists talosconfigtemplate w',
    'timeout 60 sh -c "until kubectl get talosconfigtemplate w; do sleep 1; done"',
    "trap 'kubectl delete talosconfigtemplate $N' ERR",
    'X=`kubectl get talosconfigtemplate w \\$Y`',
    "bash <<'OUT'\nkubectl delete talosconfigtemplate w\nOUT",
    'kubectl exec p -- kubectl delete talosconfigtemplate/w',
    'for k in talosconfigtemplate machinedeployment; do kubectl delete $k w; done',
    `kubectl patch md w --patch '{"spec":{"configRef":{"kind":"TalosConfigTemplate","name":"w"}}}'`,
    `kubectl patch md x -p '[{"op":"replace","path":"/spec/configRef/name","value":"w"}]'`,
    `for t in $(${list}); do [ "\${t##*/}" = w ] || kubectl delete "$t"; done`,
    `L=$(${list}); for t in $L; do case $t in */$N) ;; *) kubectl delete "$t";; esac; done`,
    `${list} | grep -v "/$N$" | xargs kubectl delete`,
  ])('is given for %s', (command) => expect(after(command)).toEqual(['unmoved-command']));

  test.each([
    'echo "kubectl applied talosconfigtemplate w"',
    'log() { echo "$@"; }; log "applied TalosConfigTemplate w"',
    'kubectl label talosconfigtemplate w pool=w',
    'kubectl wait machinedeployment/w talosconfigtemplate/w',
    `kubectl patch talosconfigtemplate w -p '{"metadata":{"labels":{"pool":"w"}}}'`,
    `${list} -l pool=w; kubectl get machinedeployments | grep w`,
    'sh -c "kubectl -n w get talosconfigtemplate other"',
  ])('is not given for %s', (command) => expect(after(command)).toEqual([]));
});

test('references to a renamed Job move with it', () => {
  const watcher = role([{ apiGroups: ['batch'], resources: ['jobs'], resourceNames: ['j', 'other'], verbs: ['get'] }], {
    name: 'watcher',
  });
  const { objects } = rendered(
    stream(job(apply()), watcher, 'kind: Check\nfor: [{kind: Job, name: j}, {kind: Job, name: other}]\n'),
  );
  const { name } = ofKind(objects, 'Job')[0].metadata;
  expect(objects[1].rules[0].resourceNames).toEqual([name, 'other']);
  expect(objects[2].for.map((reference) => reference.name)).toEqual([name, 'other']);
});

describe('unhashed-input', () => {
  const warns = (before, value = '$X', options = {}) =>
    codesOf(`${before}\n${apply(template({ spec: `note: ${value}\n` }))}`, options).includes('unhashed-input');

  test.each([
    ['X=$(echo "$LIT" | tr a-z A-Z)'],
    ['Y=$(printf %s "$LIT"); X=$(echo "$Y" | base64)'],
    ['X=$((3 * 4))'],
    ['if [ "$LIT" = l ]; then X=a; else X=b; fi'],
    ['IP=$(kubectl get svc s); X="https://$IP:6443"'],
    ['f() { echo a; }', '$(f)'],
    ['', '${LIT%x}'],
    ['', '$1'],
    ['X=$(cat <<END\n{disk: sda, token: $SECRET}\nEND\n)'],
    [`X=$(printf 'https://%s/sda' "$SECRET")`],
    ['X=$(echo "$LIT" | while read d; do printf %s "$d"; done)'],
    ['X=$(echo "$LIT" | gzip -n | base64)'],
    ['X=$(echo "$LIT" | zstd | base32)'],
    ['X=$(kubectl get svc s); [ -n "$X" ] || X=sda'],
    ['X=$(kubectl get svc s || echo sda)'],
    ['Y="$SECRET/sda"; X=$(echo "$Y" | base64)'],
    ['', '${SECRET:-$LIT}'],
  ])('is given for %j %j', (...row) => expect(warns(...row)).toBe(true));

  test.each([
    ['X=$(kubectl get svc "$LIT")'],
    ['X=; while [ -z "$X" ]; do X=$(kubectl get svc "$LIT"); done'],
    ['X=$(echo "$SECRET" | base64)'],
    ['X=$(cat /secrets/ca.crt)'],
    ['X=$(base64 < /secrets/ca.crt)'],
    ['X=$SECRET'],
    [`X=$(kubectl get secret "$LIT" -o name | base64 -d | tr -d '\\n')`],
    ['X=""; until [ -n "$X" ]; do X=$(kubectl get svc s 2>/dev/null || echo ""); done'],
    [`X=$(printf '%s\\n' "$SECRET" | base64 -w0)`],
    ['X=$(echo "$LIT" | xargs kubectl get svc)'],
    ['X=$(kubectl get svc | while read a b; do echo "$b"; done)'],
    ['f() { echo waiting >&2; kubectl get svc "$1"; }; X=$(f "$LIT")'],
    ['LIT=$(kubectl get svc s)', '$LIT'],
    ['', '${SECRET:-sda}'],
    ['', '$HOSTNAME'],
    ['X=$(echo "$LIT")', 'unused'],
  ])('is not given for %j %j', (...row) => expect(warns(...row)).toBe(false));

  test('is given for a file of a ConfigMap in the stream', () => {
    const { pod, container } = mounting();
    const options = {
      pod,
      container: { volumeMounts: container.volumeMounts },
      extra: [configMap({ disk: '/dev/sda' })],
    };
    expect(warns('X=$(cat /scripts/disk)', '$X', options)).toBe(true);
  });

  test.each([
    [`cat <<'EOF' | envsubst | kubectl apply -f -\n${template()}EOF`, ['unhashed-input']],
    [`cat >/tmp/t <<EOF\n${template()}EOF\nsed -i s/a/b/ /tmp/t\nkubectl apply -f /tmp/t`, ['unhashed-input']],
    [`cat >/tmp/t <<EOF\n${template()}EOF\necho "      a: b" >>/tmp/t\nkubectl apply -f /tmp/t`, ['unhashed-input']],
    [`{ cat <<EOF\n${template()}EOF\ncat <<EOF\n      a: b\nEOF\n} | kubectl apply -f -`, ['unhashed-input']],
    [`a() { envsubst | kubectl apply -f -; }\na <<'EOF'\n${template()}EOF`, ['unhashed-input']],
    [`a() { M=$(envsubst); echo "$M" | kubectl apply -f -; }\ncat <<'EOF' | a\n${template()}EOF`, ['unhashed-input']],
    [`{ cat <<EOF\n${template()}EOF\necho "      data: $LIT"; } | kubectl apply -f -`, ['unhashed-input']],
    [`f() { cat <<EOF\n${template()}EOF\n}\n(f; echo "      a: b") >t; kubectl apply -f t`, ['unhashed-input']],
    [`{ cat <<EOF\n${template()}EOF\necho done >&2; echo ---; cat /more; } | kubectl apply -f -`, []],
    [`a() { date | tr a b; kubectl apply -f - | grep x; echo done; }\na <<EOF\n${template()}EOF\necho done`, []],
    [`f() { ${apply()}echo done; }\nf | tee log`, []],
    [`cat >/tmp/t <<EOF\n${template()}EOF\nkubectl apply -f /tmp/t | grep created; rm /tmp/t`, []],
    [`f() { cat <<EOF\n${template()}EOF\n}\nOUT=$(f | kubectl apply -f - 2>&1) || echo "$OUT" | grep immutable`, []],
  ])('follows the text to kubectl: %j', (script, codes) => expect(codesOf(script)).toEqual(codes));
});

describe('no-replace-path', () => {
  const script = `f() { cat <<EOF\n${template({ spec: 'note: $SECRET\n' })}EOF\n}\nf | kubectl apply -f -`;
  test.each([
    ['', true],
    ['kubectl delete machinedeployment w', true],
    ['kubectl delete talosconfigtemplate w', false],
    ['kubectl delete talosconfigtemplate -l a=b', false],
    ['f | kubectl delete -f -', false],
    ['f | kubectl replace --force -f -', false],
  ])('after %j: %s', (more, warns) => expect(codesOf(`${script}\n${more}`)).toEqual(warns ? ['no-replace-path'] : []));
});

describe('rights', () => {
  const serverSide = apply().replace('apply', 'apply --server-side');
  const withRules = (...rules) => ({ rights: stream(role(rules), binding()) });

  test.each([
    [['patch'], [], false, false],
    [['get', 'patch', 'update', 'delete'], [], false, false],
    [['create'], [], false, false],
    [['patch', 'create'], [], true, false],
    [['get', 'patch', 'create'], [], true, false],
    [['patch'], ['create'], true, false],
    [['get', 'patch'], ['create'], true, true],
  ])('with %j by name and %j on all', (pinned, free, serverSideWorks, clientSideWorks) => {
    const options = withRules(grant(pinned, ['w']), grant(free));
    expect(codesOf(serverSide, options)).toEqual(serverSideWorks ? [] : ['rbac-denied']);
    expect(codesOf(apply(), options)).toEqual(clientSideWorks ? [] : ['rbac-denied']);
  });

  test('one way that works is enough', () => {
    expect(codesOf(`${apply().replace('-f -', '-f - --dry-run=client')}`, withRules(grant(['list'])))).toEqual([]);
    const either = `cat >t <<EOF\n${template()}EOF\nkubectl apply -f t || kubectl create -f t`;
    expect(codesOf(either, withRules(grant(['create'])))).toEqual([]);
  });

  const clusterRole = role([grant(['*'])], { kind: 'ClusterRole' });
  const roleRef = { kind: 'ClusterRole', name: 'r' };
  test.each([
    [[], stream(clusterRole, binding({ roleRef }))],
    [
      [],
      stream(
        clusterRole,
        binding({ kind: 'ClusterRoleBinding', roleRef, subject: { kind: 'Group', name: 'system:serviceaccounts:a' } }),
      ),
    ],
    [
      [],
      stream(
        role([{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }]),
        binding({ subject: { kind: 'User', name: 'system:serviceaccount:a:sa' } }),
      ),
    ],
    [['rbac-unknown'], ''],
    [
      ['rbac-unknown'],
      stream(
        clusterRole,
        binding({ roleRef, namespace: 'other', subject: { kind: 'ServiceAccount', name: 'sa', namespace: 'a' } }),
      ),
    ],
    [['rbac-unknown'], stream(clusterRole, binding({ roleRef, subject: { kind: 'ServiceAccount', name: 'other' } }))],
    [
      ['rbac-unknown'],
      stream(role([grant(['get'])]), binding(), binding({ roleRef: { kind: 'ClusterRole', name: 'elsewhere' } })),
    ],
  ])('are followed through bindings: %j %#', (codes, rights) => expect(codesOf(apply(), { rights })).toEqual(codes));
});
