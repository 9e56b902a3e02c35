// Runs docs/tutorial.md. `npm run demo` is this test, with the commands and their output on the terminal.
import { readFileSync, symlinkSync, writeSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describeControllers, IS_REAL } from '../../support/controllers/index.js';
import { PROGRAMS, ROOT, run, scratch, succeed } from '../../support/programs.js';

const IS_DEMO = process.env.TALOS_HASH_DEMO === '1';
const blocksOf = (file) => [...readFileSync(join(ROOT, file), 'utf8').matchAll(/```(\w+)\n([^]*?)```/g)];

describeControllers('the tutorial', { programs: ['helm3'] }, (rig) => {
  test('runs as printed, and costs the machines that it says', async () => {
    const site = rig.site({ cluster: 'demo' });
    if (IS_DEMO) site.configure({ bootSeconds: 2 });
    const bin = scratch();
    symlinkSync(PROGRAMS.helm3, join(bin, 'helm'));
    const env = { ...site.env, KUBECTL_BIN: PROGRAMS.kubectl, PATH: bin + delimiter + process.env.PATH };
    succeed(run('helm', ['plugin', 'install', 'plugins/talos-hash'], { env, cwd: ROOT }));

    const [outputs, losses] = [[], []];
    for (const [, language, text] of blocksOf('docs/tutorial.md')) {
      if (language === 'text') {
        if (!IS_DEMO) expect(outputs.at(-1).split('\n')).toEqual(expect.arrayContaining(text.trimEnd().split('\n')));
        continue;
      }
      if (IS_DEMO) writeSync(1, `\n${text.replace(/^helm/gm, '$ helm')}`);
      const since = site.mark();
      const script = `exec 2>&1\n${IS_REAL ? text.replace('after 8s', 'after 30s') : text}`;
      const { status, stdout } = run('sh', ['-ec', script], { env, cwd: ROOT, stdio: IS_DEMO ? 'inherit' : 'pipe' });
      expect([stdout, status]).toEqual([stdout, text.includes('exits with 1') ? 1 : 0]);
      await site.settle();
      outputs.push(stdout?.replaceAll(`${site.name}/`, 'tenant-a/'));
      losses.push(since().lost);
    }
    expect(losses).toEqual([{}, {}, { 'demo-general': 3 }, {}, { 'demo-general': 3 }]);

    const [, , shownInReadme] = blocksOf('README.md').find(([, language]) => language === 'text');
    if (!IS_DEMO) expect(outputs[2]).toContain(shownInReadme.replace(/^\$ .*\n/, '').replace(/^Go ahead[^]*/m, ''));
  });
});
