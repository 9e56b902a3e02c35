import { posix } from 'node:path';
import { getIn, listAt, stringAt, type Json, type Path } from '../../lib/json.js';
import type { Place, Resource } from '../../lib/kube/resource.js';
import { entriesOf, environmentOf, expandReferences, type ConfigMaps, type Environment } from './environment.js';
import { Expansion, sizeBudget } from './expansion.js';

/** An entry of `command` or `args`, or a mounted file, as the container sees it. The `host` of a script is one. */
export interface ContainerText extends Place {
  expansion: Expansion;
  /** The ConfigMap entries and literal `env` values that Kubernetes fills into it. */
  inputs: readonly Place[];
  /** Where it is mounted; undefined for an entry of `command` or `args`. */
  file?: string;
}

export interface Container {
  /** Its Job or CronJob. */
  workload: Resource;
  environment: Environment;
  /** `command`, then `args`. */
  argv: ContainerText[];
  /** Every file that it mounts from a ConfigMap of the stream. */
  mounted: ContainerText[];
}

export function podTemplatePath({ group, kind }: Resource): Path | undefined {
  if (group !== 'batch') return undefined;
  if (kind === 'CronJob') return ['spec', 'jobTemplate', 'spec', 'template'];
  return kind === 'Job' ? ['spec', 'template'] : undefined;
}

function filesOf(volume: Json | undefined, configMaps: ConfigMaps): { name: string; text: string; place: Place }[] {
  return [volume, ...listAt(volume, 'projected', 'sources')].flatMap((source) => {
    const entries = entriesOf(configMaps(stringAt(source, 'configMap', 'name')));
    const items = listAt(source, 'configMap', 'items');
    return entries.flatMap((entry) => {
      const chosen = items
        .filter((item) => stringAt(item, 'key') === entry.key)
        .map((item) => stringAt(item, 'path') ?? '');
      return (items.length === 0 ? [entry.key] : chosen).map((name) => ({ ...entry, name }));
    });
  });
}

function mountedBy(container: Json, volumes: readonly Json[], configMaps: ConfigMaps): ContainerText[] {
  return listAt(container, 'volumeMounts').flatMap((mount) => {
    const volume = volumes.find((candidate) => stringAt(candidate, 'name') === stringAt(mount, 'name'));
    return filesOf(volume, configMaps).flatMap(({ name, text, place }) => {
      const inMount = posix.relative(`/${stringAt(mount, 'subPath') ?? ''}`, `/${name}`);
      if (inMount.split('/')[0] === '..') return [];
      const file = posix.join(stringAt(mount, 'mountPath') ?? '/', inMount);
      return [{ ...place, file, expansion: new Expansion(text, [], (literal) => literal), inputs: [] }];
    });
  });
}

export function containersOf(workload: Resource, configMaps: ConfigMaps): Container[] {
  const template = podTemplatePath(workload);
  if (!template) return [];
  const pod = getIn(workload.value, ...template, 'spec');
  return ['initContainers', 'containers'].flatMap((list) =>
    listAt(pod, list).map((container, index) => {
      const spend = sizeBudget();
      const environment = environmentOf(
        { resource: workload, path: [...template, 'spec', list, index] },
        configMaps,
        spend,
      );
      const argv = ['command', 'args'].flatMap((field) =>
        listAt(container, field).flatMap((text, position) => {
          const path = [...template, 'spec', list, index, field, position];
          return typeof text === 'string'
            ? [{ resource: workload, path, ...expandReferences(text, environment, spend) }]
            : [];
        }),
      );
      return { workload, environment, argv, mounted: mountedBy(container, listAt(pod, 'volumes'), configMaps) };
    }),
  );
}

/** Whether `text` holds the name of a mounted file, with or without its folder. */
export function mentionsFile(text: string, { file }: ContainerText): boolean {
  return file !== undefined && text.split(/[^\w.-]+/).includes(posix.basename(file));
}

/** The mounted files that a container names, in its command, its environment or a file that those name. */
export function namedFiles({ argv, environment, mounted }: Container): ContainerText[] {
  const named = new Set<ContainerText>();
  const follow = (text: string): void => {
    for (const file of mounted) {
      if (named.has(file) || !mentionsFile(text, file)) continue;
      named.add(file);
      follow(file.expansion.text);
    }
  };
  for (const { text } of [...argv.map(({ expansion }) => expansion), ...environment.values()]) follow(text);
  return [...named];
}
