import { readFileSync } from 'node:fs';
import { describeCluster, useCluster } from '../support/cluster.js';
import { smallCrd } from '../support/crds.js';
import { succeed } from '../support/programs.js';
import { template } from '../support/streams.js';

const addressOf = ({ env }) => JSON.parse(readFileSync(env.KUBECONFIG, 'utf8')).clusters[0].cluster.server;
let used;

describeCluster('a server that one describe has used', {}, (cluster) => {
  beforeAll(() => {
    used = addressOf(cluster);
    const namespace = cluster.namespace('left-behind');
    succeed(namespace.apply(template({ name: 'left-behind' })));
    succeed(namespace.kubectl('create', 'clusterrole', 'left-behind', '--verb=get', '--resource=pods'));
    cluster.installCrds([smallCrd('left-behind.test', 'v1', 'Thing')]);
  });

  test('holds its objects', () => expect(cluster.get('talosconfigtemplates', '-A').items).toHaveLength(1));
});

describeCluster('the next describe', {}, (cluster) => {
  const other = useCluster({ layout: 'v1beta2' });

  test('gets that server, empty', () => {
    expect(addressOf(cluster)).toBe(used);
    const names = succeed(cluster.kubectl('get', 'namespaces,clusterroles,talosconfigtemplates', '-A', '-o=name'));
    expect(names).toContain('namespace/default');
    expect(names).not.toContain('left-behind');
    expect(succeed(cluster.kubectl('api-resources'))).not.toContain('left-behind');
  });

  test('can have a second one', () => expect(addressOf(other)).not.toBe(addressOf(cluster)));
});
