// Talos selects disks and links with CEL. This is no type checker: it finds the mistakes that show in the tokens alone.

/** The names that an expression may use, each with its fields. */
export type CelScope = Readonly<Record<string, string>>;

const SIZES = 'size io_size sector_size pretty_size dev_path uuid';
const DISK = `${SIZES} readonly model serial modalias wwid bus_path sub_system transport rotational cdrom secondary_disks symlinks firmware_version`;
const VOLUME = `${SIZES} name label block_size filesystem_block_size probed_size partition_uuid partition_type partition_label partition_index type device_path parent parent_dev_path offset`;
const LINK = `index type link_index flags hardware_addr permanent_addr broadcast_addr mtu queue_disc master_index operational_state kind slave_kind bus_path pciid driver driver_version firmware_version product_id vendor_id product vendor link_state speed_megabits port duplex vlan bridge_master bond_master vrf_master wireguard veth alias alt_names`;

export const DISK_SCOPE: CelScope = { disk: DISK, system_disk: '' };
export const VOLUME_SCOPE: CelScope = { disk: DISK, volume: VOLUME };
export const LINK_SCOPE: CelScope = { link: LINK };

const STRING_OR_COMMENT =
  /\b[rR][bB]?("[^"]*"|'[^']*')|(\b[bB])?("""[^]*?"""|'''[^]*?'''|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')|\/\/.*/g;
const BUILT_IN =
  /^(true|false|null|in|int|uint|double|bool|string|bytes|list|map|type|optional|google|talos|(k|[MGTPE]|[KMGTPE]i)B)$/;

const SYNTAX_MISTAKES = [
  // A character that CEL does not have, or a lone `=`, `&` or `|`.
  /[^\w\s."()[\]{},:?!<>=&|+*/%-]|(?<![=!<>])=(?!=)|===|(?<!&)&(?!&)|(?<!\|)\|(?!\|)/,
  // An operator that lacks an operand, or two operands with none between them.
  /[(,&|<>*/%+-]\s+[<>=&|*/%]|=\s+[<>=&|*/%]|[(,.][<>=&|*/%,]|[<>=&|*/%+!.]\s*[),]|^[^?{]*:|^[^([{]*,/,
  /^\s*([<>=&|*/%+]|$)|[<>=&|*/%+!.-]\s*$/,
  /[\w")\]](?<!\bin)\s+(?!in\b)[\w"]/,
  // A unit glued to its number.
  /\b\d+u?[kKMGTPE]i?B?\b/,
];

const TYPE_MISTAKES = [
  // Sizes and units are unsigned, so a number beside one needs its `u`.
  /(?<![\w.])\d+\s*\*\s*(k|[MGTPE]|[KMGTPE]i)B\b|\b(disk|volume)\.size\s*[<>=!]=?\s*(\d+(?![\w.])|"")/,
  // A value that is not a boolean, where a condition belongs.
  /(^|&&|\|\|)\s*(""|[\d.]+u?|disk|volume|link|(disk|volume|link)\.(?!(readonly|rotational|cdrom|link_state)\b)\w+)\s*($|&&|\|\|)/,
];

function isBalanced(code: string): boolean {
  const open: string[] = [];
  const closes = (char: string): boolean => open.pop() === '([{'[')]}'.indexOf(char)];
  return (
    (code.match(/[()[\]{}]/g) ?? []).every((char) => ('([{'.includes(char) ? open.push(char) : closes(char))) &&
    !open.length
  );
}

function usesOnly(code: string, scope: CelScope): boolean {
  // A macro such as `exists(x, …)` brings its own variable.
  const bound = [...code.matchAll(/\.\w+\(\s*(\w+)\s*,/g)].map(([, name]) => name);
  return [...code.matchAll(/(?<![\w.])([a-z_]\w*)\b(?!\s*\()(?:\.(\w+)\b(?!\s*\())?/gi)].every(
    ([, name = '', field]) => {
      if (bound.includes(name) || BUILT_IN.test(name)) return true;
      return Object.hasOwn(scope, name) && (field === undefined || scope[name]?.split(' ').includes(field));
    },
  );
}

/** For OOMConfig. An expression with a macro, which brings its own variable, passes. */
export function usesOnlyMemoryNames(expression: string): boolean {
  const names = expression.replace(STRING_OR_COMMENT, '').match(/(?<![\w.])[a-z_]\w*\b(?!\s*\()/gi) ?? [];
  const isKnown = (name: string): boolean =>
    /^((d_)?(qos_)?memory_((some|full)_(avg(10|60|300)|total)|current|peak|max)|time_since_trigger|path|class|Besteffort|Burstable|Guaranteed|Podruntime|System)$/.test(
      name,
    );
  return /\.\w+\(\s*\w+\s*,/.test(expression) || names.every((name) => isKnown(name) || BUILT_IN.test(name));
}

/** False only for what Talos must refuse. Without a scope, names and types are not looked at. */
export function mayCompile(expression: string, scope?: CelScope): boolean {
  const code = expression.replace(STRING_OR_COMMENT, (text) => (text.startsWith('//') ? '' : '""'));
  const hasMistake = (mistake: RegExp): boolean => mistake.test(code);
  if (code.replaceAll('""', '').includes('"') || !isBalanced(code) || SYNTAX_MISTAKES.some(hasMistake)) return false;
  return !scope || (usesOnly(code, scope) && !TYPE_MISTAKES.some(hasMistake));
}
