import { ANNOTATION } from '../lib/kube/resource.js';
import { quoted } from '../lib/yaml/write.js';

/**
 * Helm 4 discards a post-renderer's stderr, but prints this annotation when the document that carries it cannot be
 * converted to JSON. So this document fails the render and shows the report.
 */
export function refusalDocument(report: string): string {
  return [
    'apiVersion: v1',
    'kind: RenderRefused',
    'metadata:',
    '  name: refused',
    '  annotations:',
    `    ${ANNOTATION.helm4File}: ${quoted(`\n\n${report}\n`)}`,
    'refused: !!int refused',
    '',
  ].join('\n');
}

/** Helm 4 refuses empty output, even for a chart that renders nothing. */
export const EMPTY_STREAM = '# talos-hash: nothing was rendered\n';
