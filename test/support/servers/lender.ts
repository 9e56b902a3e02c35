// A boot costs seconds, so each jest worker keeps its API servers from one test file to the next.
import { startProcesses } from './processes';
import { restore, snapshot } from './storage';

const idle = new Set();

async function boot(layout, prepare) {
  const processes = await startProcesses();
  try {
    await processes.ready();
    await prepare(processes);
    return { ...processes, layout, whenNew: await snapshot(processes.etcdUrl) };
  } catch (error) {
    await processes.stop();
    throw error;
  }
}

async function reuse(layout) {
  for (const server of [...idle].reverse()) {
    if (server.layout !== layout) continue;
    idle.delete(server);
    const deletedTypes = await restore(server.etcdUrl, server.whenNew);
    if (deletedTypes) {
      await server.forgets(deletedTypes);
      return server;
    }
    await server.stop();
  }
}

/** Even an idle server keeps a few hundredths of a core busy. */
export async function stopIdle() {
  const servers = [...idle];
  idle.clear();
  await Promise.all(servers.map((server) => server.stop()));
}

/** A server that holds only what `prepare` put there, and that nobody else gets until it is given back. */
export async function borrow(layout, prepare) {
  const server = (await reuse(layout)) ?? (await boot(layout, prepare));
  let stopped = false;
  return {
    access: server.access,
    stop() {
      stopped = true;
      return server.stop();
    },
    giveBack() {
      if (!stopped) idle.add(server);
    },
  };
}
