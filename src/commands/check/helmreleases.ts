import { fails, type Finding } from '../../lib/findings/finding.js';
import { describe } from '../../lib/kube/identity.js';
import { unstableSpecs } from '../../release/spec-checks.js';
import type { System } from '../../system/system.js';
import { runRender, type GivenOptions, type Input } from '../../render/render.js';
import type { Report } from '../../render/results.js';
import { check, type CheckRequest } from './check.js';
import { fluxFindings } from '../../gitops/helmreleases/checks.js';
import { attributeTo } from '../../gitops/helmreleases/merge.js';
import { redactFindings } from '../../gitops/helmreleases/redact.js';
import {
  helmReleaseFindings,
  hasFailed,
  helmReleaseRenderer,
  type RenderedRelease,
} from '../../gitops/helmreleases/render.js';
import { objectsInFiles, renderInputsFor, type GitOpsRequest } from '../../gitops/helmreleases/request.js';
import { readGitOpsStreams, chooseHelmReleases, withPlaceholderObject } from '../../gitops/helmreleases/stream.js';

export interface GitOpsCheckRequest extends GitOpsRequest, Pick<CheckRequest, 'validation'> {
  streams: readonly { file: string | undefined; input: Input }[];
}

async function unstableFindings(rendered: RenderedRelease): Promise<Finding[]> {
  const { stream, sources, options } = rendered;
  const first = runRender(stream, options).renaming;
  const second = first?.templates.length && runRender(await rendered.again(sources), options).renaming;
  return first && second ? helmReleaseFindings(unstableSpecs(first, second), options) : [];
}

const refused = (findings: Finding[]): Report => ({ ok: false, findings, templates: [] });

/** `check` for streams, each of which may be one of HelmReleases. */
export async function checkStreams(request: GitOpsCheckRequest, system: System): Promise<Report> {
  const { streams, options, validation, names, given, hasGitOpsFlags } = request;
  const checkOne = (file: string | undefined, input: Input, checkOptions: GivenOptions): Promise<Report> =>
    check({ source: { streams: [{ file, input }] }, options: checkOptions, validation }, system);
  const gitOpsByInput = hasGitOpsFlags
    ? readGitOpsStreams(
        streams.map(({ input }) => input),
        options,
        true,
      )
    : streams.map(({ input }) => readGitOpsStreams([input], options, false)?.[0]);
  const gitOps = (gitOpsByInput ?? []).filter((stream) => stream !== undefined);
  if (gitOps.length === 0) return check({ source: { streams }, options, validation }, system);

  const chosen = chooseHelmReleases(gitOps, names);
  const extraObjects = objectsInFiles(given.valuesFrom, options.namespace, system.files);
  const render = await helmReleaseRenderer(request, system);
  const reports: Report[] = [];
  for (const [index, { file, input }] of streams.entries()) {
    const stream = gitOpsByInput?.[index];
    if (!stream) {
      reports.push(await checkOne(file, input, options));
      continue;
    }
    if (stream.unreadable.length > 0) reports.push(refused(stream.unreadable.map((each) => ({ ...each, run: file }))));
    if (stream.ownPools) reports.push(await checkOne(file, stream.ownPools, { ...options, asIs: true }));
    const helmReleases = chosen[gitOps.indexOf(stream)] ?? [];
    const inputs = renderInputsFor(stream, helmReleases, given, extraObjects, system.files);
    for (const helmRelease of helmReleases) {
      const rendered = await render(helmRelease, inputs);
      if (hasFailed(rendered)) {
        reports.push(refused([rendered.failure]));
        continue;
      }
      const report = await checkOne(describe(helmRelease), withPlaceholderObject(rendered.stream), rendered.options);
      const inChart = attributeTo([...report.findings, ...(await unstableFindings(rendered))], helmRelease);
      const findings = redactFindings([...(await fluxFindings(rendered)), ...inChart], [rendered]);
      reports.push({ ...report, ok: report.ok && !fails(findings, { strict: options.strict === true }), findings });
    }
  }
  return {
    ok: reports.every(({ ok }) => ok),
    findings: reports.flatMap(({ findings }) => findings),
    templates: reports.flatMap(({ templates }) => templates),
  };
}
