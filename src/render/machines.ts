import { groupBy, lazy, unique } from '../lib/collections.js';
import { entriesAt, getIn, hasChildren, listAt, startsWith, stringAt, type Json, type Path } from '../lib/json.js';
import { inNamespace } from '../lib/kube/identity.js';
import { findReferences } from '../lib/kube/references.js';
import type { Place, Resource } from '../lib/kube/resource.js';
import { readSelector, selects } from '../lib/kube/selector.js';
import { apiVersionOf, configHolders, isSidero } from '../talos/holders.js';
import { patchSteps, providerSteps, type Holder, type Step } from '../talos/pipeline.js';
import type { Surroundings } from '../talos/subject.js';
import { valueAfter, type Renaming } from './renaming.js';

/** The Sidero objects whose patches follow the provider's. */
interface Route {
  isMetal: boolean;
  serverClass?: Resource | undefined;
  server?: Resource;
  /** The class may never get this Server: its hardware may not fit, or it is not free to take. */
  isDoubtful?: boolean;
}

/** One way in which a machine gets its config. */
export interface Machine extends Route {
  holder: Holder;
  steps: Step[];
  /** The part of each consumer that describes the machines: their infrastructure and their Kubernetes version. */
  sections: Place[];
}

function holderOf(renaming: Renaming, resource: Resource, path: Path): Holder {
  const origins = renaming.patchOrder.origins.get(resource);
  return {
    resource,
    path,
    value: getIn(valueAfter(renaming, resource), ...path),
    placeOf: (...inner) => origins?.get([...path, ...inner].join('/')) ?? { resource, path: [...path, ...inner] },
  };
}

const referredTo = ({ value }: Resource, reference: string): string | undefined =>
  stringAt(value, 'spec', 'template', 'spec', reference, 'name');

/** `reserved` holds the Servers that any machine template names directly. */
function routesFrom(
  machineTemplate: Resource,
  sidero: readonly Resource[],
  reserved: ReadonlySet<string | undefined>,
): Route[] {
  const named = (kind: string, reference: string): Resource | undefined => {
    const name = referredTo(machineTemplate, reference);
    return sidero.find((resource) => resource.kind === kind && resource.name === name);
  };
  const [direct, serverClass] = [named('Server', 'serverRef'), named('ServerClass', 'serverClassRef')];
  // A Server that is named directly gets no class patches.
  if (direct) return [{ isMetal: true, server: direct }];
  const isAny = referredTo(machineTemplate, 'serverClassRef') === 'any';
  if (!serverClass && !isAny) return [{ isMetal: true }];

  const spec = serverClass?.value.spec;
  const alternatives = listAt(spec, 'qualifiers', 'labelSelectors');
  const asksForHardware = entriesAt(spec, 'qualifiers').some(
    ([key, value]) => key !== 'labelSelectors' && hasChildren(value),
  );
  const servers = sidero.filter(({ kind, value }) => {
    const fits = (selector: Json): boolean => selects(readSelector(selector) ?? [], value);
    return (
      kind === 'Server' && fits(getIn(spec, 'selector') ?? {}) && (alternatives.length === 0 || alternatives.some(fits))
    );
  });
  const isFree = ({ name, value }: Resource): boolean =>
    !reserved.has(name) && getIn(value, 'spec', 'accepted') !== false && getIn(value, 'spec', 'cordoned') !== true;
  const routes = servers.map((server) => ({
    isMetal: true,
    serverClass,
    server,
    isDoubtful: asksForHardware || !isFree(server),
  }));
  return routes.every(({ isDoubtful }) => isDoubtful) ? [{ isMetal: true, serverClass }, ...routes] : routes;
}

/** `server` stands in for the Servers that the stream ties to each config. */
export function machinesOf(renaming: Renaming, server?: Resource): Machine[] {
  const sidero = renaming.resources.filter(isSidero);
  const metal = groupBy(
    renaming.resources.filter(({ kind }) => kind === 'MetalMachineTemplate'),
    ({ name }) => name,
  );
  const reserved = new Set([...metal.values()].flat().map((each) => referredTo(each, 'serverRef')));
  const uses = groupBy(
    renaming.links.flatMap((link) =>
      link.via === 'object' ? link.targets.map(({ resource }) => ({ resource, link })) : [],
    ),
    ({ resource }) => resource,
  );

  // A TalosConfig is not renamed, so the renaming has no links to it.
  const configReferences = lazy(() =>
    groupBy(
      renaming.resources.flatMap((each) => findReferences(each)).filter(({ kind }) => kind === 'TalosConfig'),
      ({ name }) => name,
    ),
  );
  const referencesTo = ({ name = '', namespace }: Resource): Place[] =>
    inNamespace(configReferences().get(name) ?? [], namespace);

  /** The machine templates beside a reference: in the same pool, or the same class. */
  const machineTemplatesAt = (consumer: Resource, section: Path): Resource[] =>
    findReferences(consumer)
      .filter(({ kind, path }) => kind === 'MetalMachineTemplate' && startsWith(path, section))
      .flatMap(({ name, namespace }) => inNamespace(metal.get(name) ?? [], namespace));

  return renaming.resources.flatMap((resource) => {
    const holders = configHolders(resource);
    if (holders.length === 0) return [];
    const links: Place[] =
      resource.kind === 'TalosConfig' ? referencesTo(resource) : (uses.get(resource)?.map(({ link }) => link) ?? []);
    const sections =
      resource.kind === 'TalosControlPlane'
        ? [{ resource, path: ['spec'] }]
        : links.map((link) => ({ resource: link.resource, path: link.path.slice(0, -3) }));
    const machineTemplates =
      metal.size > 0 ? unique(sections.flatMap((section) => machineTemplatesAt(section.resource, section.path))) : [];
    const tied: Route[] =
      machineTemplates.length > 0
        ? machineTemplates.flatMap((each) => routesFrom(each, sidero, reserved))
        : [{ isMetal: false }];
    const routes = server
      ? [tied.find((route) => route.server === server) ?? { isMetal: true, serverClass: tied[0]?.serverClass, server }]
      : tied;
    const isMachinePool = links.length > 0 && links.every((link) => link.resource.kind === 'MachinePool');
    return holders.flatMap((path) => {
      const holder = holderOf(renaming, resource, path);
      const first = providerSteps(holder, isMachinePool);
      return routes.map((route) => {
        const later = [route.serverClass, route.server].flatMap((each) =>
          each ? patchSteps(holderOf(renaming, each, ['spec'])) : [],
        );
        return { ...route, holder, sections, steps: [...first, ...later] };
      });
    });
  });
}

/** Where pools, control planes and classes of each API version name their machine template. */
const INFRASTRUCTURE_REFERENCES = [
  ['infrastructureRef'],
  ['infrastructureTemplate'],
  ['machineTemplate', 'infrastructureRef'],
  ['machineTemplate', 'spec', 'infrastructureRef'],
  ['infrastructure', 'ref'],
  ['infrastructure', 'templateRef'],
];

export function surroundingsOf({ holder, sections, isMetal, server, isDoubtful }: Machine): Surroundings {
  const textsAt = (...inner: Path): string[] =>
    sections.flatMap(({ resource, path }) => stringAt(resource.value, ...path, ...inner) ?? []);
  return {
    spec: holder.value,
    holderKind: holder.resource.kind,
    holderVersion: apiVersionOf(holder.resource),
    isMetal,
    hasServer: server !== undefined && !isDoubtful,
    infrastructure: INFRASTRUCTURE_REFERENCES.flatMap((path) => textsAt(...path, 'kind')),
    kubernetesVersions: unique(textsAt('version')),
  };
}
