// What `upgrade` says that Helm will do, held against what Helm then does.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describeCluster } from '../support/cluster.js';
import { chartOf, HELMS } from '../support/helm.js';
import { streamOf, workers } from '../support/pools.js';
import { PROGRAMS, scratch, succeed } from '../support/programs.js';
import { releaseIn } from '../support/upgrade.js';

const NOW = '--roll-timeout=0';
const YES = [NOW, '--yes'];
const APPLIED = { status: 0, outcome: 'applied' };

function script(text) {
  const file = join(scratch({ script: `#!/bin/sh\n${text}\n` }), 'script');
  chmodSync(file, 0o755);
  return file;
}

describeCluster('the plan of an upgrade', { programs: HELMS }, (cluster) => {
  const newRelease = (version) => {
    const site = cluster.namespace();
    return { ...releaseIn(site, version), site };
  };

  test.each([
    ['the plan is rendered', '*--dry-run*'],
    ['the upgrade is rendered', 'upgrade*--post-renderer*'],
  ])('is void if another upgrade finishes before %s', (_, when) => {
    const { write, plain, upgrade, history, live } = newRelease('helm3');
    write(workers('a'));
    succeed(plain());
    const other = chartOf({ 'all.yaml': streamOf(workers('a'), workers('theirs')) });
    const rival = `${PROGRAMS.helm3} upgrade prod ${other} >/dev/null`;
    const others = when.includes('dry-run') ? '' : '*--dry-run*) ;;';
    const HELM_BIN = script(`case "$*" in ${others} ${when}) ${rival};; esac; exec ${PROGRAMS.helm3} "$@"`);
    expect(upgrade(YES, { HELM_BIN })).toMatchObject({
      status: 1,
      outcome: 'refused',
      message: expect.stringMatching(/has made revision 2 meanwhile.*Nothing was changed/s),
    });
    expect([history(), Object.keys(live('machinedeployments'))]).toEqual([
      ['superseded', 'deployed'],
      ['a', 'theirs'],
    ]);
  });

  test('holds when the time in an annotation of the machines has moved on', () => {
    const { write, upgrade } = newRelease('helm3');
    const objects = workers('a');
    objects[2].spec.template.metadata.annotations = { deployed: '{{ now }}' };
    write(objects);
    expect(upgrade(YES)).toMatchObject(APPLIED);
    expect(upgrade([NOW])).toMatchObject({ ...APPLIED, machinesLost: 0 });
  });
});
