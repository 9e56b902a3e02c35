// Times `talos-hash upgrade` beside a plain `helm upgrade`, up to the roll. Jest is here only to lend an API server.
import { describeCluster } from '../../test/support/cluster.js';
import { HELMS } from '../../test/support/helm.js';
import { workers } from '../../test/support/pools.js';
import { succeed } from '../../test/support/programs.js';
import { releaseIn } from '../../test/support/upgrade.js';

const ROUNDS = 7;
const median = (times) => times.sort((left, right) => left - right)[times.length >> 1];

describeCluster('upgrade', { programs: HELMS }, (cluster) => {
  test.each(HELMS.flatMap((version) => [3, 30, 100].map((size) => [version, size])))(
    '%s, %d pools',
    (version, size) => {
      const [plain, ours] = [releaseIn(cluster.namespace(), version), releaseIn(cluster.namespace(), version)];
      const times = { plain: [], ours: [] };
      // One pool's config changes in each round. The plain chart names that template by hand, or Helm would fail.
      for (let round = 0; round <= ROUNDS; round++) {
        const others = Array.from({ length: size - 1 }, (_, index) => workers(`p${index}`));
        const [template, host, pool] = workers('changed', { disk: `vd${round}` });
        ours.write(others, [template, host, pool]);
        template.metadata.name = pool.spec.template.spec.bootstrap.configRef.name = `changed-${round}`;
        plain.write(others, [template, host, pool]);
        for (const [name, run] of Object.entries({
          plain: plain.plain,
          ours: () => ours.upgrade(['--yes', '--roll-timeout=0']),
        })) {
          const started = performance.now();
          succeed(run());
          if (round > 0) times[name].push(performance.now() - started);
        }
      }
      const [without, withUs] = [median(times.plain), median(times.ours)];
      const figures = `helm ${without.toFixed(0)} ms, talos-hash ${withUs.toFixed(0)} ms, ${(withUs / without).toFixed(2)} times`;
      process.stdout.write(`${version}, ${size} pools: ${figures}\n`);
    },
  );
});
