// Kubernetes's rules for the labels and taints of a Node.

const TAINT_EFFECTS = ['NoSchedule', 'PreferNoSchedule', 'NoExecute'];

export function isSubdomain(text: string): boolean {
  return text.length <= 253 && text.split('.').every((label) => /^(?!-)[a-z\d-]+(?<!-)$/.test(label));
}

export function isLabelValue(text: string): boolean {
  return /^([a-z\d]([\w.-]{0,61}[a-z\d])?)?$/i.test(text);
}

export function isLabelKey(text: string): boolean {
  const [name = '', prefix, ...more] = text.split('/').reverse();
  return more.length === 0 && name !== '' && isLabelValue(name) && (prefix === undefined || isSubdomain(prefix));
}

/** `EFFECT` or `VALUE:EFFECT`. */
export function isTaintValue(text: string): boolean {
  const [effect = '', value = '', ...more] = text.split(':').reverse();
  return more.length === 0 && TAINT_EFFECTS.includes(effect) && isLabelValue(value);
}

const KUBERNETES_DOMAINS = /^([^/]*\.)?(kubernetes|k8s)\.io\//;
const OPEN_TO_KUBELETS = [
  /^([^/]*\.)?(kubelet|node)\.kubernetes\.io\//,
  /^kubernetes\.io\/(hostname|os|arch)$/,
  /^beta\.kubernetes\.io\/(os|arch|instance-type)$/,
  /^(topology|failure-domain\.beta)\.kubernetes\.io\/(zone|region)$/,
];

/** Whether a kubelet may not put this label on its own Node. */
export function isReservedLabel(key: string): boolean {
  return KUBERNETES_DOMAINS.test(key) && !OPEN_TO_KUBELETS.some((pattern) => pattern.test(key));
}
