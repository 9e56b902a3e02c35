// The chart writes every value, with its Go type, into a template's spec. So the guard of `talos-hash flux` passes
// only if we merge the values exactly as helm-controller does.
import { describeCluster } from '../../support/cluster.js';
import { FLUX_PROGRAMS, fromGit, useFlux } from '../../support/controllers/flux/index.js';
import { MERGES, valuesChart } from '../../support/flux-values.js';
import { flux, helmRelease } from '../../support/flux.js';
import { configMap } from '../../support/jobs.js';
import { succeed } from '../../support/programs.js';
import { stream } from '../../support/streams.js';

describeCluster('the values under helm-controller', { programs: FLUX_PROGRAMS }, (cluster) => {
  const withFlux = useFlux(cluster);

  test.each(MERGES)('are ours for %s', async (_, { manifests, spec, expected }) => {
    const [site, chart] = [withFlux(cluster.namespace()), valuesChart()];
    site.commit(chart);
    const release = stream(...manifests, helmRelease({ chart: fromGit(), ...spec }));
    const args = ['--chart', chart, '--no-digest', '--ignore=secret-in-patch', '--ignore=opaque-in-patch'];
    const outcome = await site.deploy(succeed(flux(release, args)));
    expect(outcome.message).toContain('install succeeded');
    expect(site.history()[0].values).toEqual(expected);
  });

  test('are cut at a comma in a targetPath, which is why we refuse one', async () => {
    const [site, chart] = [withFlux(cluster.namespace()), valuesChart()];
    site.commit(chart);
    const valuesFrom = [{ kind: 'ConfigMap', name: 'cm', valuesKey: 'text', targetPath: 'a' }];
    const release = stream(configMap({ text: 'x,b=y' }), helmRelease({ chart: fromGit(), valuesFrom }));
    expect(flux(release, ['--chart', chart])).toMatchObject({ status: 2, stderr: expect.stringContaining('comma') });
    await site.deploy(release);
    expect(site.history()[0].values).toEqual({ a: 'x', b: 'y' });
  });
});
