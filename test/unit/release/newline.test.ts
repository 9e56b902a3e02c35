import { withNewlinesDropped } from '../../../src/release/newline.js';
import { quirksOf } from '../../../src/render/helm-versions.js';
import { Stream } from '../../../src/lib/kube/stream.js';
import { template } from '../../support/streams.js';

test.each([
  ['a template that we mend', '', 'debug: true\n'],
  ['a skipped one', 'annotations: {talos-hash/skip: "true"}', 'debug: true'],
])('under Helm 4.2.0, plan expects the last patch of %s as it will arrive', (_, metadata, expected) => {
  const stream = Stream.of(template({ metadata, spec: 'strategicPatches:\n- |\n  debug: true\n' }));
  const { text } = withNewlinesDropped(stream, quirksOf('4.2.0'), () => undefined);
  const [{ value }] = Stream.of(text).mentioning(['TalosConfigTemplate']);
  expect(value.spec.template.spec.strategicPatches).toEqual([expected]);
});
