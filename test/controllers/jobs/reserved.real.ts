// A rollback to a revision that holds a reserved Job waits for its hook, which only Kubernetes' Job controller can end.
import { spawn } from 'node:child_process';
import { dirname, join } from 'node:path';
import { describeCluster } from '../../support/cluster.js';
import { HELMS } from '../../support/helm.js';
import { PROGRAMS, ROOT, succeed, talosHash } from '../../support/programs.js';
import { releaseIn } from '../../support/upgrade.js';

const CHART = [join(ROOT, 'examples/job-pools'), '--set=requirePostRenderer=false'];
const CHANGE = '--set=pools.batch.installDisk=/dev/vdb';

describeCluster('a reserved Job', { programs: HELMS }, (cluster) => {
  let manager;
  beforeAll(() => {
    const flags = ['--controllers=job-controller', '--secure-port=0', '--leader-elect=false'];
    const program = join(dirname(PROGRAMS.apiServer), 'kube-controller-manager');
    manager = spawn(program, [...flags, `--kubeconfig=${cluster.env.KUBECONFIG}`], { stdio: 'ignore' });
  });
  afterAll(() => void manager.kill('SIGKILL'));

  test.each(HELMS)('completes with no pod, and gives way to a rollback under %s', (version) => {
    const site = cluster.namespace();
    const { helm, env, refs, live } = releaseIn(site, version);
    succeed(helm('install', 'demo', ...CHART));
    const before = refs();
    succeed(talosHash(['upgrade', 'demo', ...CHART, CHANGE, '--yes', '--roll-timeout=0'], '', { env }));
    succeed(site.kubectl('wait', '--for=condition=Complete', '--timeout=2m', 'job/demo-batch-config'));
    const { uid } = live('jobs')['demo-batch-config'].metadata;
    expect(site.list('pods').filter(({ metadata }) => metadata.ownerReferences[0]?.uid === uid)).toEqual([]);

    succeed(helm('rollback', 'demo', '1'));
    expect(refs()).toEqual(before);
    expect(live('jobs')['demo-batch-config'].spec.template.spec.containers[0].command).toContain('sh');
  });
});
