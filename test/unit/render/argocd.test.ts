import { apply, job } from '../../support/jobs.js';
import { deployment, HASH, rendered, stream, template } from '../../support/streams.js';

const SYNC = 'argocd.argoproj.io/sync-options';
const COMPARE = 'argocd.argoproj.io/compare-options';
const metadataOf = (fields, options) => rendered(stream(template(fields), deployment()), options).objects[0].metadata;

test('argocd adds both annotations, and keeps the name', () => {
  const annotations = { [SYNC]: 'Prune=false', [COMPARE]: 'IgnoreExtraneous' };
  expect(metadataOf({}, { argocd: true })).toMatchObject({ name: `w-${HASH}`, annotations });
  expect(Object.keys(metadataOf({}, {}).annotations)).not.toContain(SYNC);
});

test("the chart's other options stay", () => {
  const metadata = `annotations: {${SYNC}: "Prune=confirm, Delete=false"}`;
  expect(metadataOf({ metadata }, { argocd: true }).annotations[SYNC]).toBe('Delete=false,Prune=false');
});

test('Argo CD does not track what a Job creates, so the Job stays as it is', () => {
  const input = stream(job(apply()), deployment());
  expect(rendered(input, { argocd: true }).text).toBe(rendered(input).text);
});
