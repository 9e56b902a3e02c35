// Times `talos-hash upgrade` beside a plain `helm upgrade`, up to the roll. Jest is here only to lend an API server.
import { blockLines } from '../../src/lib/yaml/write.js';
import { describeCluster } from '../../test/support/cluster.js';
import { HELMS } from '../../test/support/helm.js';
import { workers } from '../../test/support/pools.js';
import { succeed } from '../../test/support/programs.js';
import { releaseIn } from '../../test/support/upgrade.js';

/** For each number of pools. A short run is a noisy one. */
const ROUNDS = { 3: 31, 10: 15, 30: 7, 100: 7 };
/** The unused templates that `prune` leaves by default. We carry those, and plain Helm has none. */
const KEEP = 2;
const median = (numbers) => numbers.toSorted((left, right) => left - right)[numbers.length >> 1];
const asChart = (objects) =>
  JSON.parse(JSON.stringify(objects.flat())).map((object) => `${blockLines(object).join('\n')}\n`);

describeCluster('upgrade', { programs: HELMS }, (cluster) => {
  test.each(HELMS.flatMap((version) => Object.keys(ROUNDS).map((size) => [version, size])))(
    '%s, %s pools',
    (version, size) => {
      const site = cluster.namespace();
      const [plain, ours] = [releaseIn(cluster.namespace(), version), releaseIn(site, version)];
      const times = { plain: [], ours: [] };
      const names = [];
      // One pool's config changes in each round. The plain chart names that template by hand, or Helm would fail.
      for (let round = 0; round <= ROUNDS[size]; round++) {
        const others = Array.from({ length: size - 1 }, (_, index) => workers(`p${index}`));
        const [template, host, pool] = workers('changed', { disk: `vd${round}` });
        ours.write(...asChart([...others, template, host, pool]));
        template.metadata.name = pool.spec.template.spec.bootstrap.configRef.name = `changed-${round}`;
        plain.write(...asChart([...others, template, host, pool]));
        const runs = { plain: plain.plain, ours: () => ours.upgrade(['--yes', '--roll-timeout=0']) };
        for (const [name, run] of Object.entries(runs)) {
          const started = performance.now();
          succeed(run());
          if (round > 0) times[name].push(performance.now() - started);
        }
        names.push(ours.refs().changed);
        if (names.length > KEEP + 1) succeed(site.kubectl('delete', 'talosconfigtemplate', names.shift()));
      }
      const ratio = median(times.ours.map((time, round) => time / times.plain[round]));
      const [without, withUs] = [times.plain, times.ours].map((each) => median(each).toFixed(0));
      process.stdout.write(
        `${version}, ${size} pools: helm ${without} ms, talos-hash ${withUs} ms, ${ratio.toFixed(2)} times\n`,
      );
    },
  );
});
