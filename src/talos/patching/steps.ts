import { getIn, listAt, setIn, stringAt, type Json, type Path } from '../../lib/json.js';
import type { Place, Resource } from '../../lib/kube/resource.js';
import { GENERATED, hasPlaceholder } from '../../lib/placeholder.js';
import { ConfigFailure, legacyDocument, typedDocument, type Config } from '../config.js';
import { generatedConfig } from '../generated-config.js';
import { minorOf, supports } from '../known-versions.js';
import type { Provider } from '../providers.js';
import { loadConfig } from '../schema/load.js';
import { readPatch, type Patch } from './patch-text.js';
import { Patcher } from './patcher.js';

/**
 * A mapping with `configPatches` and `strategicPatches`, after they have been ordered. For example, `spec.template.spec`
 * of a TalosConfigTemplate, `spec.controlPlaneConfig.controlplane` of a TalosControlPlane, or `spec` of a Sidero Server.
 */
export interface ConfigSpec extends Place {
  value: Json | undefined;
  /** Where the author wrote one of its fields, which may be in a TalosConfigPatch. */
  placeOf(...path: Path): Place;
}

/**
 * One thing that is done to make a machine config. A template with two patches has three steps: the base config and
 * each patch. `hostname.source` adds steps of the provider's own, which have the form `base` too.
 */
export interface Step {
  /** Where the author wrote it, which may be in a TalosConfigPatch. */
  place: Place;
  /** The object whose spec it is part of. */
  owner: Resource;
  form: 'base' | 'json' | 'strategic';
  /** The operation, or the patch's text. */
  patch?: Json;
  apply(patcher: Patcher, provider: Provider): void;
}

type Make = (config: Config, provider: Provider) => Config;

/** A step of the provider's own, whose findings point at this field of the spec. */
function providerStep(configSpec: ConfigSpec, field: string, make: Make): Step {
  return {
    place: configSpec.placeOf(field),
    owner: configSpec.resource,
    form: 'base',
    apply(patcher, provider) {
      patcher.config = make(patcher.config, provider);
    },
  };
}

export function patchSteps(configSpec: ConfigSpec): Step[] {
  const owner = configSpec.resource;
  const json = listAt(configSpec.value, 'configPatches').map((patch, index, all): Step => ({
    place: configSpec.placeOf('configPatches', index),
    owner,
    form: 'json',
    patch,
    apply(patcher, { library }) {
      const op = stringAt(patch, 'op');
      if (patcher.config.length === 1 && (op === 'move' || op === 'copy')) {
        throw new ConfigFailure('does-not-apply', `"${op}" needs "from", which the CRD does not keep`);
      }
      patcher.applyOperations([patch]);
      // The list is one patch, so the result is parsed once. Before 0.6.1 the provider parsed leniently.
      if (index === all.length - 1 && supports(library, 'strictParsing')) patcher.checkLoadable();
    },
  }));
  const strategic = listAt(configSpec.value, 'strategicPatches').map((patch, index, all): Step => {
    // A step runs again whenever a finding is traced to its cause.
    const byLibrary: Patch[] = [];
    return {
      place: configSpec.placeOf('strategicPatches', index),
      owner,
      form: 'strategic',
      patch,
      apply(patcher, { library }) {
        if (!supports(library, 'strategicPatches'))
          throw new ConfigFailure('invalid', 'the provider has strategicPatches only from 0.6.5');
        if (patch !== null && typeof patch !== 'string')
          throw new ConfigFailure('invalid', 'a strategic patch must be a string');
        patcher.apply((byLibrary[library] ??= readPatch(patch ?? '', library)));
        // The node parses the result strictly, and a JSON patch in this list has not been through such a parse yet.
        if (index === all.length - 1) patcher.checkLoadable();
      },
    };
  });
  return [...json, ...strategic];
}

export function isGenerated({ value }: ConfigSpec): boolean {
  return getIn(value, 'generateType') !== 'none';
}

function baseStep(configSpec: ConfigSpec): Step {
  const step = (field: string, make: Make): Step => providerStep(configSpec, field, make);
  const failing = (field: string, message: string): Step =>
    step(field, () => {
      throw new ConfigFailure(hasPlaceholder(stringAt(configSpec.value, field)) ? 'unknowable' : 'invalid', message);
    });
  const type = getIn(configSpec.value, 'generateType') ?? '';
  if (type === 'none') {
    const data = stringAt(configSpec.value, 'data');
    return data
      ? step('data', (_, { library }) => loadConfig(data, supports(library, 'strictParsing') ? library : Infinity))
      : failing('generateType', '"generateType: none" needs data');
  }
  const version = getIn(configSpec.value, 'talosVersion') || undefined;
  if (version !== undefined && (typeof version !== 'string' || minorOf(version) === undefined)) {
    return failing('talosVersion', 'talosVersion must be a string such as "v1.11"');
  }
  const machine = type === '' || type === 'join' ? 'worker' : type;
  if (machine !== 'worker' && machine !== 'controlplane' && machine !== 'init') {
    return failing('generateType', 'generateType must be worker, controlplane, init or none');
  }
  return step('generateType', (_, { contract }) => generatedConfig(machine, contract));
}

/** The bootstrap provider's steps, in its order. */
export function providerSteps(configSpec: ConfigSpec, isMachinePool: boolean): Step[] {
  const [base, patches] = [baseStep(configSpec), patchSteps(configSpec)];
  if (!isGenerated(configSpec) || !stringAt(configSpec.value, 'hostname', 'source') || isMachinePool)
    return [base, ...patches];

  // The provider sets the hostname in machine.network or, from 1.12, in a HostnameConfig. It chooses by the text of
  // talosVersion alone, so an unset one gets the old form whatever config was generated.
  const stated = minorOf(stringAt(configSpec.value, 'talosVersion') ?? '') ?? 0;
  const isNewForm = ({ library }: Provider): boolean => supports(Math.min(stated, library), 'multipleDocuments');
  const hostname = GENERATED;
  const step = (make: Make): Step => providerStep(configSpec, 'hostname', make);
  const oldForm = step((config, provider) =>
    isNewForm(provider)
      ? config
      : config.map((document) =>
          document === legacyDocument(config)
            ? setIn(document, ['machine', 'network', 'hostname'], hostname)
            : document,
        ),
  );
  const newForm = step((config, provider) => {
    const others = config.filter(({ kind }) => kind !== 'HostnameConfig');
    return isNewForm(provider) ? [...others, typedDocument('HostnameConfig', { auto: 'off', hostname })] : config;
  });
  return [base, oldForm, ...patches, newForm];
}
