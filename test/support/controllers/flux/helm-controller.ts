import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { pathFrom } from '../../built-programs.js';
import { fluxCrds } from '../../flux.js';
import { scratch } from '../../programs.js';

/** The `flux` of `npm run tools` is one minor behind the controller, so its HelmRelease lacks these fields. */
function withFieldsOf16(definition) {
  if (definition.spec.names.kind !== 'HelmRelease') return definition;
  const { schema } = definition.spec.versions.find(({ storage }) => storage);
  const { properties } = schema.openAPIV3Schema.properties.spec;
  properties.postRenderStrategy ??= { type: 'string' };
  properties.upgrade.properties.chartNameChangeStrategy ??= { type: 'string' };
  properties.valuesFrom.items.properties.literal ??= { type: 'boolean' };
  return definition;
}

/** Gives a cluster Flux's kinds, and starts the real helm-controller on it. */
export function startHelmController(cluster, featureGates) {
  const program = pathFrom('TALOS_HASH_HELM_CONTROLLER', "Flux's helm-controller, version 1.6");
  if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal)))
    throw new Error('helm-controller runs only in a network that has nothing but loopback: npm run test:controllers');
  cluster.installCrds(fluxCrds().map(withFieldsOf16));

  const flags = {
    // Both would bind every interface.
    'metrics-addr': 0,
    'health-addr': 0,
    'requeue-dependency': '1s',
    'log-encoding': 'console',
    ...(featureGates.length > 0 && { 'feature-gates': featureGates.map((gate) => `${gate}=true`).join() }),
  };
  const logFile = join(scratch(), 'log');
  const log = openSync(logFile, 'w');
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  const child = spawn(program, args, { env: { ...cluster.env, HOME: scratch() }, stdio: ['ignore', log, log] });
  closeSync(log);
  const kill = () => child.kill('SIGKILL');
  process.once('exit', kill);
  const ended = once(child, 'exit');
  const logTail = () => readFileSync(logFile, 'utf8').slice(-4000);
  return {
    logTail,
    assertRunning() {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error(`helm-controller ended\n${logTail()}`);
    },
    stop() {
      process.off('exit', kill);
      kill();
      return ended;
    },
  };
}
