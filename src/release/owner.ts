import { ANNOTATION, annotationOf, labelOf, type Resource } from '../lib/kube/resource.js';
import type { ReleaseId } from '../system/helm/records.js';

/** Helm quotes an object's owner when it refuses it, so this ending tells the user what to do. */
const RESERVED = ', which only helm talos-hash upgrade may deploy';

/** What stands for the release's name on an object that reserves a name for it (see reserved.ts). */
export const reservedOwner = ({ name }: ReleaseId): string => name + RESERVED;

export function isReserved({ value }: Resource): boolean {
  return annotationOf(value, ANNOTATION.releaseName)?.endsWith(RESERVED) === true;
}

/** A template that a Job made has none. */
export function helmReleaseOf({ value, namespace = '' }: Resource): ReleaseId | undefined {
  const name = annotationOf(value, ANNOTATION.releaseName)?.replace(RESERVED, '');
  return name ? { name, namespace: annotationOf(value, ANNOTATION.releaseNamespace) ?? namespace } : undefined;
}

export const releaseTitle = ({ namespace, name }: ReleaseId): string => `${namespace}/${name}`;

export function isOwnedBy(resource: Resource, release: ReleaseId): boolean {
  const owner = helmReleaseOf(resource);
  return owner !== undefined && releaseTitle(owner) === releaseTitle(release);
}

export const helmDeployer = (release: ReleaseId): string => `Helm release ${releaseTitle(release)}`;

/** The Flux Kustomization that has applied a live object, as NAMESPACE/NAME. */
export function kustomizationOf(resource: Resource): string | undefined {
  const [namespace, name] = ['namespace', 'name'].map((key) => labelOf(resource, `kustomize.toolkit.fluxcd.io/${key}`));
  return name && `${namespace}/${name}`;
}

/** The Helm release, Argo CD Application or Flux Kustomization that has marked a live object as its own. */
export function deployerOf(resource: Resource): string | undefined {
  const release = helmReleaseOf(resource);
  if (release) return helmDeployer(release);
  const application =
    annotationOf(resource.value, 'argocd.argoproj.io/tracking-id')?.split(':')[0] ??
    labelOf(resource, 'argocd.argoproj.io/instance');
  if (application !== undefined) return `Argo CD Application ${application}`;
  const kustomization = kustomizationOf(resource);
  return kustomization && `Flux Kustomization ${kustomization}`;
}
