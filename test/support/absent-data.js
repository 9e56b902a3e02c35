// Jest runs this last, so that a green run does not pass for more than it was.
const WITHOUT = {
  TALOS_HASH_CRDS: "API servers get our own small CRDs, and not Cluster API's real ones",
  TALOS_HASH_STREAMS: "no other project's manifests are rendered",
};

module.exports = () => {
  for (const [name, effect] of Object.entries(WITHOUT)) {
    if (!process.env[name]) process.stderr.write(`Note: ${name} is not set, so ${effect}.\n`);
  }
};
