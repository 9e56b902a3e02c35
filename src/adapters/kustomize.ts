import type { JsonObject } from '../base/json.js';
import { flowText } from '../yaml/write.js';
import { runProgram } from './program.js';
import { withScratch } from './scratch.js';

export function kustomize(stream: string, { patches = null, images = null }: JsonObject): Promise<string> {
  const kustomization = flowText({ resources: ['stream.yaml'], patches, images });
  return withScratch({ 'stream.yaml': stream, 'kustomization.yaml': kustomization }, (folder) =>
    runProgram('kustomize', ['build', folder], 'a post-renderer of the HelmRelease'),
  );
}
