import type { JsonObject } from '../lib/json.js';
import { flowText } from '../lib/yaml/write.js';
import { runProgram } from './program.js';
import { withScratch } from './scratch.js';

/** Runs one Flux post-renderer on a stream, as helm-controller does. */
export type Kustomize = (stream: string, settings: JsonObject) => Promise<string>;

export function kustomize(stream: string, { patches = null, images = null }: JsonObject): Promise<string> {
  const kustomization = flowText({ resources: ['stream.yaml'], patches, images });
  return withScratch({ 'stream.yaml': stream, 'kustomization.yaml': kustomization }, (folder) =>
    runProgram('kustomize', ['build', folder], 'a post-renderer of the HelmRelease'),
  );
}
