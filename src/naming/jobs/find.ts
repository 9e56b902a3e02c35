import { groupBy, lazy } from '../../lib/collections.js';
import { inNamespace } from '../../lib/kube/identity.js';
import { isSkipped, type Resource, type ResourceSource } from '../../lib/kube/resource.js';
import type { Options } from '../../config/options.js';
import { containersOf, mentionsFile, namedFiles, type Container, type ContainerText } from './containers.js';
import { isKubectl, readKubectl, type KubectlArgument } from './kubectl.js';
import { programOf } from './programs.js';
import { readScript, type Script } from './script.js';
import { parseScript, Shell } from './shell.js';

const textOf = ({ expansion }: ContainerText): string => expansion.text;

/** A container that runs kubectl itself, with no shell. */
function directCall(container: Container): Script[] {
  const args = container.argv.map((host): KubectlArgument => ({
    text: textOf(host),
    replace: (text) => ({ host, start: 0, end: textOf(host).length, text }),
  }));
  const start = args.findIndex(isKubectl);
  const [host] = container.argv;
  // With no command, the image's entry point may be kubectl.
  if (!host || (start < 0 && host.path.at(-2) !== 'args')) return [];
  const calls = [readKubectl(host, args.slice(start + 1))];
  const inputs = container.argv.flatMap((each) => each.inputs);
  return [{ container, host, heredocs: [], manifests: [], calls, inputs, problems: [] }];
}

/** Reads each argument that holds white space, and each of `files`, as a script. */
function scriptsOf(container: Container, files: readonly ContainerText[], options: Options): Script[] {
  const inline = container.argv.filter((host) => /\s/.test(textOf(host)));
  const parsed = [...inline, ...files].map((host) => ({ host, shell: new Shell(parseScript(textOf(host))) }));
  return parsed.map(({ host, shell }) => {
    const sources = shell.commands.some((command) => ['.', 'source'].includes(programOf(command)));
    // The scripts that can set this one's variables: those that start it, and those that it sources.
    const related = parsed.filter(
      (other) =>
        other.host !== host &&
        (mentionsFile(other.shell.text, host) || (sources && mentionsFile(shell.text, other.host))),
    );
    return readScript(
      container,
      host,
      shell,
      related.map((other) => other.shell),
      options,
    );
  });
}

/** The scripts of every Job and CronJob that holds one of `words`, in any case, in its scripts or its environment. */
export function findScripts(
  resources: readonly Resource[],
  source: ResourceSource,
  words: readonly string[],
  options: Options,
): Script[] {
  const configMaps = lazy(() =>
    groupBy(
      source.mentioning(['ConfigMap']).filter(({ group, kind }) => group === '' && kind === 'ConfigMap'),
      ({ name }) => name,
    ),
  );
  const containers = resources
    .filter((resource) => !isSkipped(resource))
    .flatMap((workload) =>
      containersOf(workload, (name) =>
        name === undefined ? undefined : inNamespace(configMaps().get(name) ?? [], workload.namespace)[0],
      ),
    )
    .map((container) => ({ container, named: namedFiles(container) }));

  // A script that no container names must be run in some other way, so it counts for every container that mounts it.
  const claims = groupBy(
    containers.flatMap(({ named }) => named),
    ({ resource }) => resource,
  );
  const isClaimed = ({ resource, path }: ContainerText): boolean =>
    claims.get(resource)?.some((claim) => claim.path[1] === path[1]) ?? false;

  return containers.flatMap(({ container, named }) => {
    const files = [
      ...named,
      ...container.mounted.filter((file) => !isClaimed(file) && /<<|kubectl/.test(textOf(file))),
    ];
    const texts = [
      ...[...container.argv, ...files].map(textOf),
      ...[...container.environment.values()].map(({ text }) => text),
    ];
    const everything = texts.join('\n').toLowerCase();
    if (!words.some((word) => everything.includes(word.toLowerCase()))) return [];
    return [...directCall(container), ...scriptsOf(container, files, options)];
  });
}
